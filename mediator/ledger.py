"""One lecture's part of the log. What this remembers changes only once the log has taken it."""

from collections.abc import Iterable, Sequence

from protocol.errors import SimulectError
from protocol.events import Segment, Status
from protocol.log import Filed, LectureLog, LectureRecord
from protocol.messages import Results


class BadResults(SimulectError):
    """A worker broke the protocol's rules."""


class Ledger:
    def __init__(self, log: LectureLog, record: LectureRecord, finals: dict[str, set[int]]) -> None:
        self._log, self.record, self._finals = log, record, finals
        self._status: Status | None = None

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

    async def store_heard(self, results: Results, received: float) -> list[Segment]:
        """Store text from audio together with how far it reaches, so that a replay neither skips nor repeats."""
        record, following = self.record, self.record.next_segment
        for segment in results.segments:
            if segment.lang == record.source and segment.final and segment.segment == following:
                following += 1
        for segment in results.segments:
            if not record.next_segment <= segment.segment <= following or segment.final != (
                segment.segment < following
            ):
                raise BadResults(f"segment {segment.segment} is out of order")
        if results.finished is None and following > record.next_segment:
            raise BadResults("a final segment came without the time up to which audio is finished")
        finished = record.finished if results.finished is None else results.finished
        if not record.finished - 0.001 <= finished <= received + 0.001:
            raise BadResults(f"the time {finished} is outside the audio that was sent")
        moved = record.model_copy(
            update={"finished": min(max(finished, record.finished), received), "next_segment": following}
        )
        await self._write([Filed(one.lang, one) for one in results.segments], moved if moved != record else None)
        return results.segments

    async def store_translated(self, segments: Iterable[Segment]) -> list[Segment]:
        """Store and return those that are not final already."""
        fresh = [one for one in segments if one.segment not in self.finals(one.lang)]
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
        if status != self._status:
            await self._write([], self.record.model_copy(update={"ended": status.state == "ended"}), status)
            self._status = status

    async def _write(
        self, segments: Sequence[Filed], record: LectureRecord | None = None, status: Status | None = None
    ) -> None:
        if segments or record:
            await self._log.write(self.record.code, segments, record, status)
        self.record = record or self.record
        for channel, segment in segments:
            self._finals.setdefault(channel, set()).update([segment.segment] if segment.final else [])
