"""What a course's link leads to: the lecture that is running, and those that are kept."""

import asyncio
import math
import time

from protocol.catalogue import Catalogue
from protocol.codes import normal_code
from protocol.log import LectureLog
from protocol.records import Course, LectureRecord

_LOOK_SECONDS = 0.5


class Courses:
    def __init__(self, log: LectureLog) -> None:
        self._log, self._catalogue = log, Catalogue(log)
        self._looking, self._looked_at = asyncio.Lock(), -math.inf
        self._running: dict[str, str] = {}

    async def linked(self, code: str) -> Course | None:
        return await self._catalogue.linked_course(normal_code(code))

    async def is_lecture(self, code: str) -> bool:
        return await self._log.record(normal_code(code)) is not None

    async def running(self, course: Course) -> LectureRecord | None:
        """The newest, since an abandoned one runs on for a while. A waiting hall shares one look at the log."""
        async with self._looking:
            if time.monotonic() - self._looked_at >= _LOOK_SECONDS:
                self._running = {record.course: record.code for record in await self._log.running()}
                self._looked_at = time.monotonic()
        record = await self._log.record(self._running[course.id]) if course.id in self._running else None
        return record if record and not record.ended else None

    async def wait_for_lecture(self, code: str) -> str:
        """The code of the course's running or next lecture. Any other code comes back as it is."""
        while course := await self.linked(code):
            if record := await self.running(course):
                return record.code
            await asyncio.sleep(_LOOK_SECONDS)
        return code

    async def kept(self, course: Course) -> list[LectureRecord]:
        """The newest first."""
        records = [] if course.keep_days == 0 else await self._log.lectures(course=course.id, kept=True)
        return [record for record in reversed(records) if record.ended]
