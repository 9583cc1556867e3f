"""The words of a phrase that its other words call for. With an accent, a name may sound little like itself."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from protocol.terms import Term
from workers.streaming.mishearing import alone, cased_like, inflected_like, is_known, is_same_word, without_marks
from workers.streaming.sounds import are_alike, letters, sounds
from workers.terms.lexicon import FUNCTION_WORD, zipf

REACH = 3  # The words on either side that count.
_MOST_PHRASES = 8  # For one word. The list's first are its best.
_LIKENESS, _LIKENESS_IF_SURE = 0.45, 0.85
_NEIGHBOUR_BONUS, _MOST_NEIGHBOURS, _RARE_BONUS, _STAND_IN_BONUS = 3, 2, 4, 3


class Neighbours:
    def __init__(self, terms: Sequence[Term], language: str) -> None:
        self._language = language
        self._places: dict[str, list[tuple[Term, int]]] = defaultdict(list)
        for term in terms:
            for at, word in enumerate(term.text.split() if " " in term.text else ()):
                if len(places := self._places[word.strip(",.:;()").casefold()]) < _MOST_PHRASES:
                    places.append((term, at))

    def find(self, before: Sequence[str], word: str, after: Sequence[str], is_sure: bool) -> list[tuple[str, float]]:
        """What may stand for a word between these others, and its bonus."""
        language, (opening, heard, closing) = self._language, without_marks(word)
        left, right = ([without_marks(one)[1].casefold() for one in side] for side in (before[::-1], after))
        found: dict[str, float] = {}
        for term, at in self._beside(left[:1], right[:1]) if heard else ():
            words = [one.strip(",.:;()").casefold() for one in term.text.split()]
            shared = [*_shared(left, words[:at][::-1]), *_shared(right, words[at + 1 :])]
            telling = sum(zipf(one, language) < FUNCTION_WORD for one in shared)
            wanted = alone(term.text.split()[at], term, language)
            if not telling or not letters(wanted) or zipf(wanted, language) >= FUNCTION_WORD + 0.3:
                continue
            form = cased_like(heard, inflected_like(heard, wanted, language))
            if is_same_word(heard, form, language) or not _may_be(heard, form, is_sure):
                continue
            is_stand_in = not is_known(heard, language) or (term.keep and heard.istitle())  # Any name may be one.
            bonus = _NEIGHBOUR_BONUS * min(telling, _MOST_NEIGHBOURS) + _STAND_IN_BONUS * is_stand_in
            bonus += _RARE_BONUS * (term.keep or not is_known(wanted, language))
            found[opening + form + closing] = max(bonus, found.get(opening + form + closing, 0))
        return list(found.items())

    def _beside(self, left: Sequence[str], right: Sequence[str]) -> Iterator[tuple[Term, int]]:
        """The places in phrases that follow the one word or come before the other."""
        for side, step in ((left, 1), (right, -1)):
            for term, at in (place for word in side for place in self._places.get(word, ())):
                if 0 <= at + step < len(term.text.split()):
                    yield term, at + step


def _shared(heard: Sequence[str], words: Sequence[str]) -> list[str]:
    return [word for word, _ in takewhile(lambda pair: pair[0] == pair[1], zip(heard, words, strict=False))]


def _may_be(heard: str, word: str, is_sure: bool) -> bool:
    if is_sure:
        return are_alike(heard, word, _LIKENESS_IF_SURE)
    return are_alike(heard, word, _LIKENESS) or sounds(heard)[:1] == sounds(word)[:1]
