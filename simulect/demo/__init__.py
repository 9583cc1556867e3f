"""`simulect demo`: the service, with a sample lecture played through it."""

import asyncio
import logging
from pathlib import Path

from rich.console import Console
from rich.live import Live
from rich.text import Text

from clients import sources
from clients.recorder import Recorder
from protocol.events import Segment
from protocol.languages import word_gap
from protocol.messages import Started
from protocol.settings import Settings
from simulect.local import Service, run_service
from simulect.serving import announce

SAMPLE = Path(__file__).with_name("lecture.opus")
_TITLE = "The bridges of Königsberg"

logger = logging.getLogger(__name__)


async def play(settings: Settings, language: str, stop: asyncio.Event) -> None:
    console = Console(highlight=False)

    def show_link(started: Started) -> None:
        console.print(f"\nRead along at {started.join_url}\n", style="bold", markup=False, soft_wrap=True)

    async def use(service: Service) -> None:
        announce(settings, service.public_url, service.port)
        recorder = Recorder(
            service.own_url, service.lecturer_key, sources.from_file(SAMPLE, paced=True), "en", [language], _TITLE
        )
        recorder.on_start = show_link
        with Live(console=console, auto_refresh=False, transient=True) as unfinished:

            def show(segment: Segment) -> None:
                gap = word_gap(segment.lang) if segment.committed else ""
                unfinished.update(
                    "" if segment.final else Text.assemble(segment.committed, gap, (segment.draft, "dim")), refresh=True
                )
                if segment.final and segment.text:
                    console.print(Text(segment.text))

            await service.give_and_watch(recorder, {language: show}, stop)
        if not stop.is_set():
            logger.info("The sample is over. The service runs until Ctrl-C, so you can give a lecture yourself.")
            await stop.wait()

    await run_service(settings, stop, use)
