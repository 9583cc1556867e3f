"""Makes a translation hold its spans, by the gentlest means that works.

The model first reads the sentence as it is, which gives the best grammar. For a term that the result lacks, it reads
the term's translation in its place. For what is still missing it reads a code, which models copy.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import regex

from workers.mt.endings import plural
from workers.mt.spans import Span


class Means(IntEnum):
    PLAIN = 0
    INSERTED = 1
    CODED = 2


@dataclass
class Guard:
    """It lasts through a sentence's drafts, so that their codes stay the same and no failed means is tried twice."""

    target: str
    knows: Callable[[str], bool]
    reads_formulas: bool = False
    _means: dict[str, Means] = field(default_factory=dict)
    _numbers: dict[str, int] = field(default_factory=dict)
    _letters: str = "ZX"

    def means(self, span: Span) -> Means:
        unreadable = (span.kind == "formula" and not self.reads_formulas) or not all(map(self.knows, span.wanted))
        return Means.CODED if unreadable else self._means.get(span.wanted, Means.PLAIN)

    def rewrite(self, text: str, spans: Sequence[Span]) -> str:
        """What the model is to read."""
        while self._letters in text.upper():
            self._letters += "Q"
        return replace_spans(text, [(span, self._stand_in(span)) for span in spans if self.means(span)])

    def _stand_in(self, span: Span) -> str:
        if self.means(span) is Means.INSERTED:
            return plural(span.wanted, self.target) if span.plural else span.wanted
        return f"{self._letters}{self._numbers.setdefault(span.wanted, len(self._numbers) + 1)}"

    def restore(self, translation: str) -> str:
        """With the spans for their codes. A code that the model made up is dropped."""
        if not self._numbers:
            return translation
        wanted = {str(number): text for text, number in self._numbers.items()}
        return regex.sub(rf"(?i){self._letters}-?([0-9]*)", lambda code: wanted.get(code[1], ""), translation)

    def missing(self, translation: str, spans: Sequence[Span]) -> list[Span]:
        seen: Counter[str] = Counter()
        lacking = []
        for span in spans:
            seen[span.wanted] += 1
            if span.count_in(translation, self.target) < seen[span.wanted]:
                lacking.append(span)
        return lacking

    def insist(self, missing: Sequence[Span]) -> bool:
        """Take the next means for these. Returns whether any had one left."""
        firmer = {
            span.wanted: Means.INSERTED if span.kind == "term" and not means else Means.CODED
            for span in missing
            if (means := self.means(span)) < Means.CODED
        }
        self._means |= firmer
        return bool(firmer)


def replace_spans(text: str, replacements: Sequence[tuple[Span, str]]) -> str:
    """A compound is taken apart with hyphens: "Körpererweiterung" becomes "field-Erweiterung"."""
    for span, replacement in reversed(replacements):
        before, after = text[: span.start], text[span.end :]
        if span.in_compound and before[-1:].isalpha():
            before += "-"
        if span.in_compound and after[:1].isalpha():
            after = f"-{after[0].upper()}{after[1:]}"
        text = before + replacement + after
    return text


def place_of(span: Span, source: str, words: int) -> int:
    """The last resort for a span that the model leaves out: the word to put it before, as far in as it was."""
    return max(0, min(words - 1, round(words * span.start / len(source))))
