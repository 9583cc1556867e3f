"""Servers under test, started by their commands."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO
from urllib.request import OpenerDirector, ProxyHandler, build_opener

import psutil

from protocol.errors import SimulectError
from protocol.settings import Settings

LOOPBACK = "127.0.0.1"
SIMULECT = [sys.executable, "-P", "-m", "simulect"]
_STOP_SECONDS = 5


def clean_environment() -> dict[str, str]:
    """Without the user's own settings, which would lead a server under test to their data."""
    return {name: value for name, value in os.environ.items() if not name.startswith("SIMULECT_")}


def model_environment(settings: Settings) -> dict[str, str]:
    """A clean one, with what the user's models need and no option can give."""
    return clean_environment() | ({"SIMULECT_MT_KEY": settings.mt_key.get_secret_value()} if settings.mt_key else {})


def last_line(log: IO[bytes]) -> str:
    """Where a command that has failed says why."""
    log.seek(0)
    return log.read().decode(errors="replace").strip().rpartition("\n")[2]


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


@dataclass
class Server:
    process: psutil.Process
    ready_seconds: float

    @property
    def gigabytes(self) -> float:
        """Resident now, with its children."""
        return sum(one.memory_info().rss for one in [self.process, *self.process.children(recursive=True)]) / 1e9


def _answers(opener: OpenerDirector, url: str) -> bool:
    with suppress(OSError), opener.open(url, timeout=5):
        return True
    return False


@asynccontextmanager
async def serving(command: Sequence[str], ready_url: str, environment: Mapping[str, str]) -> AsyncIterator[Server]:
    with TemporaryFile() as log:
        opener, began = build_opener(ProxyHandler({})), time.monotonic()
        process = await asyncio.create_subprocess_exec(
            *command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment
        )
        try:
            while not await asyncio.to_thread(_answers, opener, ready_url):
                if process.returncode is not None:
                    raise SimulectError(f"A server under test did not start: {last_line(log)}")
                await asyncio.sleep(0.02)
            yield Server(psutil.Process(process.pid), time.monotonic() - began)
        finally:
            await _stop(process)


async def _stop(process: asyncio.subprocess.Process) -> None:
    """It is asked first. Killed, it would leave workers behind that slow the next run and count in nobody's time."""
    try:
        with suppress(ProcessLookupError, TimeoutError):
            process.terminate()
            await asyncio.wait_for(process.wait(), _STOP_SECONDS)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    await process.wait()
