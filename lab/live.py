"""Recordings at speaking pace through a real `simulect serve`, timed where a viewer receives them."""

import asyncio
import os
import secrets
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from clients.recorder import Recorder
from clients.sources import from_pcm
from clients.viewer import watch
from lab.processes import LOOPBACK, Server, free_port, serving
from lab.samples import Sample
from lab.screen import Screen
from protocol.settings import Settings

SIMULECT = [sys.executable, "-P", "-m", "simulect"]


def model_options(settings: Settings) -> list[str]:
    return ["--speech", settings.speech_model, "--pace", settings.pace, "--device", settings.device]


@dataclass(frozen=True)
class LiveService:
    server: Server
    url: str
    key: str

    async def play(self, sample: Sample, delay: float = 0) -> dict[str, Screen]:
        """The transcript and the translation always run together, whichever is scored."""
        await asyncio.sleep(delay)
        screens = {sample.source: Screen(), sample.target: Screen()}
        recorder = Recorder(self.url, self.key, from_pcm(sample.pcm), sample.source, [sample.target])

        async def view(language: str) -> None:
            join_url = (await asyncio.shield(recorder.started)).join_url
            began, screen = time.monotonic(), screens[language]
            await watch(join_url, language, lambda one: screen.show(one.segment, one.text, time.monotonic() - began))

        await asyncio.gather(recorder.run(asyncio.Event()), *map(view, screens))
        return screens


@asynccontextmanager
async def live_service(settings: Settings) -> AsyncIterator[LiveService]:
    port, key = free_port(), secrets.token_urlsafe()
    url = f"http://{LOOPBACK}:{port}"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SIMULECT_")}
    with TemporaryDirectory(prefix="simulect-") as folder:
        slots = ["--slots", str(settings.slots)] if settings.slots else []
        command = [*SIMULECT, "serve", "--port", str(port), "--data", folder, *slots, *model_options(settings)]
        async with serving(command, f"{url}/readyz", environment | {"SIMULECT_LECTURER_KEY": key}) as server:
            yield LiveService(server, url, key)
