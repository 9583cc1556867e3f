"""One lecture's part of the log. What this remembers changes only once the log has taken it."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Self

from mediator.workers import Listener, Stream, Worker
from protocol.catalogue import Catalogue
from protocol.errors import SimulectError
from protocol.events import Segment, Slide, Status
from protocol.log import Filed, LectureLog
from protocol.messages import Media, Open
from protocol.records import LectureRecord
from protocol.terms import Term


class BadResults(SimulectError):
    """A worker broke the protocol's rules."""


class Ledger:
    def __init__(
        self,
        log: LectureLog,
        record: LectureRecord,
        finals: dict[str, set[int]],
        status: Status | None,
        terms: list[Term],
    ) -> None:
        self._log, self.record, self._finals, self.status, self.terms = log, record, finals, status, terms

    @classmethod
    async def load(cls, log: LectureLog, record: LectureRecord) -> Self:
        terms = await Catalogue(log).terms(record.code, record.source)
        return cls(log, record, await log.finals(record.code), await log.status(record.code), terms)

    async def reload(self) -> None:
        """After a write that failed, and may have been stored for all that."""
        stored = await self.load(self._log, await self._log.record(self.record.code) or self.record)
        self.record, self._finals, self.status = stored.record, stored._finals, stored.status

    @property
    def channels(self) -> set[str]:
        """The lecture's own languages, and every other that has had text."""
        return {self.record.source, *self.record.targets, *self._finals}

    def finals(self, channel: str) -> set[int]:
        return self._finals.get(channel, set())

    def holes(self, channel: str) -> set[int]:
        """The segments that are final in the transcript and not in this channel."""
        return self.finals(self.record.source) - self.finals(channel)

    def add_pivots(self, languages: frozenset[str]) -> None:
        """They stay while their MT worker is away, for it to catch up from. The next write stores them."""
        if not languages.issubset(self.record.pivots):
            self.record = self.record.model_copy(update={"pivots": sorted(languages.union(self.record.pivots))})

    def open(
        self, worker: Worker, listener: Listener, media: Media, targets: Collection[str] = (), **fields: Any
    ) -> Stream:
        """A stream that carries on from what is stored, with the lecture's identity and its terms."""
        record = self.record
        if media in ("audio", "spoken"):
            fields |= {"offset": record.finished, "first_segment": record.next_segment}
        fields = {"source": record.source, "lecture": record.public_id, "speaker": record.speaker} | fields
        stream = worker.open(listener, Open(stream=0, media=media, targets=sorted(targets), **fields))
        if media != "document":
            stream.adapt(record.source, self.terms)
        return stream

    async def read(self, channel: str, numbers: Iterable[int]) -> list[Segment]:
        return await self._log.segments(self.record.code, channel, numbers)

    def check_heard(self, segments: Sequence[Segment], finished: float | None, sent: float) -> LectureRecord:
        """The record as it will be once this text is stored."""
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
        return record.model_copy(
            update={"finished": max(min(finished, sent), record.finished), "next_segment": following}
        )

    async def store_transcript(self, segments: Sequence[Segment], moved: LectureRecord) -> None:
        """Store text together with how far it reaches, so that a replay neither skips nor repeats."""
        await self._write([Filed(one.lang, one) for one in segments], moved if moved != self.record else None)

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

    async def store_status(self, status: Status, ended_at: float | None = None) -> None:
        if status != self.status:
            record = self.record.model_copy(update={"ended": ended_at is not None, "ended_at": ended_at})
            await self._write([], record, status)
            self.status = status

    async def amend(self, segments: Sequence[Filed] = (), slides: Sequence[Slide] = ()) -> None:
        """Store a lecturer's own changes. An end that is stored already is repeated, so that it stays last."""
        count = max([self.record.slides, *(slide.number + 1 for slide in slides)])
        record = self.record.model_copy(update={"slides": count})
        await self._write(segments, record, self.status if record.ended else None, slides)

    async def _write(
        self,
        segments: Sequence[Filed],
        record: LectureRecord | None = None,
        status: Status | None = None,
        slides: Sequence[Slide] = (),
    ) -> None:
        if segments or record:
            await self._log.write(self.record.code, segments, record, status, slides)
        self.record = record or self.record
        for channel, segment in segments:
            self._finals.setdefault(channel, set()).update([segment.segment] if segment.final else [])
