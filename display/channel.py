"""One lecture in one language, held once however many watch it."""

import asyncio
from collections.abc import Iterable
from itertools import takewhile

from protocol.events import Status
from protocol.log import Stored


class Channel:
    """Viewers have no queues. Each has a cursor, and a slow one skips the drafts that were replaced meanwhile."""

    def __init__(self) -> None:
        self.cursor = 0
        self.status: Status | None = None
        self.changed = asyncio.Event()
        self._events: dict[int | None, Stored] = {}  # By segment, in the order of their cursors.

    @property
    def has_text(self) -> bool:
        return any(segment is not None and segment >= 0 for segment in self._events)

    @property
    def ended(self) -> bool:
        return self.status is not None and self.status.state == "ended"

    @property
    def removed(self) -> bool:
        return self.status is not None and self.status.removed

    def add(self, events: Iterable[Stored]) -> None:
        for stored in events:
            if stored.segment is None:
                self.status = Status.model_validate_json(stored.event)
            if self.removed:
                self._events.clear()
            self._events.pop(stored.segment, None)
            self._events[stored.segment] = stored
            self.cursor = stored.cursor
            self.changed.set()
        if self.changed.is_set():
            self.changed = asyncio.Event()

    def after(self, cursor: int, *, slides: bool) -> list[Stored]:
        newer = takewhile(lambda stored: stored.cursor > cursor, reversed(self._events.values()))
        return [one for one in newer if slides or one.segment is None or one.segment >= 0][::-1]

    def holds(self, stored: Stored) -> bool:
        """False once it has been replaced, erased or removed."""
        return self._events.get(stored.segment) is stored
