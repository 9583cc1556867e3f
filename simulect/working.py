"""`simulect worker`."""

import asyncio
import atexit
import gc
import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal, NoReturn

from protocol.errors import SimulectError
from protocol.keys import find_key
from protocol.settings import Settings
from protocol.tasks import forever
from simulect.network import LOOPBACK, listen
from workers.compute.cards import claim_card
from workers.runtime import Engine, Presence, work

REPORTED = 3  # The exit status once the user has been told what is wrong.
Kind = Literal["speech", "asr", "text", "mt"]

logger = logging.getLogger(__name__)


def run_worker(kind: Kind, settings: Settings, *, supervised: bool) -> NoReturn:
    """SIGTERM lets it hand its lectures over. Ctrl-C ends it at once: the mediator replays what was not finished."""
    key = find_key(settings, "worker")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    _claim = claim_card(kind)
    tell_supervisor = _follow_supervisor() if supervised else lambda: None

    async def serve(load: Callable[[], Engine], presence: Presence) -> None:
        try:
            await work(load, settings.server, key, presence)
        except SimulectError as error:
            _exit(error)

    async def main() -> NoReturn:
        loop, terminated = asyncio.get_running_loop(), asyncio.Event()
        presences = {load: Presence() for load in _loaders(kind, settings)}
        signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(terminated.set))
        if settings.health_port:
            _serve_health(settings.health_port, list(presences.values()))

        async def report_registration() -> None:
            for presence in presences.values():
                await presence.registered.wait()
            tell_supervisor()
            await forever()

        async with asyncio.TaskGroup() as group:
            for job in report_registration(), *(serve(*pair) for pair in presences.items()):
                group.create_task(job)
            await terminated.wait()
            await asyncio.gather(*(presence.hand_over() for presence in presences.values()))
            _exit()

    try:
        asyncio.run(main())
    except SimulectError as error:
        _exit(error)


def fetch(kind: Kind, settings: Settings) -> None:
    """Whatever the worker would download, convert or compile is on the disk afterwards."""
    if kind == "text":  # It starts without its model, and loads that when a lecture first needs it.
        from workers.text.loading import load_language_model

        load_language_model(settings)
    for load in _loaders(kind, settings):
        logger.info("Ready to run %s.", load().description)


def _exit(error: SimulectError | None = None) -> NoReturn:
    """An orderly exit would wait for a thread that is loading a model."""
    if error:
        logger.error("%s", error)
    os._exit(REPORTED if error else 0)


@contextmanager
def _uncollected() -> Iterator[None]:
    """What libraries make as they are imported lasts, so looking through it for garbage only slows the start."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        atexit.register(gc.unfreeze)  # Or Triton reports its objects as leaked.
        gc.enable()


@_uncollected()
def _loaders(kind: Kind, settings: Settings) -> list[Callable[[], Engine]]:
    """Each kind imports only its own libraries."""
    if kind == "text":
        from workers.terms.engine import load_document_engine
        from workers.text.engine import load_text_engine

        return [partial(load_text_engine, settings), partial(load_document_engine, settings)]
    if kind == "mt":
        if not settings.mt:
            raise SimulectError("No MT model is named. Give one, such as --mt facebook/m2m100_418M.")
        from workers.mt.loading import load_mt_engine

        return [partial(load_mt_engine, name, settings) for name in dict.fromkeys(settings.mt)]
    from workers.loading import load_asr_engine, load_speech_engine

    return [partial(load_speech_engine if kind == "speech" else load_asr_engine, settings)]


def _serve_health(port: int, presences: Sequence[Presence]) -> None:
    class Health(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            ready = all(presence.registered.is_set() for presence in presences)
            self.send_response_only({"/healthz": 200, "/readyz": 200 if ready else 503}.get(self.path, 404))
            self.end_headers()

        do_HEAD = do_GET

        def log_message(self, *_: object, **__: object) -> None:
            """It would write past the log's format."""

    listen(port, option="--health-port").close()  # It says what is wrong with a port that cannot be had.
    threading.Thread(target=ThreadingHTTPServer((LOOPBACK, port), Health).serve_forever, daemon=True).start()


def _follow_supervisor() -> Callable[[], object]:
    """Exit when standard input closes, as it does however the supervisor dies.

    Standard output is kept for one line, which the returned function writes: the worker has registered.
    """

    def exit_with_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        _exit()

    threading.Thread(target=exit_with_input, daemon=True).start()
    pipe = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return partial(os.write, pipe, b"\n")
