"""Every part on one machine: the mediator and a display in this process, and workers in others."""

import asyncio
import logging
import sys
from collections.abc import Callable, Coroutine, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from clients.giver import Giver
from clients.viewer import watch
from protocol.events import Segment
from protocol.keys import find_key
from protocol.messages import JOIN_PATH
from protocol.settings import DEFAULT_PORT, Settings
from protocol.tasks import first_to_end, task_group
from simulect.network import LOOPBACK, listen, public_url
from simulect.servers import Parts
from simulect.supervision import workers_for

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Service:
    public_url: str
    port: int
    own_url: str  # For this machine's own clients: plain HTTP on loopback, whatever the public one is.
    lecturer_key: str

    async def give_and_watch(
        self, giver: Giver, shows: Mapping[str, Callable[[Segment], object]], stop: asyncio.Event
    ) -> None:
        """Run the giver's lecture to its end, showing each language's segments."""
        async with task_group() as group:
            giving = group.create_task(giver.run(stop))
            either: list[asyncio.Future[Any]] = [giving, giver.started]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            for language, show in shows.items() if giver.started.done() else ():
                group.create_task(watch(f"{self.own_url}{JOIN_PATH}/{giver.started.result().code}", language, show))
        if giver.source_fault:
            raise giver.source_fault


async def run_service(
    settings: Settings,
    stop: asyncio.Event,
    use: Callable[[Service], Coroutine[Any, Any, None]],
    *,
    public: bool = True,
    audio: bool = True,
) -> None:
    """Call `use` once a lecture can be taken, unless `stop` is set before. Then shut down, last words first."""
    with ExitStack() as sockets:
        own = outer = sockets.enter_context(listen(0))
        own_url = url = f"http://{LOOPBACK}:{own.getsockname()[1]}"
        if public:
            outer = sockets.enter_context(listen(settings.port_or(DEFAULT_PORT), lan=settings.lan))
            url = public_url(settings, outer.getsockname()[1])
        async with Parts.open(settings) as parts:
            hub = await parts.add_mediator(url)
            workers, hub.starting = workers_for(settings, own_url, audio=audio), True
            await parts.add_display()
            await parts.serve(own, public=False)
            if public:
                await parts.serve(outer)

            async def use_when_ready() -> None:
                if sys.stderr.isatty() and (audio or settings.mt):  # A bar would fight with those of a download.
                    logger.info("Loading the models.")
                while not all(worker.has_joined for worker in workers):
                    if stop.is_set():
                        return
                    await asyncio.sleep(0.02)
                hub.finish_starting()
                await use(Service(url, outer.getsockname()[1], own_url, find_key(settings, "lecturer")))
                await hub.drain()

            await first_to_end(use_when_ready(), *(worker.keep() for worker in workers))
