"""`simulect worker`."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import Literal

from protocol.errors import SimulectError
from protocol.keys import find_key
from protocol.settings import Settings
from protocol.tasks import first_to_end
from workers.runtime import Engine, work

REPORTED = 3  # The exit status once the user has been told what is wrong.
Kind = Literal["speech", "asr", "text", "mt"]


def run_worker(kind: Kind, settings: Settings, *, supervised: bool) -> None:
    """A signal ends it at once, even while it loads: the mediator replays whatever was not finished."""
    key = find_key(settings, "worker")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    tell_supervisor = _follow_supervisor() if supervised else lambda: None

    async def serve() -> None:
        loaders = _loaders(kind, settings)
        missing = set(loaders)

        def registered(load: Callable[[], Engine]) -> None:
            if missing == {load}:
                tell_supervisor()
            missing.discard(load)

        await first_to_end(*(work(load, settings.server, key, partial(registered, load)) for load in loaders))

    try:
        asyncio.run(serve())
    except SimulectError as error:
        print(error, file=sys.stderr)
        sys.exit(REPORTED)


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


def _follow_supervisor() -> Callable[[], object]:
    """Exit when standard input closes, as it does however the supervisor dies.

    Standard output is kept for one line, which the returned function writes: the worker has registered.
    """

    def exit_with_input() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=exit_with_input, daemon=True).start()
    pipe = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return partial(os.write, pipe, b"\n")
