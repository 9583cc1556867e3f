"""Gives a spoken lecture: sends a source's audio, and keeps it until it is acknowledged."""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing
from typing import Any

from clients.backlog import Backlog
from clients.giver import Giver
from clients.sources import Source
from protocol.messages import Acknowledge, Started


class Recorder(Giver):
    def __init__(
        self,
        server: str,
        key: str,
        source: Source,
        language: str,
        targets: Sequence[str],
        title: str = "",
        **start: Any,
    ) -> None:
        super().__init__(server, key=key, source=language, targets=targets, title=title, audio=source.format, **start)
        self._source, self._backlog = source, Backlog(source.format)
        self._room, self._ahead_seconds = asyncio.Event(), 0.0

    async def _capture(self, started: Started) -> None:
        """A recording waits for the lecture's terms. A speaker does not."""
        preparing = asyncio.ensure_future(self.prepare(started))
        try:
            if not self._source.live:
                await preparing
            async with aclosing(self._source.pieces) as pieces:
                async for piece in pieces:
                    self._backlog.add(piece)
                    self._sendable.set()
                    while self._backlog.seconds >= self._source.hold_seconds:
                        self._room.clear()
                        await self._room.wait()
        finally:
            preparing.cancel()
            await asyncio.wait([preparing])

    def _resume(self, started: Started) -> None:
        self._backlog.rewind(started.resume_at)
        self._ahead_seconds = started.ahead_seconds

    def _take(self) -> bytes:
        return self._backlog.take(self._ahead_seconds)

    def _acknowledge(self, message: Acknowledge) -> None:
        self._backlog.acknowledge(message.until)
        self._room.set()
        self.on_progress(message.until)

    @property
    def _all_sent(self) -> bool:
        return self._backlog.all_sent

    @property
    def _all_stored(self) -> bool:
        return self._backlog.seconds < 0.01
