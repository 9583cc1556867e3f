"""What a viewer of one language sees over time."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from protocol.languages import word_gap


def split_words(text: str, language: str) -> list[str]:
    """In a language without spaces each character is a word, and so is a Latin word. These keep a space after them."""
    return text.split() if word_gap(language) else re.findall(r"(?:[A-Za-z0-9]+|\S) ?", " ".join(text.split()))


class TimedWord(NamedTuple):
    text: str
    seconds: float  # When it was last written, since the audio began.


def _bare(word: str) -> str:
    return re.sub(r"\W", "", word.lower())


@dataclass
class Screen:
    """Within a segment, the first word that differs, case and punctuation aside, erases itself and all after it."""

    segments: dict[int, list[TimedWord]] = field(default_factory=dict)
    erased: int = 0
    language: str = ""

    def show(self, segment: int, text: str, seconds: float) -> None:
        old, new, kept = self.segments.get(segment, []), split_words(text, self.language), 0
        while kept < min(len(old), len(new)) and _bare(old[kept].text) == _bare(new[kept]):
            kept += 1
        self.erased += len(old) - kept
        self.segments[segment] = [
            TimedWord(word, old[n].seconds if n < kept else seconds) for n, word in enumerate(new)
        ]

    @property
    def words(self) -> list[TimedWord]:
        return [word for number in sorted(self.segments) for word in self.segments[number]]

    @property
    def text(self) -> str:
        return word_gap(self.language).join(word.text for word in self.words)

    @property
    def erasure(self) -> float:
        return self.erased / max(1, len(self.words))
