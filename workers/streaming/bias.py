"""Which of a lecture's terms a model's words may be a mishearing of. The model then has the last word on each.

A guess is taken if its log probability with its bonus beats that of the model's own words, each with what follows.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from protocol.languages import word_gap
from protocol.terms import Term
from workers.mt.glossary import Glossary
from workers.streaming.mishearing import MOST_WORDS, Mishearings, is_known
from workers.streaming.neighbours import REACH, Neighbours
from workers.streaming.sounds import letters
from workers.terms.matching import Matcher

# A doubt is a log probability's negative.
_USUAL_DOUBT, _LEAST_DOUBT, _MOST_DOUBT, _SURE = 0.3, 0.02, 2, 0.4
_DOUBT_WORTH, _SAID_BONUS, _SHORT_LIST_BONUS, _USUAL_LIST = 1.5, 6, 3, 800
_MOST_BY_EAR = 2500  # Of each origin. More would hold up other lectures, and sound like too many words.


class Guess(NamedTuple):
    """`text` may stand for the words from `start` to `end`."""

    start: int
    end: int
    text: str
    bonus: float


class Bias:
    """The terms of one lecture, in its spoken language. It is false if there are none."""

    def __init__(self, terms: Sequence[Term], language: str, said: Iterable[str] = ()) -> None:
        """`said` is from the lecture's previous list."""
        self.glossary, self._matcher = Glossary(terms, language, language), Matcher(terms, language)
        lecturers, picked = ([term for term in terms if term.origin == origin] for origin in ("lecturer", "material"))
        terms = [*lecturers[:_MOST_BY_EAR], *picked[:_MOST_BY_EAR]]
        mishearings = Mishearings(terms, language)
        self._mishearings, self._phrases = lru_cache(maxsize=1024)(mishearings.find), mishearings.phrases
        self._neighbours = lru_cache(maxsize=256)(Neighbours(terms, language).find)
        self._language = language
        self._gap, self._count, self.said = word_gap(language), len(terms), set(said)
        # Among many terms, each is less likely.
        self._list_bonus = min(_SHORT_LIST_BONUS, 1.5 * math.log(_USUAL_LIST / max(len(terms), 1)))

    def __bool__(self) -> bool:
        return self._count > 0

    def note(self, text: str) -> None:
        """Take a finished sentence. A term that has been said is likely to be said again."""
        self.said.update(match.spelling for match in self._matcher.find(text))
        words = self._phrases.intersection(re.findall(r"\w+", text))
        self.said.update(word for word in words if not is_known(word, self._language))

    def guesses(self, words: Sequence[str], first: int = 0, scores: Sequence[float] | None = None) -> list[Guess]:
        """The likeliest first. They may overlap, and leave the words before `first` as they are.

        `scores` are the words' log probabilities. With them, far fewer guesses are made at words that are sure.
        """
        if not self:
            return []
        doubts = [-score for score in scores] if scores is not None else [_USUAL_DOUBT] * len(words)
        found = [*self._by_sound(words, first, doubts), *self._by_neighbours(words, first, doubts)]
        right = self._terms_in(words) if found else []
        best: dict[tuple[int, int, str], Guess] = {}
        for term, guess in sorted(found, key=lambda one: -one[1].bonus):
            span = set(range(guess.start, guess.end))
            # A term that the model has found by itself gives way only to a longer one.
            if all(span > taken and letters(own) != letters(term) for own, taken in right if span & taken):
                narrowed = self._narrow(guess, words)
                best.setdefault(narrowed[:3], narrowed)
        return [guess for guess in best.values() if guess.start >= first]

    def _by_sound(self, words: Sequence[str], first: int, doubts: Sequence[float]) -> Iterator[tuple[str, Guess]]:
        near = [
            (start, end, mishearing)
            for end in range(first + 1, len(words) + 1)
            for start in range(max(0, end - MOST_WORDS), end)
            for mishearing in self._mishearings(self._gap.join(words[start:end]))
        ]
        for start, end, (term, text, unlikeness, bonus) in near:
            doubt = _log(sum(doubts[start:end]))
            bonus += _DOUBT_WORTH * doubt + (_SAID_BONUS if term in self.said else self._list_bonus)
            # The model hardly ever takes a guess beyond these lines, and asking it costs a pass.
            if text and bonus / 4 + doubt - 4 * unlikeness > -4.5 and bonus > 4 * unlikeness - 1:
                rivals = (one for a, b, one in near if one.term == term and a < end and start < b)
                if not any(one.unlikeness < unlikeness for one in rivals):
                    yield term, Guess(start, end, text, bonus)

    def _by_neighbours(self, words: Sequence[str], first: int, doubts: Sequence[float]) -> Iterator[tuple[str, Guess]]:
        for at in range(first, len(words)):
            before, after = tuple(words[max(0, at - REACH) : at]), tuple(words[at + 1 : at + 1 + REACH])
            for text, bonus in self._neighbours(before, words[at], after, doubts[at] < _SURE):
                if (bonus := bonus + _DOUBT_WORTH * _log(doubts[at]) + self._list_bonus / 2) > 1:
                    yield text, Guess(at, at + 1, text, bonus)

    def _terms_in(self, words: Sequence[str]) -> list[tuple[str, set[int]]]:
        """Each with the numbers of its words."""
        starts = list(accumulate((len(word) + len(self._gap) for word in words), initial=0))
        return [
            (one.spelling, {n for n, word in enumerate(words) if one.start - len(word) < starts[n] < one.end})
            for one in self._matcher.find(self._gap.join(words))
            if one.kind != "compound"
        ]

    def _narrow(self, guess: Guess, words: Sequence[str]) -> Guess:
        """Without the first words, where they stay."""
        start, text = guess.start, guess.text
        while start + 1 < guess.end and text.startswith(kept := words[start] + self._gap) and text != kept:
            start, text = start + 1, text.removeprefix(kept)
        return guess._replace(start=start, text=text)


def _log(doubt: float) -> float:
    return math.log(min(_MOST_DOUBT, _LEAST_DOUBT + max(doubt, 0)))
