"""The commands' names and options. Each imports its work when it runs, so that all start quickly."""

import io
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from protocol.errors import SimulectError
from simulect import bench
from simulect import options as o
from simulect.running import INTERRUPTED, run, start_logging

app = Typer(
    help="Live subtitles for lectures, in each student's own language.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
workers = Typer(help="Run one worker, which dials in to a mediator.", no_args_is_help=True)
_PARTS = "The parts, one a process"


@app.command()
def serve(
    data: o.Data = None,
    port: o.Port = None,
    lan: o.Lan = None,
    public_url: o.PublicUrl = None,
    tls_certificate: o.Certificate = None,
    tls_key: o.TlsKey = None,
    speech: o.Speech = None,
    pace: o.Pace = None,
    slots: o.Slots = None,
    device: o.Device = None,
) -> None:
    """Run everything on this machine, on port 8000."""
    settings = o.settings(locals())
    from simulect import serving

    run(lambda stop: serving.serve(settings, stop))


@app.command()
def demo(
    to: Annotated[str, Option(metavar="LANG", help="The language of the subtitles.")] = "de",
    data: o.Data = None,
    port: o.Port = None,
    lan: o.Lan = None,
    speech: o.Speech = None,
) -> None:
    """Serve, and play a sample lecture in English through the service."""
    settings = o.settings(locals())
    from simulect.demo import play

    run(lambda stop: play(settings, to, stop))


@app.command()
def record(
    spoken: o.Spoken,
    targets: o.Targets = None,
    server: o.Server = None,
    file: Annotated[
        Path | None, Option(metavar="AUDIO", help="Send this at speaking pace, not the microphone.")
    ] = None,
    microphone: Annotated[str | None, Option(metavar="NAME", help="A part of its name, or its number.")] = None,
    title: Annotated[str, Option(metavar="T", help="What students see above the subtitles.")] = "",
    data: o.Data = None,
) -> None:
    """Give a lecture. The first line printed is its join link; Ctrl-C ends it."""
    settings = o.settings(locals())
    from simulect.recording import record

    run(lambda stop: record(settings, spoken, targets or [], title, file, microphone, stop))


@app.command()
def watch(
    join_url: Annotated[str, Argument(metavar="JOIN_URL", help="The lecture's join link.")],
    lang: Annotated[str, Option("--lang", metavar="LANG", help="The language to read.")],
    output_format: Annotated[
        Literal["txt", "jsonl"], Option("--format", help="Final sentences, or every event.")
    ] = "txt",
) -> None:
    """Print a lecture from its start, then live, until it ends."""
    from clients import viewer
    from clients.output import Output
    from protocol.tasks import first_to_end

    run(lambda stop: first_to_end(viewer.watch(join_url, lang, Output(sys.stdout, output_format).show), stop.wait()))


@app.command()
def translate(
    path: Annotated[str, Argument(metavar="INPUT", help="An audio or video file, or - for live 16 kHz mono s16le.")],
    spoken: o.Spoken,
    targets: o.Targets = None,
    output_format: Annotated[
        Literal["txt", "srt", "vtt", "jsonl"], Option("--format", help="Text, subtitles or events.")
    ] = "txt",
    speech: o.Speech = None,
    pace: o.Pace = None,
    device: o.Device = None,
) -> None:
    """Turn a recording or live audio into text. It needs no running server."""
    settings = o.settings(locals())
    from simulect.translating import translate

    run(lambda stop: translate(settings, path, spoken, targets or [spoken], output_format, stop))


@app.command(rich_help_panel=_PARTS)
def mediator(
    data: o.Data = None,
    port: o.Port = None,
    lan: o.Lan = None,
    public_url: o.PublicUrl = None,
    tls_certificate: o.Certificate = None,
    tls_key: o.TlsKey = None,
) -> None:
    """Admit lectures and workers, on port 8000. --public-url is the display's address."""
    settings = o.settings(locals())
    from simulect import serving

    run(lambda stop: serving.mediator(settings, stop))


@app.command(rich_help_panel=_PARTS)
def display(
    data: o.Data = None,
    port: o.Port = None,
    lan: o.Lan = None,
    tls_certificate: o.Certificate = None,
    tls_key: o.TlsKey = None,
) -> None:
    """Serve students from the mediator's data folder, on port 8001."""
    settings = o.settings(locals())
    from simulect import serving

    run(lambda stop: serving.display(settings, stop))


@workers.command("speech")
def speech_worker(
    server: o.Server = None,
    data: o.Data = None,
    speech: o.Speech = None,
    pace: o.Pace = None,
    slots: o.Slots = None,
    device: o.Device = None,
    supervised: Annotated[bool, Option(hidden=True)] = False,
) -> None:
    """Turn audio into a transcript and translations."""
    settings = o.settings(locals())
    from simulect.working import run_speech_worker

    run_speech_worker(settings, supervised=supervised)


app.add_typer(bench.app, name="bench")
app.add_typer(workers, name="worker", rich_help_panel=_PARTS)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    start_logging()
    try:
        app(prog_name="simulect")
    except SimulectError as error:
        sys.exit(" ".join(str(error).split()) or 1)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
