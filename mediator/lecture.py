"""One lecture on its way from the lecturer, through workers, into the log.

Whatever happens is first noted, without waiting. One task then stores the results in order, and brings
the lecture's streams and status in line with how things stand.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Collection
from typing import Literal, cast

from mediator import routing
from mediator.lecturer import Lecturer
from mediator.ledger import BadResults, Ledger
from mediator.replay import Replay
from mediator.translation import Translation
from mediator.workers import Lost, Reply, Stream, Worker
from protocol.events import Status
from protocol.log import LogError
from protocol.messages import Acknowledge, Done, Ended, Failed, Refusal, Results, language_name

AWAY_SECONDS = 30 * 60
_KEEP_SLOT_SECONDS = 120  # For a lecturer who is away.
_LAST_TRANSLATIONS_SECONDS = 30  # How long the end waits for text workers that make no progress.
_RETRY_SECONDS = 1
_MOST_FAILURES = 3
_MOST_REPLIES = 2000

NO_SLOT = "Every worker is busy. Your audio is kept, and subtitles begin when one is free."
NO_WORKER = "No worker for your language is connected. Your audio is kept until one is."
WORKER_FAILED = "The worker failed on this lecture. Your audio is kept, and is being tried again."
NOT_STORED = "The server cannot store the text; its disk may be full. Your audio is kept. Tell the operator."

logger = logging.getLogger(__name__)


class Lecture:
    def __init__(self, ledger: Ledger, workers: Collection[Worker], clock: Callable[[], float]) -> None:
        """`workers` is the live collection of those registered."""
        self.ledger, self._workers, self._clock = ledger, workers, clock
        self.replay = Replay(ledger.record.finished)
        self.lecturer: Lecturer | None = None
        self.watched: set[str] = set()  # The languages that have viewers.

        self._hearing: Stream | None = None
        self._last_hearer: routing.Provider | None = None
        self._translation = Translation(ledger, self._note, clock)
        self._replies: deque[tuple[Stream, Reply]] = deque()
        self._changed = asyncio.Event()
        self._left_at = clock()
        self._ending = self._suspended = False
        self._end_by: float | None = None
        self._drafts_are_stale = True
        self._retry_at = 0.0
        self._failures = 0
        self._unstored = False

    def attach(self, lecturer: Lecturer) -> None:
        if self.lecturer:
            self.lecturer.outbox.close(Refusal(message="This lecture has been resumed elsewhere. Carry on there."))
        self.lecturer = lecturer
        self.wake()

    def detach(self, lecturer: Lecturer) -> None:
        if self.lecturer is lecturer:
            self.lecturer, self._left_at = None, self._clock()
            self.wake()

    def hear(self, pcm: bytes) -> None:
        if pcm and not self._ending:
            self.replay.add(pcm)
            if self._hearing:
                self._hearing.hear(pcm)

    def end(self) -> None:
        self._ending = True
        self.wake()

    def suspend(self) -> None:
        """Make what has been heard final, and hear no more. The lecture goes on after a restart."""
        self._suspended = True
        self.wake()

    @property
    def is_heard(self) -> bool:
        return self._hearing is not None

    def wake(self) -> None:
        self._changed.set()

    async def run(self) -> None:
        """Returns when the end is in the log."""
        try:
            while not self.ledger.record.ended:
                self._changed.clear()
                try:
                    while self._replies:
                        await self._take(*self._replies.popleft())
                    await self._arrange()
                except LogError as error:
                    if not self._unstored:
                        logger.error("%s", error)
                    self._unstored = True
                    self._tell(NOT_STORED)
                    self._stop_streams()
                    await asyncio.sleep(_RETRY_SECONDS)
                    continue
                if not self.ledger.record.ended:
                    await self._changed.wait()
        finally:
            self._stop_streams()
        if self.lecturer:
            self.lecturer.outbox.close(Ended(acknowledged=self.ledger.record.finished))

    def _note(self, stream: Stream, reply: Reply) -> None:
        if len(self._replies) >= _MOST_REPLIES and isinstance(reply, Results):
            stream.cancel()
            reply = Lost()
        self._replies.append((stream, reply))
        self.wake()

    async def _take(self, stream: Stream, reply: Reply) -> None:
        hearing = stream is self._hearing
        if not hearing and stream not in self._translation.streams.values():
            return
        try:
            match reply:
                case Results() if hearing:
                    await self._store_heard(stream, reply)
                case Results():
                    if await self._translation.store(stream, reply.segments):
                        self._end_by = None
                case Done() if hearing and stream.finish_at is not None:
                    await self._store_heard(stream, Results(stream=stream.number, finished=stream.finish_at))
                    self._stop_hearing()
                case Done():
                    raise BadResults("it was done before it was told to finish")
                case Failed():
                    raise BadResults(reply.reason)
                case Lost():
                    self._drop(stream)
        except BadResults as error:
            logger.warning("Worker %s failed a stream: %r", stream.worker.name, str(error))
            self._drop(stream)
            if hearing:
                self._count_failure(str(error))

    async def _store_heard(self, stream: Stream, results: Results) -> None:
        before = self.ledger.record.finished
        segments = [one for one in results.segments if one.lang in stream.targets]
        sent = self.replay.received if stream.finish_at is None else stream.finish_at
        await self.ledger.store_heard(segments, results.finished, sent)
        self._translation.forward(segments)
        finished = self.ledger.record.finished
        self.replay.forget(finished)
        if self.lecturer:
            for segment in segments:
                if segment.lang == self.ledger.record.source:
                    self.lecturer.outbox.send(segment)
        if finished > before:
            self._failures, self._unstored = 0, False
            if self.lecturer:
                self.lecturer.outbox.send(Acknowledge(until=finished))

    def _count_failure(self, reason: str) -> None:
        """The same audio is tried again, but not for ever while a lecturer takes it for granted."""
        self._failures += 1
        self._retry_at = self._clock() + _RETRY_SECONDS * 2 ** min(self._failures - 1, 5)
        if self._failures >= _MOST_FAILURES and self.lecturer:
            message = f"The worker keeps failing on this lecture ({reason}). See its log, and start a new lecture."
            self.lecturer.outbox.close(Refusal(message=message))

    def _drop(self, stream: Stream) -> None:
        if stream is self._hearing:
            self._stop_hearing()
        else:
            self._translation.drop(stream)

    def _stop_hearing(self) -> None:
        if self._hearing:
            self._hearing.cancel()
            self._hearing, self._drafts_are_stale = None, True

    def _stop_streams(self) -> None:
        self._stop_hearing()
        self._translation.close()

    async def _arrange(self) -> None:
        away_seconds = 0 if self.lecturer else self._clock() - self._left_at
        abandoned = away_seconds >= AWAY_SECONDS  # Audio that no worker could hear by now is given up.
        self._ending |= abandoned
        if self._drafts_are_stale:
            self._translation.close()  # Their drafts are stale too.
            await self.ledger.clear_drafts()
            self._drafts_are_stale = False
        record, providers = self.ledger.record, self._translation.usable(self._workers)
        needs_hearer = (bool(self.replay) and not abandoned) or (self.lecturer is not None and not self._ending)
        hearer = self._hearing.worker if self._hearing else None
        if needs_hearer and not hearer and not self._suspended and self._clock() >= self._retry_at:
            hearer = cast(Worker | None, routing.choose_hearer(record.source, record.targets, self._workers))
        self._last_hearer = hearer or self._last_hearer
        if not self._last_hearer and not needs_hearer:  # After a restart, chains still begin at what was heard before.
            self._last_hearer = routing.choose_hearer(record.source, record.targets, self._workers, needs_slot=False)
        wanted = sorted({*record.targets, *self.watched})
        plan = routing.plan(record.source, wanted, self._last_hearer, providers, self._translation.streams)
        if hearer:
            self._hear_with(
                hearer, plan.heard, finish=self._ending or self._suspended or away_seconds >= _KEEP_SLOT_SECONDS
            )

        idle = not hearer and not needs_hearer
        if idle and not self._ending and self._is_translated():
            self._translation.close()
        else:
            await self._translation.follow(plan, providers)
        if idle and self._ending:
            await self._end_once_translated()
        elif not self._suspended:
            await self.report(waiting=needs_hearer and not hearer)

    def _hear_with(self, worker: Worker, languages: set[str], *, finish: bool) -> None:
        record = self.ledger.record
        if not self._hearing:
            self._hearing = worker.open(
                self._note, "audio", record.source, languages, record.finished, record.next_segment
            )
            for pcm in self.replay:
                self._hearing.hear(pcm)
        self._hearing.retarget(languages)
        if finish:
            self._hearing.finish(self.replay.received)

    async def report(self, *, waiting: bool = False) -> None:
        """Tell the viewers and the lecturer how things stand."""
        record = self.ledger.record
        offered = routing.reachable(record.source, self._workers, self._hearing.worker if self._hearing else None)
        state: Literal["waiting", "live", "away"] = "live" if self.lecturer or self._ending else "away"
        # With no worker the list stays as it was, or a viewer who reconnects just then would be turned away.
        languages = {record.source, *record.targets, *(offered or self._listed())}
        await self._store_status("waiting" if waiting else state, languages)
        reason = WORKER_FAILED if self._failures else NO_SLOT if offered else NO_WORKER
        self._tell(NOT_STORED if self._unstored else reason if waiting else "")

    def _listed(self) -> set[str]:
        return {language.code for language in self.ledger.status.languages} if self.ledger.status else set()

    def _is_translated(self) -> bool:
        """A text worker that is busy or has just failed still counts as one that could fill a hole."""
        record = self.ledger.record
        lacking = {language for language in (*record.targets, *self.watched) if self.ledger.holes(language)}
        return self._translation.settled and not (
            lacking and lacking & routing.reachable(record.source, self._workers, self._last_hearer)
        )

    async def _end_once_translated(self) -> None:
        self._end_by = self._end_by or self._clock() + _LAST_TRANSLATIONS_SECONDS
        if self._is_translated() or self._clock() >= self._end_by:
            channels = self.ledger.channels | self.watched
            for channel in sorted(channels):
                await self.ledger.leave_untranslated(channel, self.ledger.holes(channel))
            await self._store_status("ended", channels)

    async def _store_status(self, state: Literal["waiting", "live", "away", "ended"], languages: set[str]) -> None:
        record, names = self.ledger.record, [language_name(code) for code in sorted(languages)]
        await self.ledger.store_status(Status(title=record.title, source=record.source, languages=names, state=state))

    def _tell(self, reason_for_waiting: str) -> None:
        if self.lecturer:
            self.lecturer.notify("waiting", reason_for_waiting)
