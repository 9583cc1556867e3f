"""`simulect record`."""

import asyncio
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from clients import sources
from clients.material import Material
from clients.output import Output
from clients.recorder import Recorder
from protocol.keys import find_key
from protocol.settings import Settings


async def record(
    settings: Settings,
    lecture: Mapping[str, Any],
    material: Material,
    file: Path | None,
    microphone: str | None,
    stop: asyncio.Event,
) -> None:
    """`lecture` holds the recorder's arguments that describe it."""
    with nullcontext(sources.from_file(file, paced=True)) if file else sources.from_microphone(microphone) as source:
        key = find_key(settings, "lecturer")
        recorder = Recorder(settings.server, key, source, **lecture)
        recorder.on_start = lambda started: Output(sys.stdout, "txt").line(started.join_url)
        recorder.prepare = partial(material.send, settings.server, key)
        await recorder.run(stop)
    if recorder.source_fault:
        raise recorder.source_fault
