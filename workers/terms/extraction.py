"""Picks from a document what a general model is unlikely to know: rare words, acronyms, names and phrases."""

import math
import unicodedata
from collections.abc import Sequence
from itertools import combinations

import regex

from protocol.terms import Term
from workers.terms import phrases
from workers.terms.candidates import WORTH, Candidate, Candidates
from workers.terms.lexicon import ORDINARY, zipf
from workers.terms.lines import is_paper, mended, prose
from workers.terms.pages import Page
from workers.terms.single_words import is_sound
from workers.terms.usage import Usage

MOST_PICKED = 500

_LONGEST_TERM = 150
_LOOK_ALIKES = str.maketrans("05l18|", "osiibi")


def pick_terms(pages: Sequence[Page], language: str) -> list[Term]:
    """The most useful first."""
    title = " ".join(mended([next((page.title for page in pages if page.title), "")], language)[0].split())
    usage, paper = Usage(prose(pages, language), language), is_paper(pages)
    terms: dict[str, Term] = {}
    # A short English title, such as "Machine Learning", is mostly said without its capitals.
    if (
        (2 if usage.language == "de" else 4) <= len(title.split()) <= 16
        and len(title) <= _LONGEST_TERM
        and title.isprintable()
    ):
        terms[title.casefold()] = Term(text=title, origin="material")
    for one in _Picker(usage, paper, title).best(Candidates(usage, paper, title).by_key):
        if len(one.text) <= _LONGEST_TERM and len(terms) < MOST_PICKED:
            keep = one.kind in ("person", "acronym")
            terms.setdefault(one.text.casefold(), Term(text=one.text, keep=keep, origin="material"))
    return list(terms.values())


class _Picker:
    def __init__(self, usage: Usage, paper: bool, title: str) -> None:
        self._usage, self._paper, self._title = usage, paper, title.casefold()
        self._likeliest = {_look(word): word for word in sorted(usage.counts, key=self._likelihood)}

    def best(self, candidates: dict[str, Candidate]) -> list[Candidate]:
        chosen = {key: one for key, one in candidates.items() if self._is_term(one)}
        # A phrase that hardly stands outside a longer one is a fragment of it.
        within: dict[str, float] = {}
        for key, one in chosen.items():
            words = key.split()
            for part in {" ".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2)} - {key}:
                within[part] = max(within.get(part, 0), one.count)
        whole = (
            one
            for key, one in chosen.items()
            if one.kind not in ("phrase", "name") or within.get(key, 0) < 0.8 * one.count
        )
        return sorted(whole, key=self._score, reverse=True)

    def _is_term(self, candidate: Candidate) -> bool:
        text, count, usage = candidate.text, candidate.count, self._usage
        if candidate.scanned and any(self._is_misread(word) for word in text.split()):
            return False
        if candidate.is_certain:
            return True
        is_enough = count >= 2 or (count >= 1 and (candidate.is_opening or not self._paper))
        match candidate.kind:
            case "acronym":
                is_slight = sum(map(str.isalnum, text)) <= 2 or (
                    candidate.scanned and len(text) <= 3 and text.isalpha()
                )
                return text.endswith(("+", "#")) or (count >= 2 if is_slight else is_enough)
            case "word":
                is_known = count >= 2 or is_sound(text.split("-")[0], usage, scanned=candidate.scanned)
                return is_enough and is_known
            case "phrase":
                words = regex.split("[ -]", text)
                rarest = min(map(usage.frequency, words))
                if rarest < 3 and not self._paper and " " in text:
                    return count >= 2 or all(usage.frequency(word) >= 2 for word in words)
                if len(usage.nouns) > 150 and " " in text and not phrases.is_noun_phrase(text, usage):
                    return False
                least = 2 + self._paper + (rarest >= ORDINARY) * (1 + self._paper)
                is_coined = " " not in text and rarest < ORDINARY  # Such as "multi-faceted".
                is_topical = text.casefold() in self._title or words[0].casefold() in self._title.split()
                return count >= (2 if is_coined or is_topical else least)
        return is_enough

    def _is_misread(self, word: str) -> bool:
        """Whether the document has a word that looks the same and is more likely right."""
        return self._likeliest.get(_look(word), word).casefold() != word.casefold()

    def _likelihood(self, word: str) -> tuple[bool, bool, int]:
        return not word.isascii(), bool(regex.search(r"\p{L}\d+$", word)), self._usage.counts[word]

    def _score(self, candidate: Candidate) -> float:
        text = candidate.text
        rarity = max(0.5, 5 - min(zipf(word, self._usage.spoken) or 2 for word in regex.split("[ -]", text) if word))
        is_prominent = candidate.is_opening or text.casefold() in self._title
        return WORTH[candidate.kind] * math.sqrt(rarity) * math.log1p(candidate.count + 5 * is_prominent)


def _look(word: str) -> str:
    return regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word.casefold())).translate(_LOOK_ALIKES)
