"""Writes a lecture's terms as the lecturer spells them, and leaves ordinary words alone."""

import re
from collections.abc import Sequence

from protocol.terms import Term
from workers.terms.lexicon import FUNCTION_WORD, ORDINARY, zipf
from workers.terms.matching import Match, Matcher
from workers.text.rewriting import Edit, Edits


class Spelling:
    def __init__(self, terms: Sequence[Term], language: str, *, translated: bool) -> None:
        wanted = [term for term in terms if term.keep and language not in term.translations] if translated else terms
        self._matcher, self._language = Matcher(wanted, language, translated=translated), language

    def edits(self, text: str, start: int, settled: int | None) -> Edits:
        edits = []
        for match in self._matcher.find(text[start:]):
            first, last = start + match.start, start + match.end
            if (written := self._written(text[first:last], match)) != text[first:last]:
                edits.append(Edit(first, last, written))
        unfinished = None if settled is None else self._matcher.unfinished(text[start:settled])
        return Edits(edits, len(text) if unfinished is None else start + unfinished)

    def _written(self, found: str, match: Match) -> str:
        spelling = match.spelling
        if match.kind == "case":
            is_term = self._is_miscased(found, match)
        else:
            is_term = match.kind == "misheard" or (match.kind == "spacing" and self._is_misspaced(found, match))
        if not is_term:
            return found
        # The capital may be the sentence's.
        return spelling[0].upper() + spelling[1:] if spelling.islower() and found[0].isupper() else spelling

    def _is_miscased(self, found: str, match: Match) -> bool:
        """Slides and glossaries capitalise ordinary words too, so that alone makes no name of them."""
        words = re.findall(r"\w+", found)
        frequency = min(zipf(word, self._language) for word in words or [found])
        has_own_case = any(word[1:] != word[1:].lower() for word in re.findall(r"\w+", match.spelling))
        if has_own_case or match.term.keep:
            return frequency < ORDINARY or (len(words) > 1 and frequency < FUNCTION_WORD)
        return not frequency

    def _is_misspaced(self, found: str, match: Match) -> bool:
        """Not "set up" for "setup", "notable" for "no table", nor the variable "x i" for "Xi"."""
        words, parts = re.findall(r"\w+", found), re.findall(r"\w+", match.spelling)
        frequencies = [zipf(word, self._language) for word in words or [found]]
        if len(words) < len(parts):
            return len(words) > 1 or frequencies[0] < ORDINARY
        if len(words) == len(parts):
            return True
        if all(len(word) == 1 for word in words):
            return match.spelling.isupper()
        is_phrase = min(frequencies) >= ORDINARY and max(frequencies) >= FUNCTION_WORD
        return not is_phrase or (found.isupper() and match.spelling.isupper())
