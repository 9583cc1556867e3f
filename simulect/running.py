"""What every command does around its work: the event loop, signals, logging and errors."""

import asyncio
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from protocol.tasks import new_loop

INTERRUPTED = 130

logger = logging.getLogger(__name__)


class _StandardError(logging.Handler):
    """Looks the stream up each time, so that messages appear above a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # A full disk or a closed pipe here must not stop a lecture.
            print(self.format(record), file=sys.stderr, flush=True)


def start_logging() -> None:
    logging.basicConfig(format="%(message)s", handlers=[_StandardError()])
    for package in ("clients", "display", "lab", "mediator", "protocol", "simulect", "workers"):
        logging.getLogger(package).setLevel(logging.INFO)
    logging.getLogger("websockets").setLevel(logging.CRITICAL)  # Lost connections are reported once, by `dial`.


def log_as_json() -> None:
    from pythonjsonlogger.json import JsonFormatter

    names = {"levelname": "level", "name": "part"}
    for handler in logging.getLogger().handlers:
        handler.setFormatter(JsonFormatter(["levelname", "name", "message"], rename_fields=names, timestamp="time"))
    logging.captureWarnings(True)
    sys.excepthook = lambda _, error, __: logger.critical("A crash.", exc_info=error)
    threading.excepthook = lambda crash: logger.critical("A thread crashed.", exc_info=crash.exc_value)
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"  # A download's bars would break the lines up.


def run(command: Callable[[asyncio.Event], Coroutine[Any, Any, object]]) -> None:
    """The first Ctrl-C sets the event, for the command to wind up. A second one cancels it."""

    async def main() -> None:
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        task = asyncio.create_task(command(stop))
        first_at = 0.0

        def interrupt() -> None:
            nonlocal first_at
            if not stop.is_set():
                first_at = loop.time()
                stop.set()
                loop.call_later(3, logger.warning, "Waiting for the last words. Press Ctrl-C again to give them up.")
            elif loop.time() - first_at > 0.2:  # A wrapper such as make may pass the same signal on.
                task.cancel()

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(interrupt))
        await task

    while (spare := os.open(os.devnull, os.O_RDWR)) <= 2:  # uvloop aborts if it is given a standard stream's number.
        os.set_inheritable(spare, True)
    os.close(spare)
    try:
        asyncio.run(main(), loop_factory=new_loop)
    except asyncio.CancelledError:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        sys.exit(1)
