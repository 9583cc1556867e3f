"""The parts of a sentence whose translation is given: formulas, names, the glossary's terms and numbers."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from protocol.terms import Term
from workers.mt.formulas import find_formulas
from workers.mt.glossary import Glossary
from workers.mt.numbers import Date, Number, Time, find_numbers, with_marks
from workers.mt.verbs import is_noun_for_verb
from workers.terms.lexicon import zipf
from workers.terms.matching import Matcher
from workers.terms.names import find_names

_PLURAL_IN_S = ("en", "es", "fr", "pt")
# Unlike a title, a form of address has a translation.
_ADDRESS = regex.compile(r"(?:Herrn?|Frau|Mrs?|Ms|Mister|Miss|Mme|Mlle|Madame?|Monsieur|Señora?|Signor[ae]?)\.? ")


class Span(NamedTuple):
    start: int
    end: int
    wanted: str  # What the translation must hold.
    kind: Literal["formula", "name", "term", "number"]
    in_compound: bool = False
    plural: bool = False
    number: Number | Time | Date | None = None

    def count_in(self, translation: str, language: str) -> int:
        """A term may be inflected, and a number may be written in the other language's way."""
        if self.kind == "term":
            return sum(match.kind != "spacing" for match in _matcher(self.wanted, language).find(translation))
        if self.number:
            return self.number.count_in(translation, language)
        return translation.count(self.wanted)


@lru_cache(maxsize=4096)
def _matcher(wanted: str, language: str) -> Matcher:
    return Matcher([Term(text=wanted, translations={language: wanted})], language)


def find_spans(text: str, source: str, target: str, glossary: Glossary, knows: Callable[[str], bool]) -> list[Span]:
    """From left to right. Of two that overlap, the longer counts."""
    formulas = find_formulas(text, source, knows)
    found = [
        *(
            Span(start, end, with_marks(text[start:end], source, target, is_quantity=True), "formula")
            for start, end in formulas
        ),
        *_terms(text, source, target, glossary),
        *_names(text, source),
        *(
            Span(start, end, wanted, "number", number=number)
            for start, end, wanted, number in find_numbers(text, source, target)
        ),
    ]
    spans: list[Span] = []
    for span in sorted(found, key=lambda span: span.start - span.end):
        if all(span.end <= other.start or other.end <= span.start for other in spans):
            spans.append(span)
    return sorted(spans)


def _names(text: str, language: str) -> Iterator[Span]:
    for name in find_names(text, language):
        address = _ADDRESS.match(text, name.start)
        start = address.end() if address else name.start
        yield Span(start, name.end, text[start : name.end], "name")


def _terms(text: str, source: str, target: str, glossary: Glossary) -> Iterator[Span]:
    for (start, end, term, kind, spelling), wanted in glossary.find(text, target):
        if source == "en" and not term.keep and is_noun_for_verb(text, start, end, wanted, target):
            continue
        if target in term.translations or not term.keep:
            yield Span(
                start,
                end,
                wanted,
                "term",
                kind == "compound",
                kind == "inflected" and text[end - 1] == "s" and source in _PLURAL_IN_S,
            )
        elif kind == "inflected" and text.startswith(spelling, start):  # The model reads the ending.
            yield Span(start, start + len(spelling), wanted, "name")
        elif kind != "compound" or term.origin == "lecturer" or not zipf(spelling, source):  # No Koch in "Kochtopf".
            yield Span(start, end, wanted, "name", kind == "compound")
