"""`simulect record`."""

import asyncio
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from clients import sources
from clients.output import Output
from clients.recorder import Recorder
from protocol.keys import find_key
from protocol.settings import Settings


async def record(
    settings: Settings,
    spoken: str,
    targets: Sequence[str],
    title: str,
    file: Path | None,
    microphone: str | None,
    stop: asyncio.Event,
) -> None:
    with nullcontext(sources.from_file(file, paced=True)) if file else sources.from_microphone(microphone) as source:
        recorder = Recorder(settings.server, find_key(settings, "lecturer"), source, spoken, targets, title)
        recorder.on_start = lambda started: Output(sys.stdout, "txt").line(started.join_url)
        await recorder.run(stop)
    if recorder.source_fault:
        raise recorder.source_fault
