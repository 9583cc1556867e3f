"""One lecture in one language, held once however many watch it."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from protocol.events import Status
from protocol.log import Stored
from protocol.sockets import frame

_BATCH_ENTRIES = 500  # A weak signal gets through this many before a page takes the line for dead.
_MOST_PUSHED = 16  # More new events than this are left to each viewer's own pace.

Push = Callable[[bytes], bool]


class Taste(NamedTuple):
    """All that makes one viewer's messages differ from another's."""

    slides: bool
    batches: bool
    lecture: str  # Its code, for a viewer who gave a course's.


class Channel:
    """Viewers have no queues. Each has a cursor, and a slow one skips the drafts that were replaced meanwhile.

    Those who are up to date are written to in one loop, with bytes that are made once.
    """

    def __init__(self) -> None:
        self.cursor = 0
        self.status: Status | None = None
        self._events: dict[int | None, Stored] = {}  # By segment, in the order of their cursors.
        self._following: dict[Taste, dict[Push, asyncio.Future[int]]] = {}

    @property
    def has_text(self) -> bool:
        return any(segment is not None and segment >= 0 for segment in self._events)

    @property
    def ended(self) -> bool:
        return self.status is not None and self.status.state == "ended"

    @property
    def removed(self) -> bool:
        return self.status is not None and self.status.removed

    def add(self, events: Sequence[Stored]) -> None:
        before = self.cursor
        for stored in events:
            if stored.segment is None:
                self.status = Status.model_validate_json(stored.event)
            if self.removed:
                self._events.clear()
            self._events.pop(stored.segment, None)
            self._events[stored.segment] = stored
            self.cursor = stored.cursor
        for taste, viewers in self._following.items() if events else ():
            behind = list(viewers)
            if len(events) <= _MOST_PUSHED and not self.ended:
                frames = b"".join(map(frame, self.messages(before, taste)))
                behind = [push for push in viewers if frames and not push(frames)]
            for future in map(viewers.pop, behind):
                if not future.cancelled():
                    future.set_result(before)

    async def follow(self, push: Push, taste: Taste) -> int:
        """For a viewer who is up to date. Returns its cursor once it has to be served by itself again."""
        viewers = self._following.setdefault(taste, {})
        future = viewers[push] = asyncio.Future[int]()
        try:
            return await future
        finally:
            viewers.pop(push, None)

    def messages(self, after: int, taste: Taste) -> Iterator[str]:
        """What is replaced while a slow viewer takes these may have been erased, and is left out."""
        newer = takewhile(lambda stored: stored.cursor > after, reversed(self._events.values()))
        events = [one for one in newer if taste.slides or one.segment is None or one.segment >= 0][::-1]
        size, lecture = _BATCH_ENTRIES if taste.batches else 1, taste.lecture and f',"lecture":"{taste.lecture}"'
        for at in range(0, len(events), size):
            if entries := ",".join(
                f'{{"type":"entry","cursor":{one.cursor},"event":{one.event}{lecture}}}'
                for one in events[at : at + size]
                if self._events.get(one.segment) is one
            ):
                yield f"[{entries}]" if taste.batches else entries
