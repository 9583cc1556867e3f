"""A lecture's terms: where they come from, and how they carry over to the next lecture of its course."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Collection, Iterable
from contextlib import AbstractAsyncContextManager, aclosing

from mediator.documents import read_document
from mediator.errands import Unavailable
from mediator.ledger import Ledger
from mediator.routing import Provider
from protocol.catalogue import Catalogue
from protocol.errors import SimulectError
from protocol.messages import DocumentTask, Found
from protocol.records import LectureRecord
from protocol.terms import MOST_TERMS, Term, merged

_CARRIED_TERMS = 2000  # Of those that were picked from material. The newest stay.

logger = logging.getLogger(__name__)


class Vocabulary:
    def __init__(
        self,
        catalogue: Catalogue,
        workers: Collection[Provider],
        editing: Callable[[str], AbstractAsyncContextManager[Ledger]],
    ) -> None:
        self._catalogue, self._workers, self._editing = catalogue, workers, editing
        self._remembering = asyncio.Lock()

    async def begin(self, record: LectureRecord) -> None:
        remembered = await self._catalogue.terms(record.course, record.source) if record.course else []
        name = " ".join(word for word in record.speaker.split() if word.isprintable())
        own = [Term(text=name, keep=True, origin="material")] if name else []
        if terms := merged(remembered, own):
            await self._catalogue.put_terms(record.code, record.source, terms)

    async def change(self, code: str, add: Collection[Term], remove: Iterable[str] = ()) -> list[Term]:
        unwanted = {text.strip().casefold() for text in remove}

        def changed(terms: list[Term]) -> list[Term]:
            return merged([term for term in terms if term.text.casefold() not in unwanted], add)

        async with self._editing(code) as ledger:
            record, terms = ledger.record, changed(ledger.terms)
            await self._catalogue.put_terms(code, record.source, terms)
            ledger.terms = terms
        async with self._remembering:
            if (course := await self._catalogue.course(record.course)) and not course.closed:
                remembered = changed(await self._catalogue.terms(course.id, record.source))
                written = sum(term.origin == "lecturer" for term in remembered)
                await self._catalogue.put_terms(course.id, record.source, remembered[: written + _CARRIED_TERMS])
        return terms

    async def read(self, code: str, task: DocumentTask, name: str, data: bytes) -> AsyncIterator[Found]:
        async with self._editing(code) as ledger:
            document = read_document(ledger, self._workers, task, name, data)
        async with aclosing(document):
            async for found in document:
                yield found

    async def learn(self, code: str, task: DocumentTask, name: str, data: bytes) -> int:
        """Put a document's terms in force, and count them."""
        terms: list[Term] = []
        async for found in self.read(code, task, name, data):
            terms = [*terms, *found.terms][:MOST_TERMS]
        if terms:
            await self.change(code, terms)
        return len(terms)

    async def notice(self, code: str, material: str | bytes) -> None:
        """Learn from a title, a correction or a picture in passing. The lecture does not depend on it."""
        name, data = ("notes.txt", material.encode()) if isinstance(material, str) else ("screen.jpg", material)
        try:
            if data.strip():
                await self.learn(code, "terms", name, data)
        except Unavailable:
            pass
        except SimulectError as error:
            logger.info("No terms were taken from a lecture's %s: %r", name, str(error))
