"""A document's words, and what its own usage and the word lists say about each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

import regex

from workers.terms.inflection import bases
from workers.terms.lexicon import FUNCTION_WORD, UNSPACED_SCRIPTS, frequencies, looks_like_name, word_list, zipf
from workers.terms.lines import Line

_LETTERS = rf"[^\W_{UNSPACED_SCRIPTS}\U0001d400-\U0001d7ff]++"  # Without those of formulas.
# An initial, or a word such as "GPT-3", "O'Brien", "Node.js" or "C++".
_WORD = regex.compile(rf"\p{{Lu}}\.(?= \p{{Lu}})|{_LETTERS}(?:(?:-|(?<=\b[OD])'|\.(?=js\b)){_LETTERS})*+(?:\+\+|#)?")
_FORMULA = regex.compile(r"[=<>^_{}\\∀-⋿⇐-⇔←]")
_CITATION = regex.compile(
    r"\b\p{Lu}[\p{L}-]++(?: (?:and|und|&) \p{Lu}[\p{L}-]++)?(?: et al\b|,? \(?(?:19|20)\d\d[a-z]?[;)])"
)
_SENTENCE_START = regex.compile(r"[.!?:•▪►–—|¤\ufffd\"“„\t]|\s[-*]\s")
_DETERMINERS, _BEFORE_VERB = {"a", "an", "the", "our", "their", "its", "each", "these"}, {"to", "can", "we", "will"}
_ENGLISH_ENDING = regex.compile(r"(?:ing|ed|ly|est|ness|able)$")


class Word(NamedTuple):
    text: str
    follows: bool  # Only a space stands between it and the word before.
    is_free: bool  # Neither a heading nor a sentence's start dictates its case.
    in_formula: bool
    is_cited: bool
    in_brackets: bool


class Usage:
    """`language` is that of the document, which need not be the spoken one."""

    def __init__(self, lines: Sequence[Line], spoken: str) -> None:
        sample = [word.casefold() for line in lines[:500] for word in line.text.split()]
        self.spoken = spoken
        self.language = max((spoken, "en", "de"), key=lambda language: _fit(sample, language, spoken))
        self.is_general = cache(self._is_general)
        self.frequency = cache(self._frequency)
        self.lines = [(line, list(self._words(line.text))) for line in lines]
        self.counts = Counter(word.text for _, words in self.lines for word in words)
        self.free = Counter(word.text for _, words in self.lines for word in words if word.is_free)
        self.nouns: set[str] = set()
        self.verbs: Counter[str] = Counter()
        for _, words in self.lines if self.language == "en" else []:
            self._guess_word_classes(words)

    def _guess_word_classes(self, words: list[Word]) -> None:
        """In English, a noun ends what an article begins, and a verb follows "to" or "we"."""
        for index, word in enumerate(words):
            if word.text.lower() in _BEFORE_VERB and index + 1 < len(words):
                self.verbs[words[index + 1].text] += 1
            elif word.text.lower() in _DETERMINERS or word.text == "of":
                run = list(
                    takewhile(lambda one: one.follows and not self.is_general(one.text), words[index + 1 : index + 6])
                )
                self.nouns.update(form for last in run[-1:] for form in (last.text.lower(), last.text.lower() + "s"))

    def _is_general(self, word: str) -> bool:
        """Whether it is a word that any lecture has, and no term."""
        return word.lower() in word_list("general") or zipf(word, self.language) >= FUNCTION_WORD + 0.15

    def _frequency(self, word: str) -> float:
        """That of its commonest form, in the spoken or the document's language."""
        folded = word.casefold()
        forms = [folded, *bases(folded, self.language)]
        if (
            self.language == "en"
            and len(stem := _ENGLISH_ENDING.sub("", folded)) > 3
            and (word.islower() or self.counts[folded])
        ):
            forms += [stem, stem + "e", stem + "ed", stem + "ing"]
        known = max(zipf(form, language) for form in forms for language in {self.language, self.spoken})
        english = zipf(word, "en") - 0.7 * word.istitle()  # Any model has heard these in other languages too.
        return max(known, english, *(zipf(form, self.language, rare_too=True) for form in forms))

    def is_name_like(self, word: str) -> bool:
        return not (self.counts[word.lower()] or self.is_general(word)) and looks_like_name(word, self.language)

    def _words(self, line: str) -> Iterator[Word]:
        found = list(_WORD.finditer(line))
        content = [word[0] for word in found if not self.is_general(word[0]) and len(word[0]) > 3]
        is_heading = self.language != "de" and sum(word[0].isupper() for word in content) >= 0.75 * len(content)
        cited = {offset for citation in _CITATION.finditer(line) for offset in range(*citation.span())}
        end = 0
        for word in found:
            start, gap = word.start(), line[end : word.start()]
            is_free = bool(end) and (gap == " " or not _SENTENCE_START.search(gap))
            follows, end = bool(end) and gap == " ", word.end()
            yield Word(
                word[0],
                follows,
                word[0].islower() or (is_free and not is_heading),
                gap.endswith("\\") or (len(word[0]) <= 4 and bool(_FORMULA.search(line, max(0, start - 8), end + 8))),
                start in cited,
                gap.endswith("(") and line.startswith(")", end),
            )


def _fit(sample: list[str], language: str, spoken: str) -> float:
    known = frequencies(language)
    if language == spoken and not known:
        return len(sample) / 8
    return sum(known.get(word, 0) >= FUNCTION_WORD + 0.5 for word in sample) * (1 if language == spoken else 0.6) + (
        language == spoken
    )
