"""The terms that some words sound like.

A bonus is about how far, in log probability, the model underrates a term for not knowing it. The weights were fitted
to Canary's verdicts on 3,000 right and wrong guesses, and then lowered: a wrong term is worse than a missed one.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from protocol.terms import Term
from workers.streaming.sounds import SoundIndex, are_alike, letters, sounds
from workers.terms.compounds import LINKS
from workers.terms.inflection import bases
from workers.terms.lexicon import FUNCTION_WORD, ORDINARY, zipf

MOST_WORDS = 5
_SHORTEST_PART = 4
_WORD_LIKENESS, _NAME_LIKENESS = 0.6, 0.45
_SHARED_WORD_BONUS, _UNLIKENESS_COST = 3, 7
_FULL_NAME_SHARE = 0.55  # Two words with capitals are seldom alike by chance, so their unlikeness counts less.
_WORD = re.compile(r"\w+")
_EDGES = re.compile(r"(\W*)(.*?)((?:['’]s)?\W*)", re.DOTALL)
_BREAK = re.compile(r"\w\w[.?!:;]\W* ")


class Mishearing(NamedTuple):
    term: str
    text: str  # The words with the term, its ending and their punctuation. Empty if they are the term already.
    unlikeness: float
    bonus: float


class Mishearings:
    def __init__(self, terms: Sequence[Term], language: str) -> None:
        self._language = language
        self.phrases = {term.text for term in terms if term.text.count(" ") < MOST_WORDS}
        self.phrases.update(word for term in terms if " " in term.text for word in _words_of(term, language))
        self._index = SoundIndex(sorted(self.phrases))

    def find(self, words: str) -> list[Mishearing]:
        before, heard, after = without_marks(words)
        if not heard or _BREAK.search(heard):
            return []
        found = []
        for head, part, tail in self._splits(heard):
            for term in self._index.near(part):
                form = inflected_like(part, term, self._language)
                if not head and not tail and is_same_word(part, form, self._language):
                    found.append(Mishearing(term, "", -1, 0))
                elif not self._is_listed(heard, form) and (rating := self._rate(part, term, form)):
                    texts = (before + cased_like(heard, text) + after for text in _compounds(head, form, tail))
                    found += [Mishearing(term, text, *rating) for text in texts if text != words]
        return found

    def _is_listed(self, heard: str, term: str) -> bool:
        """One of the lecture's words is no mishearing of another, though it may be a piece of a longer one."""
        own = (word for word in heard.split() if word in self.phrases and word not in term)
        return heard in self.phrases or any(len(term) <= len(word) + 1 for word in own)

    def _splits(self, heard: str) -> Iterator[tuple[str, str, str]]:
        """The whole, and what may be a term in a compound whose other part is a known word."""
        yield "", heard, ""
        language = self._language
        if language in LINKS and heard.isalnum() and not zipf(heard, language):
            for cut in range(3, len(heard) - 2):
                head, tail = heard[:cut], heard[cut:]
                if self._is_part(head) and not zipf(tail, language):
                    yield head, tail, ""
                if self._is_part(tail) and not zipf(head, language):
                    yield "", head, tail

    def _is_part(self, word: str) -> bool:
        """A short word must be common, or it would be found by chance."""
        return len(word) >= _SHORTEST_PART and zipf(word, self._language) > (0 if len(word) > 6 else ORDINARY)

    def _rate(self, heard: str, term: str, form: str) -> tuple[float, float] | None:
        """The unlikeness and the bonus, or None if a word of a phrase is too far off or was not heard at all."""
        if set(heard.casefold().split()) < set(form.casefold().split()):
            return None
        own, other = _differing(heard, form)
        is_full_name = all(" " in text and text.istitle() for text in (heard, form))
        least = _NAME_LIKENESS if is_full_name else _WORD_LIKENESS
        if len(own) == len(other) and not all(are_alike(a, b, least) for a, b in zip(own, other, strict=True)):
            return None
        unlikeness = _unlikeness(" ".join(own), " ".join(other)) * (_FULL_NAME_SHARE if is_full_name else 1)
        bonus = self._strangeness(" ".join(own), " ".join(_differing(heard, term)[1])) - _UNLIKENESS_COST * unlikeness
        return unlikeness, bonus + _SHARED_WORD_BONUS * (len(other) < len(form.split()))

    def _strangeness(self, heard: str, term: str) -> float:
        """It is highest for an acronym in place of something that is no word, and lowest among ordinary words."""
        was_known = is_known(heard, self._language)
        acronym = max((len(word) for word in _WORD.findall(term) if word[1:] != word[1:].lower()), default=0)
        is_rare = not is_known(term, self._language) or (acronym > 0 and (heard.isupper() or not was_known))
        rarity = 6 if was_known and heard.islower() and not acronym else 9
        length = 1 if heard.isupper() else min(1, len(term) / 5)  # A short term sounds like many words.
        return 6 + is_rare * rarity * length + (-5 if was_known else 2.5 * min(max(acronym - 2, 0), 4))


def without_marks(words: str) -> tuple[str, str, str]:
    """What stands before them, the words, and what stands after them."""
    match = _EDGES.fullmatch(words)
    assert match
    return match[1], match[2], match[3]


def is_known(text: str, language: str) -> bool:
    return all(zipf(word, language) for word in _WORD.findall(text))


def is_same_word(heard: str, term: str, language: str) -> bool:
    """Case, spacing and endings are the model's to choose, but for an acronym's capitals and a name's accents."""
    own, other = letters(heard), letters(term)
    if own == other:
        if zipf(heard, language) >= FUNCTION_WORD:
            return True
        return heard == term or (term[1:].islower() and heard.isascii() == term.isascii())
    return not {own, *bases(own, language)}.isdisjoint({other, *bases(other, language)})


def inflected_like(heard: str, term: str, language: str) -> str:
    """The term with the ending that was heard, if it has none of its own that sounds like that."""
    last = heard.casefold().split()[-1]
    endings = [last[len(base) :] for base in bases(last, language) if last.startswith(base)]
    forms = [term, *(with_ending(term, ending) for ending in endings if term[-1].islower() or ending == "s")]
    return min(forms, key=lambda form: (Indel.distance(sounds(form), sounds(heard)), len(form)))


def with_ending(term: str, ending: str) -> str:
    return term + (ending.removeprefix("e") if term.endswith("e") else ending)


def cased_like(heard: str, text: str) -> str:
    """Words that were heard right keep their case, and so does a sentence's first letter."""
    if " " in heard and letters(heard) != letters(text):
        own = {word.casefold(): word for word in heard.split()}
        text = " ".join(own.get(word.casefold(), word) if word.istitle() else word for word in text.split())
    return text[0].upper() + text[1:] if heard[0].isupper() and text.islower() else text


def alone(word: str, term: Term, language: str) -> str:
    """A word of a term without its marks, and without a capital that it owes to a title."""
    word = word.strip(",.:;()")
    return word.lower() if word.istitle() and not term.keep and language != "de" and zipf(word, language) else word


def _words_of(term: Term, language: str) -> Iterator[str]:
    """A surname is said without its given name, and a title's word without the title."""
    words = (alone(word, term, language) for word in term.text.split())
    return (word for word in words if len(word) >= _SHORTEST_PART and zipf(word, language) < FUNCTION_WORD)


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
