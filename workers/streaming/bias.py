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
from workers.mt.glossary import Glossary
from workers.streaming.sounds import SoundIndex, are_alike, letters, sounds
from workers.terms.compounds import LINKS
from workers.terms.inflection import bases
from workers.terms.lexicon import FUNCTION_WORD, ORDINARY, zipf
from workers.terms.matching import Matcher

MOST_WORDS = 5
_SHORTEST_PART = 4
_USUAL_DOUBT, _UNSURE, _HOPELESS = 0.3, -0.7, -4.5
_SHARED_WORD_BONUS, _SAID_BONUS = 3, 6
_SHORT_LIST, _LONG_LIST = 100, 2000
_WORD = re.compile(r"\w+")
_EDGES = re.compile(r"(\W*)(.*?)((?:['’]s)?\W*)", re.DOTALL)
_BREAK = re.compile(r"\w\w[.?!:;]\W* ")


class Guess(NamedTuple):
    """`text` may stand for the words from `start` to `end`."""

    start: int
    end: int
    text: str
    bonus: float


class _Spelling(NamedTuple):
    term: str
    text: str  # The words with the term, its ending and their punctuation. Empty if they are the term already.
    unlikeness: float
    bonus: float


class Bias:
    """The terms of one lecture, in its spoken language. It is false if there are none."""

    def __init__(self, terms: Sequence[Term], language: str) -> None:
        self._language, self._gap = language, word_gap(language)
        self.glossary = Glossary(terms, language, language)
        self._matcher = Matcher(terms, language)
        phrases = [term.text for term in terms if term.text.count(" ") < MOST_WORDS]
        # A surname is said without its given name, and a phrase's word without the phrase.
        words = [word.strip(",.:;()") for term in terms if " " in term.text for word in term.text.split()]
        phrases += [word for word in words if len(word) >= _SHORTEST_PART and zipf(word, language) < FUNCTION_WORD]
        self._phrases = set(phrases)
        self._index, self._count = SoundIndex(sorted(self._phrases)), len(terms)
        self._list_bonus = math.log(_LONG_LIST / max(len(terms), _SHORT_LIST))  # Among many, each is less likely.
        self._said: set[str] = set()
        self._spellings = lru_cache(maxsize=1024)(self._find_spellings)

    def __bool__(self) -> bool:
        return self._count > 0

    def note(self, text: str) -> None:
        """Take a finished sentence. A term that has been said is likely to be said again."""
        self._said.update(match.spelling for match in self._matcher.find(text))
        self._said.update(self._phrases.intersection(_WORD.findall(text)))

    def guesses(self, words: Sequence[str], first: int = 0, scores: Sequence[float] | None = None) -> list[Guess]:
        """The likeliest first. They may overlap, and leave the words before `first` as they are.

        `scores` are the words' log probabilities. With them, far fewer guesses are made at words that are sure.
        """
        near = [
            (start, end, spelling)
            for end in range(first + 1, len(words) + 1)
            for start in range(max(0, end - MOST_WORDS), end)
            for spelling in self._spellings(self._gap.join(words[start:end]))
        ]
        guesses: list[Guess] = []
        for start, end, spelling in near:
            doubt = math.log(min(2, 0.02 + (_USUAL_DOUBT if scores is None else -sum(scores[start:end]))))
            bonus = spelling.bonus + 1.5 * doubt + (_SAID_BONUS if spelling.term in self._said else self._list_bonus)
            guess = self._narrow(Guess(start, end, spelling.text, bonus), words)
            # The model hardly ever takes a guess below this line, and asking it costs a pass.
            if not guess.text or guess.start < first or bonus / 4 + doubt - 4 * spelling.unlikeness < _HOPELESS:
                continue
            # Other words fit the term better, unless these add only one that the model is unsure of.
            is_unsure = scores is not None and scores[start] < _UNSURE
            if any(
                one.unlikeness < spelling.unlikeness and not (is_unsure and one.text and (a, b) == (start + 1, end))
                for a, b, one in near
                if one.term == spelling.term and a < end and start < b
            ):
                continue
            span = set(range(start, end))
            if all(
                span > taken and letters(term) != letters(spelling.term)
                for term, taken in self._terms_in(words)
                if span & taken
            ):
                guesses.append(guess)
        best = {guess[:3]: guess for guess in sorted(guesses, key=lambda guess: guess.bonus)}
        return sorted(best.values(), key=lambda guess: -guess.bonus)

    def _terms_in(self, words: Sequence[str]) -> list[tuple[str, set[int]]]:
        """The terms that the model has found by itself, each with the numbers of its words."""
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

    def _find_spellings(self, span: str) -> list[_Spelling]:
        before, heard, after = _EDGES.fullmatch(span).groups()  # type: ignore[union-attr]
        if not self or not heard or _BREAK.search(heard):
            return []
        found = []
        for head, part, tail in self._splits(heard):
            for term in self._index.near(part):
                form = self._inflect(term, part)
                if not head and not tail and self._is_same_word(part, form):
                    found.append(_Spelling(term, "", -1, 0))
                    continue
                own, other = _differing(part, form)
                if len(own) == len(other) and not all(map(are_alike, own, other)):
                    continue
                unlikeness = _unlikeness(" ".join(own), " ".join(other))
                bonus = self._bonus(" ".join(own), " ".join(_differing(part, term)[1])) - 7 * unlikeness
                bonus += _SHARED_WORD_BONUS * (len(other) < len(form.split()))
                texts = (before + _cased_like(heard, text) + after for text in _compounds(head, form, tail))
                found += [_Spelling(term, text, unlikeness, bonus) for text in texts if text != span]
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
        last = heard.casefold().split()[-1]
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
        """About how much the model underrates the term, for not knowing it. The weights were fitted to Canary."""
        is_known = self._is_known(heard)
        acronym = max((len(word) for word in _WORD.findall(term) if word[1:] != word[1:].lower()), default=0)
        is_rare = not self._is_known(term) or (acronym > 0 and (heard.isupper() or not is_known))
        return 6 + 9 * is_rare + (-5 if is_known else 2 * min(acronym, 6))

    def _is_known(self, text: str) -> bool:
        return all(zipf(word, self._language) for word in _WORD.findall(text))


def _differing(heard: str, term: str) -> tuple[list[str], list[str]]:
    """The words of each, less those that both begin or end with. These say little about how the rest sounded."""
    own, other = heard.split(), term.split()
    for side in (0, -1):
        while len(own) > 1 and len(other) > 1 and own[side].casefold() == other[side].casefold():
            del own[side], other[side]
    return own, other


def _unlikeness(heard: str, term: str) -> float:
    by_sound = Indel.distance(sounds(heard), sounds(term)) / max(1, len(sounds(term)))
    return by_sound + 2 * Indel.normalized_distance(letters(heard), letters(term))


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
