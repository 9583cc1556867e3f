"""Which of a lecture's terms a model's words may be a mishearing of. The model then has the last word on each.

A guess is taken if its log probability with its bonus beats that of the model's own words, each with what follows.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel

from protocol.languages import word_gap
from protocol.terms import Term
from workers.streaming.sounds import SoundIndex, letters, sounds
from workers.terms.compounds import LINKS
from workers.terms.inflection import bases
from workers.terms.lexicon import ORDINARY, zipf
from workers.terms.matching import Matcher

_MOST_WORDS = 5
_SHORTEST_PART = 4
_LEAST_BONUS = 1.0
_EDGES = re.compile(r"(\W*)(.*?)((?:['’]s)?\W*)", re.DOTALL)
_BREAK = re.compile(r"\w\w[.?!:;]\W* ")


class Guess(NamedTuple):
    """`text` may stand for the words from `start` to `end`."""

    start: int
    end: int
    text: str
    bonus: float


class Bias:
    """The terms of one lecture, in its spoken language. It is false if there are none."""

    def __init__(self, terms: Sequence[Term], language: str) -> None:
        self._language, self._gap = language, word_gap(language)
        self.matcher = Matcher(terms, language)
        phrases = [term.text for term in terms if term.text.count(" ") < _MOST_WORDS]
        # A surname is said without its given name, and a title's rare word without the title.
        words = [word.strip(",.:;()") for term in terms if " " in term.text for word in term.text.split()]
        phrases += [word for word in words if len(word) >= _SHORTEST_PART and zipf(word, language) < ORDINARY]
        self._index, self._count = SoundIndex(list(dict.fromkeys(phrases))), len(terms)
        self._spellings = lru_cache(maxsize=1024)(self._find_spellings)

    def __bool__(self) -> bool:
        return self._count > 0

    def guesses(self, words: Sequence[str], first: int = 0) -> list[Guess]:
        """The likeliest first. They may overlap, and leave the words before `first` as they are."""
        found = [
            (spelling, Guess(start, end, text, bonus))
            for end in range(first + 1, len(words) + 1)
            for start in range(max(0, end - _MOST_WORDS), end)
            for spelling, text, bonus in (self._spellings(self._gap.join(words[start:end])) if self else ())
        ]
        if not found:
            return []
        right = self._terms_in(words)
        chosen: list[tuple[str, Guess]] = []
        for spelling, guess in sorted(found, key=lambda one: -one[1].bonus):
            span = set(range(guess.start, guess.end))
            if any(span & taken and (not span > taken or letters(term) == letters(spelling)) for term, taken in right):
                continue
            rivals = (one for other, one in chosen if other == spelling and one[:2] != guess[:2])
            if not any(one.start < guess.end and guess.start < one.end for one in rivals):
                chosen.append((spelling, guess))
        narrowed = (self._narrow(guess, words) for _, guess in chosen)
        best = {guess[:3]: guess for guess in reversed(list(narrowed)) if guess.start >= first}
        return sorted(best.values(), key=lambda guess: -guess.bonus)

    def _terms_in(self, words: Sequence[str]) -> list[tuple[str, set[int]]]:
        """The terms that the model has found by itself, each with the numbers of its words."""
        starts = list(accumulate((len(word) + len(self._gap) for word in words), initial=0))
        return [
            (one.spelling, {n for n, word in enumerate(words) if one.start - len(word) < starts[n] < one.end})
            for one in self.matcher.find(self._gap.join(words))
            if one.kind != "compound"
        ]

    def _narrow(self, guess: Guess, words: Sequence[str]) -> Guess:
        """Without the first words, where they stay."""
        start, text = guess.start, guess.text
        while start + 1 < guess.end and text.startswith(kept := words[start] + self._gap) and text != kept:
            start, text = start + 1, text.removeprefix(kept)
        return guess._replace(start=start, text=text)

    def _find_spellings(self, span: str) -> list[tuple[str, str, float]]:
        """Each term that some words sound like, how they would then be written, and the bonus."""
        before, heard, after = _EDGES.fullmatch(span).groups()  # type: ignore[union-attr]
        if not heard or _BREAK.search(heard):
            return []
        found = []
        for head, part, tail in self._splits(heard):
            for term in self._index.near(part):
                form = self._inflect(term, part)
                if self._is_same_word(part, form) and not (head or tail):
                    continue
                if (bonus := self._bonus(part, form)) >= _LEAST_BONUS:
                    texts = [text for text in _compounds(head, form, tail) if text != heard]
                    found += [(term, before + _cased_like(heard, text) + after, bonus) for text in texts]
        return found

    def _splits(self, heard: str) -> Iterator[tuple[str, str, str]]:
        """The whole, and what may be a term in a compound whose other part is a known word."""
        yield "", heard, ""
        language = self._language
        if language in LINKS and heard.isalnum() and not zipf(heard, language):
            for cut in range(3, len(heard) - 2):
                head, tail = heard[:cut], heard[cut:]
                if len(head) >= _SHORTEST_PART and zipf(head, language) >= ORDINARY and not zipf(tail, language):
                    yield head, tail, ""
                if len(tail) >= _SHORTEST_PART and zipf(tail, language) >= ORDINARY and not zipf(head, language):
                    yield "", head, tail

    def _inflect(self, term: str, heard: str) -> str:
        """The term with the ending that was heard, if it has none of its own that sounds like that."""
        last = heard.casefold()
        endings = [last[len(base) :] for base in bases(last, self._language) if last.startswith(base)]
        forms = [term, *(term + ending for ending in endings if term[-1].islower() or ending == "s")]
        return min(forms, key=lambda form: (Indel.distance(sounds(form), sounds(heard)), len(form)))

    def _is_same_word(self, heard: str, term: str) -> bool:
        """Case, spacing and endings are the model's to choose, but for an acronym's capitals."""
        own, other = letters(heard), letters(term)
        if own == other:
            return heard == term or (term[1:].islower() and heard.isascii() == term.isascii())
        return not {own, *bases(own, self._language)}.isdisjoint({other, *bases(other, self._language)})

    def _bonus(self, heard: str, term: str) -> float:
        return 0.6 * len(sounds(term)) - 1.5 * Indel.distance(sounds(heard), sounds(term)) - math.log(self._count) / 2


def _compounds(head: str, term: str, tail: str) -> list[str]:
    if not head and not tail:
        return [term]
    if term.isalpha() and term[1:].islower():
        return [head + (term.lower() if head else term) + tail]
    if head:
        return [f"{head}-{term}", f"{head.lower()} {term}"]
    return [f"{term}-{tail.capitalize()}", f"{term} {tail}"]


def _cased_like(heard: str, text: str) -> str:
    return text[0].upper() + text[1:] if heard[0].isupper() and text.islower() else text
