"""How long lectures are kept, and what goes when one is removed."""

import asyncio
import shutil
import time
from contextlib import suppress
from pathlib import Path

from protocol.catalogue import Catalogue
from protocol.events import Status
from protocol.log import LectureLog, LogError
from protocol.media import LectureFiles
from protocol.records import Course, LectureRecord

_LIVE_ONLY_SECONDS = 600  # For students to read the last sentences, and to answer the two questions.


def expiry(record: LectureRecord, course: Course | None) -> float | None:
    """When its text is removed, in Unix time."""
    if record.ended_at is None or not course or course.keep_days is None:
        return None
    return record.ended_at + max(course.keep_days * 24 * 3600, _LIVE_ONLY_SECONDS)


class Retention:
    def __init__(self, log: LectureLog, data: Path) -> None:
        self._log, self._data, self._catalogue = log, data, Catalogue(log)

    async def expired(self) -> list[str]:
        return [
            record.code
            for course in await self._catalogue.courses()
            if course.keep_days is not None
            for record in await self._log.lectures(course=course.id, kept=True)
            if (ends := expiry(record, course)) is not None and ends <= time.time()
        ]

    async def remove_text(self, record: LectureRecord) -> None:
        """Text, slides, audio and terms go. The lecturer keeps the title and the ratings."""
        await self._clear(record, record.model_copy(update={"removed": True}))

    async def delete(self, record: LectureRecord) -> None:
        await self._catalogue.forget_ratings(record.code)
        await self._clear(record, None)

    async def _clear(self, record: LectureRecord, left: LectureRecord | None) -> None:
        """The record goes last, so that whatever a crash leaves behind can still be deleted."""
        try:
            with suppress(FileNotFoundError):
                await asyncio.to_thread(shutil.rmtree, LectureFiles(self._data, record.code).folder)
        except OSError as error:
            raise LogError(f"Cannot delete a lecture's files: {error.strerror}. Check the data folder.") from None
        await self._catalogue.forget_terms(record.code)
        gone = Status(title="", source=record.source, languages=[], state="ended", removed=True)
        await self._log.write(record.code, record=left, status=gone, afresh=True)
        await self._log.scrub()
