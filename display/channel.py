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
        self._messages: dict[int | None, tuple[int, str]] = {}  # By segment, in the order of their cursors.

    @property
    def has_text(self) -> bool:
        return any(segment is not None for segment in self._messages)

    @property
    def ended(self) -> bool:
        return self.status is not None and self.status.state == "ended"

    def add(self, events: Iterable[Stored]) -> None:
        for cursor, segment, event in events:
            self._messages.pop(segment, None)
            self._messages[segment] = cursor, f'{{"type":"entry","cursor":{cursor},"event":{event}}}'
            self.cursor = cursor
            if segment is None:
                self.status = Status.model_validate_json(event)
            self.changed.set()
        if self.changed.is_set():
            self.changed = asyncio.Event()

    def after(self, cursor: int) -> list[str]:
        newer = takewhile(lambda entry: entry[0] > cursor, reversed(self._messages.values()))
        return [message for _, message in newer][::-1]
