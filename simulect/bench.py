"""The `simulect bench` commands' names and options."""

import asyncio
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from protocol.errors import SimulectError
from protocol.languages import parse_language
from simulect import options as o

app = Typer(help="Measure lag, quality and speed. Run nothing else meanwhile.", no_args_is_help=True)

Recordings = Annotated[
    list[str],
    Argument(
        metavar="RECORDING...",
        help="Audio with NAME.LANG.txt and NAME.times.tsv beside it. PATH:9-14 takes those lines.",
    ),
]
Target = Annotated[
    str | None, Option("--to", metavar="LANG", help="The translation's.", show_default="en, or de for English")
]
PeerFolder = Annotated[Path | None, Option(metavar="DIR", help="Also run the peer that is installed here.")]


@app.command()
def latency(
    recordings: Recordings,
    source: o.NamedOrSpoken = None,
    target: Target = None,
    also: Annotated[list[str] | None, Option(metavar="LANG", help="Write this language too, unscored.")] = None,
    peer: PeerFolder = None,
    paces: o.Paces = None,
    lectures: Annotated[
        int, Option(min=1, max=1000, metavar="N", help="Also play N lectures at once, at the first pace.")
    ] = 1,
    simulate: Annotated[bool, Option("--simulate", help="Replay on a simulated clock, for tuning.")] = False,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw quality against lag, as SVG or PNG.")] = None,
    as_json: o.Json = False,
    speech: o.Speech = None,
    asr: o.Asr = None,
    mt: o.Mt = None,
    device: o.Device = None,
) -> None:
    """Play recordings through the service at speaking pace, beside WhisperLiveKit if asked."""
    each = o.settings_by_pace(locals())
    if simulate and (peer or lectures > 1 or also or each[0].mt or (each[0].speech and each[0].asr)):
        raise SimulectError("A simulated clock has one lecture, one model, no peer and no --also. Omit --simulate.")
    o.require_picture(plot)
    from lab.latency import Latency
    from lab.peer import Peer
    from lab.report import report
    from lab.samples import load_sample

    samples = [load_sample(recording, source, target) for recording in recordings]
    measured = Latency(list(map(parse_language, also or [])))

    async def measure() -> None:
        if peer:
            await measured.run_peer(Peer(peer), samples)
        for settings in each:
            await measured.run_live(settings, samples, 1)
        if lectures > 1:
            await measured.run_live(each[0], samples, lectures)

    if simulate:
        for settings in each:
            measured.run_simulated(settings, samples)
    else:
        asyncio.run(measure())
    report({"results": measured.results, "services": measured.services}, as_json=as_json)
    if plot:
        from lab.plot import plot as draw

        draw(measured.results, plot)


@app.command()
def file(
    recordings: Recordings,
    source: o.NamedOrSpoken = None,
    target: Target = None,
    peer: PeerFolder = None,
    float32: Annotated[bool, Option("--float32", help="Also score the unquantised model on whole lines.")] = False,
    as_json: o.Json = False,
    speech: o.Speech = None,
    asr: o.Asr = None,
    mt: o.Mt = None,
    device: o.Device = None,
) -> None:
    """Time `simulect translate` on the recordings joined, beside faster-whisper if asked."""
    settings = o.settings(locals())
    from lab.files import time_file
    from lab.peer import Peer
    from lab.report import report
    from lab.samples import load_sample

    samples = [load_sample(recording, source, target) for recording in recordings]
    rows = time_file(settings, samples, Peer(peer) if peer else None)
    if float32:
        from lab.unquantised import score_unquantised

        rows.append(score_unquantised(settings, samples))
    report({"results": rows}, as_json=as_json)


@app.command()
def capacity(
    random_weights: Annotated[bool, Option("--random-weights", help="Canary's shape, with no download.")] = False,
    as_json: o.Json = False,
    speech: o.Speech = None,
    pace: o.Pace = None,
    device: o.Device = None,
) -> None:
    """Find how many live lectures one worker holds, with a step every 0.5 s."""
    settings = o.settings(locals())
    from lab.capacity import find_capacity
    from lab.report import report
    from protocol.audio import Recording
    from simulect.demo import SAMPLE

    report(find_capacity(settings, b"".join(Recording(SAMPLE)), random_weights=random_weights), as_json=as_json)


@app.command()
def encoder(as_json: o.Json = False, speech: o.Speech = None) -> None:
    """Time the encoder on the CPU against its arithmetic limit."""
    settings = o.settings(locals())
    from lab.encoder import time_encoder
    from lab.report import report

    report({"results": time_encoder(settings)}, as_json=as_json)
