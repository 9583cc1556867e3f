"""Admits workers and lectures, and keeps every lecture running."""

import asyncio
import hashlib
import hmac
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from mediator import routing
from mediator.lecture import Lecture
from mediator.lecturer import Lecturer
from mediator.ledger import Ledger
from mediator.outbox import Outbox
from mediator.workers import Worker
from protocol.codes import new_code
from protocol.errors import SimulectError
from protocol.languages import require_served
from protocol.log import LectureLog, LogError
from protocol.messages import JOIN_PATH, Ended, Register, Registered, Start, Started
from protocol.records import LectureRecord

_TICK_SECONDS = 0.5
_DRAIN_SECONDS = 8

logger = logging.getLogger(__name__)


class NoWorkerYet(SimulectError):
    """Nothing can be said about a new lecture's languages before any worker has registered."""


@dataclass(frozen=True)
class Keys:
    lecturer: str = field(repr=False)
    worker: str = field(repr=False)


class Hub:
    def __init__(
        self, log: LectureLog, keys: Keys, public_url: str, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._log, self._keys, self._public_url, self._clock = log, keys, public_url, clock
        self.workers: list[Worker] = []
        self.workers_admitted = 0
        self._lectures: dict[str, Lecture] = {}  # By the hash of their token, oldest first.
        self._tasks: set[asyncio.Task[None]] = set()
        self._admitting = asyncio.Lock()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Carries on the lectures that the log has no end for."""
        try:
            for record in sorted(await self._log.running(), key=lambda record: record.started):
                await self._restore(record)
            self._tasks.add(asyncio.create_task(self._tick()))
            yield
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    async def drain(self) -> None:
        """Before a shutdown, give workers a moment to make every lecture's last words final."""
        for lecture in self._lectures.values():
            lecture.suspend()
        deadline = self._clock() + _DRAIN_SECONDS
        while any(lecture.is_heard for lecture in self._lectures.values()) and self._clock() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(0.02)

    def sources(self) -> set[str]:
        """The languages that can be spoken now."""
        return {source for worker in self.workers for source in worker.hears if worker.transcribes(source)}

    def targets(self, source: str) -> set[str]:
        return routing.reachable(source, self.workers)

    def join_url(self, code: str) -> str:
        return f"{self._public_url}{JOIN_PATH}/{code}"

    def admit_worker(self, registration: Register, outbox: Outbox) -> Worker:
        _check_key(registration.key, self._keys.worker, "worker")
        worker = Worker(registration, outbox, self._wake_all)
        outbox.send(Registered())
        self.workers.append(worker)
        self.workers_admitted += 1
        logger.info("Worker %s joined. Slots: %d.", worker.name, worker.slots)
        self._wake_all()
        return worker

    def dismiss_worker(self, worker: Worker) -> None:
        self.workers.remove(worker)
        logger.info("Worker %s left.", worker.name)
        worker.leave()
        self._wake_all()

    async def admit_lecturer(self, start: Start, lecturer: Lecturer) -> Lecture | None:
        """Start or resume a lecture. Returns None, and says so, if it is over."""
        _check_key(start.key, self._keys.lecturer, "lecturer")
        token_hash = hashlib.sha256(start.token.encode()).hexdigest()
        async with self._admitting:
            if not (lecture := self._lectures.get(token_hash)):
                record = await self._log.find(token_hash) or self._new_record(start, token_hash)
                lecture = None if record.ended else await self._restore(record)
        record = lecture.ledger.record if lecture else record
        if not lecture or record.ended:
            lecturer.outbox.close(Ended(acknowledged=record.finished))
            return None
        if start.acknowledged > record.finished + 0.001:
            raise SimulectError("The server has less of this lecture than it once acknowledged. Start a new lecture.")
        join_url = self.join_url(record.code)
        lecturer.outbox.send(
            Started(
                code=record.code, join_url=join_url, resume_at=lecture.replay.received, acknowledged=record.finished
            )
        )
        lecture.attach(lecturer)
        return lecture

    def _new_record(self, start: Start, token_hash: str) -> LectureRecord:
        if start.acknowledged:
            raise SimulectError("The server does not know this lecture; its data may have changed. Start a new one.")
        if not self.sources():
            raise NoWorkerYet("No worker is ready yet. The lecture starts as soon as one is.")
        require_served(start.source, self.sources(), "Speech in {} is not served")
        for target in start.targets:
            require_served(target, self.targets(start.source), f"{start.source!r} cannot be translated into {{}}")
        return LectureRecord(
            code=new_code(),
            token_hash=token_hash,
            title=start.title.strip(),
            source=start.source,
            targets=list(dict.fromkeys(start.targets)),
            started=time.time(),
        )

    async def _restore(self, record: LectureRecord) -> Lecture:
        lecture = Lecture(await Ledger.load(self._log, record), self.workers, self._clock)
        await lecture.report()  # A join code is in the log before anyone is given it.
        self._lectures[record.token_hash] = lecture
        task = asyncio.create_task(self._run(lecture))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return lecture

    async def _run(self, lecture: Lecture) -> None:
        try:
            await lecture.run()
        except Exception:  # Its lecturer connects again, and the lecture is then restored from the log.
            logger.exception("A lecture failed.")
            if lecture.lecturer:
                lecture.lecturer.outbox.close()
        finally:
            del self._lectures[lecture.ledger.record.token_hash]

    async def _tick(self) -> None:
        """Tell lectures which languages are watched, and let them notice that time passes."""
        while True:
            with suppress(LogError):  # The languages stay as they are.
                viewers = await self._log.viewers() if self._lectures else {}
                for lecture in self._lectures.values():
                    lecture.watched = set(viewers.get(lecture.ledger.record.code, ()))
            self._wake_all()
            await asyncio.sleep(_TICK_SECONDS)

    def _wake_all(self) -> None:
        for lecture in self._lectures.values():
            lecture.wake()


def _check_key(given: str, expected: str, role: str) -> None:
    if not hmac.compare_digest(given.strip().encode(), expected.encode()):
        raise SimulectError(
            f"The {role} key is wrong. Use the server's SIMULECT_{role.upper()}_KEY, or {role}.key in its data folder."
        )
