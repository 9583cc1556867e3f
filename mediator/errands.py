"""Streams that do one piece of work and are awaited: reading a document, or redoing a sentence."""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import contextmanager
from typing import Any, cast

from mediator.ledger import Ledger
from mediator.routing import Provider
from mediator.workers import Lost, Reply, Worker
from protocol.errors import SimulectError
from protocol.messages import Done, Failed, Found, Media, Results

_MOST_REPLIES = 5000


class Unavailable(SimulectError):
    """No worker can do it just now."""


class Errand:
    def __init__(
        self, ledger: Ledger, worker: Provider, media: Media, targets: Collection[str], fields: dict[str, Any]
    ) -> None:
        self._replies: asyncio.Queue[Reply] = asyncio.Queue()
        self.stream = ledger.open(cast(Worker, worker), lambda _, reply: self._note(reply), media, targets, **fields)

    async def replies(self, patience_seconds: float) -> AsyncIterator[Results | Found]:
        """Until the worker is done. If it fails, its reason is raised."""
        while True:
            try:
                async with asyncio.timeout(patience_seconds):
                    reply = await self._replies.get()
            except TimeoutError:
                reply = Lost()
            match reply:
                case Done():
                    return
                case Failed():
                    raise SimulectError(reply.reason)
                case Lost():
                    raise Unavailable("The worker stopped answering. Try again.")
                case _:
                    yield reply

    def _note(self, reply: Reply) -> None:
        if self._replies.qsize() >= _MOST_REPLIES:
            self.stream.cancel()
            reply = Lost()
        self._replies.put_nowait(reply)


@contextmanager
def errand(
    ledger: Ledger, worker: Provider, media: Media, targets: Collection[str] = (), **fields: Any
) -> Iterator[Errand]:
    opened = Errand(ledger, worker, media, targets, fields)
    try:
        yield opened
    finally:
        opened.stream.cancel()
