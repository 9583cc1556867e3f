"""How long lectures are kept, and what goes when one is removed."""

import asyncio
import math
import shutil
import time
from contextlib import suppress
from pathlib import Path

from protocol.catalogue import Catalogue
from protocol.errors import SimulectError
from protocol.events import Status
from protocol.log import LectureLog, LogError
from protocol.media import LectureFiles
from protocol.records import Course, LectureRecord

_LIVE_ONLY_SECONDS = 600  # For students to read the last sentences, and to answer the two questions.


class Retention:
    def __init__(self, log: LectureLog, data: Path, most_days: int | None = None) -> None:
        """`most_days` is the operator's cap on every lecture."""
        self._log, self._data, self._catalogue, self._most_days = log, data, Catalogue(log), most_days
        self._cap_due = 0.0  # No lecture reaches the cap before this time.

    def expiry(self, record: LectureRecord, course: Course | None) -> float | None:
        """When its text is removed, in Unix time."""
        limits = [days for days in (self._most_days, course.keep_days if course else None) if days is not None]
        if not record.ended or not limits:
            return None
        return (record.ended_at or record.started + record.finished) + _seconds(min(limits))

    async def expired(self) -> list[LectureRecord]:
        now, courses = time.time(), {course.id: course for course in await self._catalogue.courses()}
        if self._most_days is not None and now >= self._cap_due:
            records = await self._log.lectures(kept=True)
            self._cap_due = min(
                [now + _seconds(self._most_days), *filter(None, (self.expiry(r, None) for r in records))]
            )
        else:
            limited = [course for course in courses.values() if course.keep_days is not None]
            records = [one for course in limited for one in await self._log.lectures(course=course.id, kept=True)]
        return [one for one in records if (self.expiry(one, courses.get(one.course)) or math.inf) <= now]

    async def remove_text(self, record: LectureRecord) -> None:
        """Text, slides, audio and terms go. The lecturer keeps the title and the ratings."""
        await self._clear(record, record.model_copy(update={"removed": True}))

    async def delete(self, record: LectureRecord) -> None:
        await self._catalogue.forget_ratings(record.code)
        await self._clear(record, None)

    async def erase_lecturer(self, name: str) -> int:
        """Returns the number of lectures. The mediator may be running, unless one of them is."""
        records = await self._log.lectures(owner=name)
        if not all(record.ended for record in records):
            raise SimulectError(f"{name} has a lecture running. Revoke the key: it then ends within 30 minutes.")
        if name in await self._catalogue.key_names():
            await self._catalogue.revoke_key(name)
        for record in records:
            await self.delete(record)
        for course in await self._catalogue.courses(name):
            await self._catalogue.forget_course(course)
        await self._log.scrub()
        return len(records)

    async def _clear(self, record: LectureRecord, left: LectureRecord | None) -> None:
        """The record goes last, so that whatever a crash leaves behind can still be deleted. Scrub the log after."""
        try:
            with suppress(FileNotFoundError):
                await asyncio.to_thread(shutil.rmtree, LectureFiles(self._data, record.code).folder)
        except OSError as error:
            raise LogError(f"Cannot delete a lecture's files: {error.strerror}. Check the data folder.") from None
        await self._catalogue.forget_terms(record.code)
        gone = Status(title="", source=record.source, languages=[], state="ended", removed=True)
        await self._log.write(record.code, record=left, status=gone, afresh=True)


def _seconds(days: int) -> float:
    return max(days * 24 * 3600, _LIVE_ONLY_SECONDS)
