"""The workers that `serve` and `translate` start, each in a process of its own."""

import asyncio
import logging
import os
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import NoReturn

from protocol.errors import SimulectError
from protocol.keys import find_key
from protocol.settings import Settings
from simulect.working import REPORTED, Kind

_RESTART_SECONDS = 1

logger = logging.getLogger(__name__)


class WorkerReported(SimulectError):
    """The worker could not start, and has said why."""


class Supervised:
    def __init__(self, kind: Kind, variables: Mapping[str, str]) -> None:
        self._kind, self._variables = kind, variables
        self.has_joined = False

    async def keep(self) -> NoReturn:
        """A worker that dies is started again. Only at the start, or for the one that hears, does a fault end all."""
        while True:
            async with self._process() as process:
                assert process.stdout
                joined = bool(await process.stdout.readline())
                self.has_joined |= joined
                status = await process.wait()
            if not joined and (not self.has_joined or self._kind in ("speech", "asr")):
                if status == REPORTED:
                    raise WorkerReported
                raise SimulectError(
                    f"The {self._kind} worker died as it started (status {status}). "
                    "Check that memory suffices, or choose a smaller model."
                )
            logger.warning("The %s worker died (status %d). Starting another.", self._kind, status)
            await asyncio.sleep(_RESTART_SECONDS * (1 if joined else 10))

    @asynccontextmanager
    async def _process(self) -> AsyncIterator[asyncio.subprocess.Process]:
        """It has a process group of its own, so Ctrl-C leaves it to finish the last words. It exits with its input."""
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "simulect", "worker", self._kind, "--supervised"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {f"SIMULECT_{name.upper()}": value for name, value in self._variables.items()},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


def workers_for(settings: Settings, server: str, *, audio: bool) -> list[Supervised]:
    """The default speech model loads unless another that hears is named. A text worker always runs."""
    variables = (
        {"server": server, "worker_key": find_key(settings, "worker")}
        | {
            name: str(getattr(settings, name) or "")
            for name in ("speech", "asr", "punctuation", "pace", "device", "log_format")
        }
        | {"health_port": ""}
    )
    hearers: dict[Kind, object] = {"speech": settings.speech or not settings.asr, "asr": settings.asr}
    return [
        *(
            Supervised(kind, variables | {"slots": str(settings.slots or "")})
            for kind, wanted in hearers.items()
            if wanted and audio
        ),
        Supervised("text", variables | {"slots": ""}),
        *(Supervised("mt", variables | {"slots": "", "mt": name}) for name in dict.fromkeys(settings.mt)),
    ]
