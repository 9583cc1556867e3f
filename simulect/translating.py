"""`simulect translate`: one lecture through a service of its own, which leaves nothing behind."""

import asyncio
import logging
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import Progress

from clients import sources
from clients.output import Format, Output
from clients.recorder import Recorder
from protocol.errors import SimulectError
from protocol.languages import parse_language
from protocol.settings import Settings
from protocol.tasks import first_to_end
from simulect.local import Service, run_service


async def translate(
    settings: Settings, path: str, spoken: str, targets: Sequence[str], output_format: Format, stop: asyncio.Event
) -> None:
    targets = list(dict.fromkeys(map(parse_language, targets)))
    if output_format in ("srt", "vtt") and len(targets) > 1:
        raise SimulectError(f"A {output_format} file holds one language. Give one --to, or use --format jsonl.")
    source = sources.from_standard_input() if path == "-" else sources.from_file(Path(path), paced=False)
    output = Output(sys.stdout, output_format, len(targets))
    logging.getLogger("mediator").setLevel(logging.WARNING)

    async def use(service: Service) -> None:
        recorder = Recorder(service.own_url, service.lecturer_key, source, spoken, targets)
        recorder.on_start = lambda _: output.ready()
        shows = {language: partial(output.show, column=column) for column, language in enumerate(targets)}
        console = Console(stderr=True)
        hidden = (
            not source.seconds or not console.is_terminal or (sys.stdout.isatty() and output_format in ("txt", "jsonl"))
        )
        with Progress(console=console, transient=True, redirect_stdout=False, disable=hidden) as progress:
            bar = progress.add_task("Translating", total=source.seconds)
            recorder.on_acknowledge = lambda seconds: progress.update(bar, completed=seconds)
            try:
                if path == "-":
                    await service.give_and_watch(recorder, shows, stop)
                else:  # Minutes of a file are under way, and none of them are last words.
                    await first_to_end(service.give_and_watch(recorder, shows, asyncio.Event()), stop.wait())
            finally:
                if recorder.started.done():
                    output.finish()

    with TemporaryDirectory(prefix="simulect-") as folder:
        await run_service(settings.model_copy(update={"data": Path(folder), "slots": 1}), stop, use, public=False)
    if stop.is_set() and path != "-":
        raise asyncio.CancelledError  # The text is not the whole file's, and the exit status must say so.
