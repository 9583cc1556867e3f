"""`simulect worker`."""

import asyncio
import os
import signal
import sys
import threading

from protocol.errors import SimulectError
from protocol.keys import find_key
from protocol.settings import Settings
from workers.runtime import Engine, work

REPORTED = 3  # The exit status once the user has been told what is wrong.


def run_speech_worker(settings: Settings, *, supervised: bool) -> None:
    """A signal ends it at once, even while it loads: the mediator replays whatever was not finished."""
    key = find_key(settings, "worker")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if supervised:
        threading.Thread(target=_exit_with_input, daemon=True).start()

    def load() -> Engine:
        from workers.loading import load_speech_engine

        return load_speech_engine(settings)

    try:
        asyncio.run(work(load, settings.server, key))
    except SimulectError as error:
        print(error, file=sys.stderr)
        sys.exit(REPORTED)


def _exit_with_input() -> None:
    """The pipe closes however the supervisor dies."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
