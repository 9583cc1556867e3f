"""A lecture's status, as its viewers are told it."""

import time
from collections.abc import Collection
from typing import Literal

from mediator.ledger import Ledger
from protocol.events import Status
from protocol.messages import language_name

State = Literal["waiting", "live", "away", "ended"]


class Bulletin:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._published: object = None

    async def publish(self, state: State, offered: frozenset[str], *, paused: bool = False) -> None:
        """With no language offered, the list stays as it was, or a viewer who came just then would be turned away."""
        record, before = self._ledger.record, self._ledger.status
        if (state, offered, paused, before) == self._published:  # Every event asks, and there may be 200 languages.
            return
        listed = [language.code for language in before.languages] if before else {record.source, *record.targets}
        status = Status(
            title=record.title,
            speaker=record.speaker,
            source=record.source,
            languages=[language_name(code) for code in sorted(offered or listed)],
            state=state,
            paused=paused and state == "away",
            audio=record.keeps_audio,
        )
        await self._ledger.store_status(status, time.time() if state == "ended" else None)
        self._published = state, offered, paused, self._ledger.status

    async def publish_end(self, watched: Collection[str]) -> None:
        """Whatever has not been translated by now stays in the spoken language."""
        channels = frozenset(self._ledger.channels.union(watched))
        for channel in sorted(channels):
            await self._ledger.leave_untranslated(channel, self._ledger.holes(channel))
        await self.publish("ended", channels)
