"""Every part on one machine: the mediator and a display in this process, and a speech worker in another."""

import asyncio
import logging
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, NoReturn

from clients.recorder import Recorder
from clients.viewer import watch
from mediator.hub import Hub
from protocol.errors import SimulectError
from protocol.events import Segment
from protocol.keys import find_key
from protocol.messages import JOIN_PATH
from protocol.settings import DEFAULT_PORT, Settings
from protocol.tasks import first_to_end
from simulect.network import LOOPBACK, listen, public_url
from simulect.servers import Parts
from simulect.working import REPORTED

_RESTART_SECONDS = 1

logger = logging.getLogger(__name__)


class WorkerReported(SimulectError):
    """The worker could not start, and has said why."""


@dataclass(frozen=True)
class Service:
    public_url: str
    port: int
    own_url: str  # For this machine's own clients: plain HTTP on loopback, whatever the public one is.
    lecturer_key: str

    async def give_and_watch(
        self, recorder: Recorder, shows: Mapping[str, Callable[[Segment], object]], stop: asyncio.Event
    ) -> None:
        """Run the recorder's lecture to its end, showing each language's segments."""
        try:
            async with asyncio.TaskGroup() as group:
                giving = group.create_task(recorder.run(stop))
                either: list[asyncio.Future[Any]] = [giving, recorder.started]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
                for language, show in shows.items() if recorder.started.done() else ():
                    group.create_task(
                        watch(f"{self.own_url}{JOIN_PATH}/{recorder.started.result().code}", language, show)
                    )
        except ExceptionGroup as faults:
            raise faults.exceptions[0] from None
        if recorder.source_fault:
            raise recorder.source_fault


async def run_service(
    settings: Settings, stop: asyncio.Event, use: Callable[[Service], Coroutine[Any, Any, None]], *, public: bool = True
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
            await parts.add_display()
            await parts.serve(own, public=False)
            if public:
                await parts.serve(outer)

            async def use_when_ready() -> None:
                while not hub.sources():
                    if stop.is_set():
                        return
                    await asyncio.sleep(0.02)
                await use(Service(url, outer.getsockname()[1], own_url, find_key(settings, "lecturer")))
                await hub.drain()

            await first_to_end(use_when_ready(), _keep_worker(settings, own_url, hub))


async def _keep_worker(settings: Settings, server: str, hub: Hub) -> NoReturn:
    """A worker that dies is started again, unless it never came up or has named a fault."""
    while True:
        joined = hub.workers_admitted
        async with _worker(settings, server) as process:
            status = await process.wait()
        if status == REPORTED:
            raise WorkerReported
        if hub.workers_admitted == joined:
            raise SimulectError(
                f"The worker died as it started (status {status}). "
                "Check that memory suffices, or choose a smaller --speech model."
            )
        logger.warning("The worker died (status %d). Starting another.", status)
        await asyncio.sleep(_RESTART_SECONDS)


@asynccontextmanager
async def _worker(settings: Settings, server: str) -> AsyncIterator[asyncio.subprocess.Process]:
    """It has a process group of its own, so Ctrl-C leaves it to finish the last words. It exits with its input."""
    variables = {"SERVER": server, "WORKER_KEY": find_key(settings, "worker")} | {
        name.upper(): str(getattr(settings, name) or "") for name in ("speech", "pace", "slots", "device")
    }
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "simulect", "worker", "speech", "--supervised"),
        stdin=subprocess.PIPE,
        stdout=sys.stderr,
        env=os.environ | {f"SIMULECT_{name}": value for name, value in variables.items()},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
