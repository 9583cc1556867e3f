"""Places a transcript's words in the audio, by matching them with those that a recogniser heard.

Runs of equal words are anchors. Between anchors the two are aligned letter by letter, which copes with names,
compounds and slips on either side.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

_ANCHOR_WORDS = 3
_SKIP = 8  # What it costs to skip any length of text, where a letter that is wrong, missing or extra costs 1.
_MOST_CELLS = 30_000_000  # Texts that have no anchor for 900 words have nothing to do with each other.
_MISHEARD_WORDS = 3


class Match(NamedTuple):
    """The first and the last heard word that a transcript's word lies in."""

    first: int
    last: int


def match_words(written: Sequence[str], heard: Sequence[str]) -> list[Match | None]:
    """None for each word that could not be aligned. Both are given as `letters`."""
    runs = [run for run in LCSseq.opcodes(written, heard).as_matching_blocks() if run.size >= _ANCHOR_WORDS]
    bounds = [(0, 0, 0), *((run.a, run.b, run.size) for run in runs), (len(written), len(heard), 0)]
    matches: list[Match | None] = []
    for (a, b, size), (next_a, next_b, _) in pairwise(bounds):
        matches += [Match(number, number) for number in range(b, b + size)]
        matches += _match_by_letters(written[a + size : next_a], heard[b + size : next_b], b + size)
    _place_misheard(matches, len(heard))
    return matches


def _match_by_letters(written: Sequence[str], heard: Sequence[str], first_heard: int) -> list[Match | None]:
    """A word needs more than half of its letters."""
    own_word, heard_word = ([n for n, word in enumerate(words) for _ in f"{word} "] for words in (written, heard))
    texts = ["".join(f" {word}" for word in words) + " " for words in (written, heard)]
    found: list[list[int]] = [[] for _ in written]
    if len(own_word) * len(heard_word) <= _MOST_CELLS:
        for own, other in _equal_letters(*texts):
            if texts[0][own] != " ":
                found[own_word[own]].append(first_heard + heard_word[other])
    return [
        Match(min(places), max(places)) if 2 * len(places) > len(word) else None
        for word, places in zip(written, found, strict=True)
    ]


def _equal_letters(first: str, second: str) -> Iterator[tuple[int, int]]:
    """Needleman-Wunsch with a flat price for long gaps, so that a stray word is not sought in a passage left out."""
    codes, steps = np.array([ord(letter) for letter in second], np.int32), np.arange(len(second) + 1, dtype=np.int32)
    best = np.empty((len(first) + 1, len(second) + 1), np.int32)
    best[0] = above = -np.minimum(steps, _SKIP)
    for i, letter in enumerate(first, 1):
        row = np.maximum(best[i - 1] - 1, above - _SKIP)
        row[1:] = np.maximum(row[1:], best[i - 1, :-1] + np.where(codes == ord(letter), 1, -1))
        best[i] = np.maximum(np.maximum.accumulate(row + steps) - steps, np.maximum.accumulate(row) - _SKIP)
        above = np.maximum(above, best[i])
    i, j = len(first), len(second)
    while i and j:
        equal = first[i - 1] == second[j - 1]
        if best[i, j] == best[i - 1, j - 1] + (1 if equal else -1):
            i, j = i - 1, j - 1
            if equal:
                yield i, j
        elif best[i, j] == best[i - 1, j] - 1:
            i -= 1
        elif best[i, j] == best[i, j - 1] - 1:
            j -= 1
        elif best[i, j] == best[:i, j].max() - _SKIP:
            i = int(best[:i, j].argmax())
        else:
            j = int(best[i, :j].argmax())


def _place_misheard(matches: list[Match | None], heard: int) -> None:
    """A few words between two that are placed take what was heard there, such as a number for its words."""
    placed = [(number, match) for number, match in enumerate(matches) if match]
    for (before, left), (after, right) in pairwise([(-1, Match(-1, -1)), *placed, (len(matches), Match(heard, heard))]):
        count, room = after - before - 1, right.first - left.last - 1
        if placed and 0 < count <= _MISHEARD_WORDS and 0 < room <= count + _MISHEARD_WORDS:
            for n in range(count):
                first = left.last + 1 + n * room // count
                matches[before + 1 + n] = Match(first, max(first, left.last + (n + 1) * room // count))
