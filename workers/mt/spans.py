"""The parts of a sentence whose translation is given: formulas, names, the glossary's terms and numbers."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import regex

from protocol.terms import Term
from workers.mt.formulas import find_formulas
from workers.mt.glossary import Glossary
from workers.terms.lexicon import zipf
from workers.terms.matching import Matcher
from workers.terms.names import find_names

_NUMBER = regex.compile(r"(?:\p{Sc}|(?<![\d\p{Latin}]))[0-9]+(?:[.,][0-9]+)*(?: ?\p{Sc})?")
_CURRENCY = regex.compile(r"\p{Sc}")
_PLURAL_IN_S = ("en", "es", "fr", "pt")
_AMBIGUOUS = regex.compile(r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})?(?:(?!\1)[.,]\d+)?(?![.,]?\d)")
_DECIMAL_MARKS = {
    language: mark
    for mark, languages in {
        ".": "en he hi ja ko th zh",
        ",": "bg cs da de el es et fi fr hr hu id it lt lv nl no pl pt ro ru sk sl sv tr uk vi",
    }.items()
    for language in languages.split()
}
_DIGIT = regex.compile(r"\d")
# Unlike a title, a form of address has a translation.
_ADDRESS = regex.compile(r"(?:Herrn?|Frau|Mrs?|Ms|Mister|Miss|Mme|Mlle|Madame?|Monsieur|Señora?|Signor[ae]?)\.? ")


class Span(NamedTuple):
    start: int
    end: int
    wanted: str  # What the translation must hold.
    kind: Literal["formula", "name", "term", "number"]
    in_compound: bool = False
    plural: bool = False
    said: str = ""  # A number as the source has it.

    def count_in(self, translation: str, language: str) -> int:
        """A term may be inflected, and a number may have the other language's separators and digits."""
        if self.kind == "term":
            return sum(match.kind != "spacing" for match in _matcher(self.wanted, language).find(translation))
        if self.kind == "number":
            if not all(sign in translation for sign in _CURRENCY.findall(self.wanted)):
                return 0
            plain = _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0])), translation)
            misleading = plain.count(_CURRENCY.sub("", self.said).strip()) if self.said not in ("", self.wanted) else 0
            return len(_number_pattern(self.wanted).findall(plain)) - misleading
        return translation.count(self.wanted)


@lru_cache(maxsize=4096)
def _matcher(wanted: str, language: str) -> Matcher:
    return Matcher([Term(text=wanted, translations={language: wanted})], language)


def _number_pattern(number: str) -> regex.Pattern[str]:
    thousands = regex.sub(r"(?<=\d)[.,]?(?=(?:\d{3})+(?!\d))", "T", _CURRENCY.sub("", number).strip())
    pattern = regex.sub("[.,]", "[.,:٫]", thousands).replace("T", r"[.,\s'٫٬]?")
    return regex.compile(rf"(?<!\d){pattern}(?!\d)", cache_pattern=False)


def find_spans(text: str, source: str, target: str, glossary: Glossary, knows: Callable[[str], bool]) -> list[Span]:
    """From left to right. Of two that overlap, the longer counts."""
    formulas = find_formulas(text, source, knows)
    found = [
        *(Span(start, end, _unambiguous(text[start:end], source, target), "formula") for start, end in formulas),
        *_terms(text, source, target, glossary),
        *_names(text, source),
        *(
            Span(*one.span(), _unambiguous(one[0], source, target), "number", said=one[0])
            for one in _NUMBER.finditer(text)
        ),
    ]
    spans: list[Span] = []
    for span in sorted(found, key=lambda span: span.start - span.end):
        if all(span.end <= other.start or other.end <= span.start for other in spans):
            spans.append(span)
    return sorted(spans)


def _unambiguous(text: str, source: str, target: str) -> str:
    """English "25,000" is 25 to a German reader, so it becomes "25.000". "0.5" misleads nobody, and stays."""
    if {_DECIMAL_MARKS.get(source), _DECIMAL_MARKS.get(target)} != {".", ","}:
        return text
    return _AMBIGUOUS.sub(lambda number: number[0].translate(str.maketrans(".,", ",.")), text)


def _names(text: str, language: str) -> Iterator[Span]:
    for name in find_names(text, language):
        address = _ADDRESS.match(text, name.start)
        start = address.end() if address else name.start
        yield Span(start, name.end, text[start : name.end], "name")


def _terms(text: str, source: str, target: str, glossary: Glossary) -> Iterator[Span]:
    for (start, end, term, kind, spelling), wanted in glossary.find(text, target):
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
