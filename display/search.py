"""Finding a phrase in kept lectures. There is no index, so what has been erased is nowhere else."""

import asyncio
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from protocol.log import LectureLog, Stored
from protocol.records import LectureRecord

MOST_HITS = 200
# As in pages/matching.js: accents, and the vowel signs that Hebrew and Arabic mostly leave out.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")


class Hit(BaseModel):
    lecture: str
    segment: int
    start: float
    lang: str
    text: str


class Hits(BaseModel):
    hits: list[Hit]
    more: bool


class Search:
    def __init__(self, log: LectureLog) -> None:
        self._log = log
        self._turn = asyncio.Lock()  # One lecture is read at a time, so that live subtitles never wait for many.

    async def find(self, phrase: str, language: str | None, lectures: Iterable[LectureRecord]) -> Hits:
        """In the reader's language and the spoken one. A sentence that has it in both is given in the reader's."""
        hits: list[Hit] = []
        for lecture in lectures if (wanted := _fold(phrase)) else ():
            async with self._turn:
                kept = await self._log.channels(lecture.code)
                read = next((one for one in (language, "en") if one and one in kept), lecture.source)  # As on the page.
                channels = dict.fromkeys([lecture.source, read])
                events = [one for channel in channels for one in await self._log.read(lecture.code, channel)]
                hits += await asyncio.to_thread(_hits, wanted, lecture.code, events)
            if len(hits) > MOST_HITS:
                break
        return Hits(hits=hits[:MOST_HITS], more=len(hits) > MOST_HITS)


def _hits(wanted: str, code: str, events: Sequence[Stored]) -> list[Hit]:
    segments = (json.loads(one.event) for one in events if one.segment is not None and one.segment >= 0)
    found = {one["segment"]: one for one in segments if one["final"] and wanted in _fold(one["committed"])}
    return [
        Hit(lecture=code, segment=number, start=one["start"], lang=one["lang"], text=one["committed"])
        for number, one in sorted(found.items())[: MOST_HITS + 1]
    ]


def _fold(text: str) -> str:
    return " ".join(_OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold().split())
