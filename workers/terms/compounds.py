"""Closed compounds, as German writes them, split into known parts with their linking letters."""

from collections.abc import Container, Iterator
from typing import NamedTuple

from workers.terms.inflection import bases
from workers.terms.lexicon import FUNCTION_WORD, ORDINARY, frequencies, word_list

LINKS = {
    "de": ("s", "es", "n", "en", "e", "er", "ens"),
    "nl": ("s", "en", "e"),
    "da": ("s", "e"),
    "no": ("s", "e"),
    "sv": ("s",),
}
SHORTEST_PART, LONGEST_WORD = 3, 80
_SURE_LENGTH = 6
_VOWELS = frozenset("aeiouyäöüåæø")
# Word lists have these from hyphenated and misspelled text, or as words with another meaning.
_AFFIXES = word_list("affixes")


class Part(NamedTuple):
    start: int
    end: int  # After its linking letters or its ending.
    base: str  # Case-folded, without them.
    frequency: float


def split(word: str, language: str = "de") -> list[str]:
    """ "Wirtschaftsdelegationsmitglieder" gives Wirtschafts, Delegations and Mitglieder. A simple word stays whole."""
    # The fewest parts win, and of those the commonest. The whole word counts as a part only if it is commoner.
    best: dict[int, list[Part]] = {0: []}
    for part in parts(word, language):
        way = [*best[part.start], part]
        if len(way) > 1 or part.end < len(word):
            best[part.end] = min(best.get(part.end, way), way, key=_cost)
    way = best.get(len(word), [])
    if not way or frequencies(language).get(word.casefold(), 0) >= min(part.frequency for part in way) + 0.5:
        return [word]
    pieces = [word[part.start : part.end] for part in way]
    return [piece.capitalize() for piece in pieces] if word.istitle() else pieces


def _cost(way: list[Part]) -> tuple[int, float]:
    return len(way), -sum(part.frequency for part in way)


def parts(word: str, language: str, terms: Container[str] = ()) -> list[Part]:
    """Every part of every way to make up the word, from left to right. Case-folded `terms` count as known."""
    if language not in LINKS or len(word) > LONGEST_WORD:
        return []
    found: list[Part] = []
    cuts = {0}
    for start in range(len(word)):
        if start in cuts:
            found += (new := list(_beginning_at(start, word, language, terms)))
            cuts.update(part.end for part in new)
    whole: list[Part] = []
    cuts = {len(word)}
    for part in reversed(found):
        if part.end in cuts:
            cuts.add(part.start)
            whole.append(part)
    return whole[::-1] or list(_beside_unknown(word, language, terms))


def _beside_unknown(word: str, language: str, terms: Container[str]) -> Iterator[Part]:
    """A long term at either end of a rare word is no accident, as in "Körperautomorphismus"."""
    if word.casefold() in frequencies(language):
        return
    for cut in range(_SURE_LENGTH, len(word) - _SURE_LENGTH + 1):
        first, last = word[:cut].casefold(), word[cut:].casefold()
        if first in terms and not last.startswith(("lich", "isch", "ier", "isier", "keit", "heit", "schaft")):
            yield Part(0, cut, first, ORDINARY)
        for base in (last, *bases(last, language)):
            if len(base) >= _SURE_LENGTH and base in terms:
                yield Part(cut, len(word), base, ORDINARY)


def _beginning_at(start: int, word: str, language: str, terms: Container[str]) -> Iterator[Part]:
    known, length = frequencies(language), len(word)

    def frequency(base: str) -> float:
        if base in terms:
            return ORDINARY
        value = known.get(base, 0)
        is_chance = len(base) == SHORTEST_PART and not ORDINARY <= value < FUNCTION_WORD
        return 0 if is_chance or base in _AFFIXES or _VOWELS.isdisjoint(base) else value

    for end in range(start + SHORTEST_PART, length - SHORTEST_PART + 1):
        if value := frequency(base := word[start:end].casefold()):
            yield Part(start, end, base, value)
            for link in LINKS[language]:
                if word.startswith(link, end):
                    yield Part(start, end + len(link), base, value)
        elif not start and end > SHORTEST_PART and (value := frequency(base + "e")):
            yield Part(start, end, base + "e", value)  # "Grenzwert" drops the e of "Grenze".
    if length - start >= SHORTEST_PART and (last := word[start:].casefold()) not in _AFFIXES:
        for base in (last, *bases(last, language)):
            if value := frequency(base):
                yield Part(start, length, base, value)
