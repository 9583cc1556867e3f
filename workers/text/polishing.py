"""One stream's segments, with its terms spelled right and its numbers in written form."""

from collections.abc import Sequence

from protocol.events import MOST_SEGMENT_CHARACTERS, Segment
from protocol.languages import word_gap
from protocol.terms import Term
from workers.text.forms import written_forms
from workers.text.rewriting import Editor, Edits, Rewriting
from workers.text.rules import LANGUAGES
from workers.text.spelling import Spelling


class _Unchanged:
    def edits(self, text: str, start: int, settled: int | None) -> Edits:
        return Edits([], len(text))


class Polisher:
    def __init__(self, source: str) -> None:
        self._source = source
        self._terms: Sequence[Term] = ()
        self._spellings: dict[str, Spelling] = {}
        self._unfinished: dict[str, tuple[int, list[Rewriting]]] = {}  # By language: the number, and the work on it.

    def adapt(self, terms: Sequence[Term]) -> None:
        self._terms, self._spellings = terms, {}

    def polish(self, segment: Segment) -> Segment:
        language, parts = segment.lang, (segment.committed, segment.draft)
        if word_gap(language):
            number, rewritings = self._unfinished.pop(language, (None, []))
            rewritings = rewritings if number == segment.segment else [Rewriting(), Rewriting()]
            for rewriting, editor in zip(rewritings, self._editors(language), strict=True):
                parts = rewriting.update(editor, *parts, final=segment.final)
            if not segment.final:
                self._unfinished[language] = segment.segment, rewritings
        if max(map(len, parts)) > MOST_SEGMENT_CHARACTERS:  # Terms have made it too long for the protocol.
            parts = segment.committed, segment.draft
        return segment.model_copy(update={"committed": parts[0], "draft": parts[1], "times": []})

    def _editors(self, language: str) -> tuple[Editor, Editor]:
        if self._terms and language not in self._spellings:
            self._spellings[language] = Spelling(self._terms, language, translated=language != self._source)
        forms = written_forms(language) if language in LANGUAGES else _Unchanged()
        return self._spellings.get(language, _Unchanged()), forms
