"""One lecture's part of the log. What this remembers changes only once the log has taken it."""

from collections.abc import Iterable, Sequence
from typing import Self

from protocol.errors import SimulectError
from protocol.events import Segment, Status
from protocol.log import Filed, LectureLog
from protocol.records import LectureRecord


class BadResults(SimulectError):
    """A worker broke the protocol's rules."""


class Ledger:
    def __init__(
        self, log: LectureLog, record: LectureRecord, finals: dict[str, set[int]], status: Status | None
    ) -> None:
        self._log, self.record, self._finals, self.status = log, record, finals, status

    @classmethod
    async def load(cls, log: LectureLog, record: LectureRecord) -> Self:
        status = next((Status.model_validate_json(one.event) for one in await log.read(record.code, "")), None)
        return cls(log, record, await log.finals(record.code), status)

    @property
    def channels(self) -> set[str]:
        """The lecture's own languages, and every other that has had text."""
        return {self.record.source, *self.record.targets, *self._finals}

    def finals(self, channel: str) -> set[int]:
        return self._finals.get(channel, set())

    def holes(self, channel: str) -> set[int]:
        """The segments that are final in the transcript and not in this channel."""
        return self.finals(self.record.source) - self.finals(channel)

    async def read(self, channel: str, numbers: Iterable[int]) -> list[Segment]:
        return await self._log.segments(self.record.code, channel, numbers)

    async def store_heard(self, segments: Sequence[Segment], finished: float | None, sent: float) -> None:
        """Store text from audio together with how far it reaches, so that a replay neither skips nor repeats."""
        record, following = self.record, self.record.next_segment
        for segment in segments:
            if segment.lang == record.source and segment.final and segment.segment == following:
                following += 1
        for segment in segments:
            if segment.segment not in (range(record.next_segment, following) if segment.final else [following]):
                raise BadResults(f"segment {segment.segment} is out of order")
        if finished is None and following > record.next_segment:
            raise BadResults("a final segment came without the time up to which audio is finished")
        finished = record.finished if finished is None else finished
        if not record.finished - 0.001 <= finished <= sent + 0.001:
            raise BadResults(f"the time {finished} is outside the audio that was sent")
        moved = record.model_copy(
            update={"finished": max(min(finished, sent), record.finished), "next_segment": following}
        )
        await self._write([Filed(one.lang, one) for one in segments], moved if moved != record else None)

    async def store_translated(self, segments: Iterable[Segment]) -> list[Segment]:
        """Store and return those that are not final already."""
        latest = {(one.lang, one.segment): one for one in sorted(segments, key=lambda one: one.final)}
        fresh = [one for one in latest.values() if one.segment not in self.finals(one.lang)]
        transcript = self.finals(self.record.source)
        if any(
            one.segment not in transcript and (one.final or one.segment != self.record.next_segment) for one in fresh
        ):
            raise BadResults("a translation is ahead of the transcript")
        await self._write([Filed(one.lang, one) for one in fresh])
        return fresh

    async def leave_untranslated(self, channel: str, numbers: Iterable[int]) -> None:
        """Show these segments in the spoken language."""
        await self._write([Filed(channel, one) for one in await self.read(self.record.source, numbers)])

    async def clear_drafts(self) -> None:
        """Empty the unfinished segment, which starts afresh."""
        emptied = [
            Filed(channel, one.model_copy(update={"committed": "", "draft": ""}))
            for channel in sorted(self.channels)
            for one in await self.read(channel, [self.record.next_segment])
            if one.text
        ]
        await self._write(emptied)

    async def store_status(self, status: Status) -> None:
        if status != self.status:
            await self._write([], self.record.model_copy(update={"ended": status.state == "ended"}), status)
            self.status = status

    async def _write(
        self, segments: Sequence[Filed], record: LectureRecord | None = None, status: Status | None = None
    ) -> None:
        if segments or record:
            await self._log.write(self.record.code, segments, record, status)
        self.record = record or self.record
        for channel, segment in segments:
            self._finals.setdefault(channel, set()).update([segment.segment] if segment.final else [])
