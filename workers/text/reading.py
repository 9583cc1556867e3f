"""A text as words, for rules to read.

A reading notes how far ahead a rule has looked. What was decided from committed words alone cannot change, so no
rule needs to say when it is complete.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

_REACH = 60  # The most words that one rule reads, which bounds its time, its depth and what it holds back.
_BEHIND = 12  # No rule looks back so far.
_TOKEN = re.compile(r"\S+")
_OPENING, _CLOSING = "\"'„“‚‘«»([¿", "\"'“”‘’«»)].,;:!?…"


class Word(NamedTuple):
    text: str  # Without the punctuation around it.
    key: str  # In lower case.
    start: int
    end: int
    gap: str  # The punctuation between it and the word before: "" for a mere space, and "-" inside "twenty-one".
    parted: bool  # Whether the word before has some of that, so that its own beginning does not matter.


class Change(NamedTuple):
    """What to write for the words up to `end`. With no text, they stay as they are."""

    end: int
    text: str | None = None
    is_formula: bool = False


def split_words(text: str, first: int, is_part: Callable[[str], bool]) -> list[Word]:
    """From a few words before the character `first`. A word is split at hyphens only if all its parts are known."""
    words, gap, earlier = [], "", text[:first].rsplit(maxsplit=_BEHIND)
    for token in _TOKEN.finditer(text, len(earlier[0]) if len(earlier) > _BEHIND else 0):
        opened = token[0].lstrip(_OPENING)
        core = opened.rstrip(_CLOSING)
        if "(" in core and opened[len(core) :].startswith(")"):
            core += ")"
        start = token.end() - len(opened)
        parted, gap = bool(gap), gap + text[token.start() : start]
        parts = core.split("-") if "-" in core and all(map(is_part, core.lower().split("-"))) else [core]
        for part in parts:
            words.append(Word(part, part.lower(), start, start + len(part), gap, parted))
            start, gap, parted = start + len(part) + 1, "-", False
        gap = opened[len(core) :]
    words.append(Word("", "", len(text), len(text), gap, bool(gap)))  # It carries the last punctuation.
    return words


class Reading:
    """The words from `start` on, as far as no punctuation parts them."""

    def __init__(self, words: Sequence[Word], start: int) -> None:
        self.words, self.start, self.furthest = words, start, start
        self.bridges: set[int] = set()  # The words before which a comma is overlooked.

    def key(self, at: int) -> str:
        """Empty past the end."""
        if at >= min(len(self.words), self.start + _REACH):
            return ""
        word = self.words[at]
        is_joined = word.gap in ("", "-") or at == self.start or at in self.bridges
        if is_joined or not word.parted:
            self.furthest = max(self.furthest, at)
        return word.key if is_joined else ""

    def bridge(self, at: int) -> bool:
        """Overlook the comma before a word. Returns whether there is one."""
        gap = self.words[at].gap if at < min(len(self.words), self.start + _REACH) else ""
        if gap.startswith(","):
            self.furthest = max(self.furthest, at)
        if gap == ",":
            self.bridges.add(at)
        return gap == ","

    @contextmanager
    def bridged(self, at: int) -> Iterator[bool]:
        """The same, for a while."""
        yield self.bridge(at)
        self.bridges.discard(at)

    def text(self, at: int) -> str:
        return self.key(at) and self.words[at].text

    def before(self, count: int = 1) -> str:
        """The key of a word before the start, in the same clause."""
        if count > self.start or any(self.words[self.start - back].gap not in ("", "-") for back in range(count)):
            return ""
        return self.words[self.start - count].key

    @property
    def is_spent(self) -> bool:
        """Whether a rule has read as far as it may, and so may have missed something."""
        return self.furthest >= self.start + _REACH - 1

    @property
    def opens_sentence(self) -> bool:
        return self.start == 0 or any(mark in self.words[self.start].gap for mark in ".!?:")


class Found(NamedTuple):
    end: int
    value: str


class Phrases:
    """Phrases, each with a value."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self.values = {tuple(phrase.split()): value for phrase, value in values.items()}
        self._beginnings = {phrase[:length] for phrase in self.values for length in range(1, len(phrase))}
        self.first_words = {phrase[0] for phrase in self.values}
        self._endings = {phrase[length:] for phrase in self.values for length in range(len(phrase))}

    def length_before(self, reading: Reading, skipped: int = 0) -> int:
        """Of the longest one that ends so many words before the reading's start, or 0."""
        length, phrase = 0, tuple[str, ...]()
        while (phrase := (reading.before(skipped + len(phrase) + 1), *phrase)) in self._endings:
            length = len(phrase) if phrase in self.values else length
        return length

    def find(self, reading: Reading, at: int) -> Found | None:
        """The longest one at this word. It looks no further than it must."""
        found = None
        phrase: tuple[str, ...] = (reading.key(at),)
        while True:
            if phrase in self.values:
                found = Found(at + len(phrase), self.values[phrase])
            if phrase not in self._beginnings:
                return found
            phrase += (reading.key(at + len(phrase)),)
