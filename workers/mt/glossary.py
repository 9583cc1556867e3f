"""A lecture's glossary, as one text stream needs it."""

from collections.abc import Iterator, Sequence

from protocol.terms import Term
from workers.terms.matching import Match, Matcher


class Glossary:
    """`language` is the one that the terms are in. After a pivot, the stream's `source` is another."""

    def __init__(self, terms: Sequence[Term] = (), language: str = "", source: str = "") -> None:
        self._terms, self._language, self._source = terms, language, source
        self._matchers: dict[str, Matcher] = {}

    def find(self, text: str, target: str) -> Iterator[tuple[Match, str]]:
        """Each term in the text that the glossary has a word for in `target`, and that word."""
        if target not in self._matchers:  # One for each, so that a longer term with no such word hides no shorter one.
            terms = [term for term in self._terms if self._wording(term, target)]
            self._matchers[target] = Matcher(terms, self._source, translated=self._source != self._language)
        return ((match, self._wording(match.term, target)) for match in self._matchers[target].find(text))

    def _wording(self, term: Term, target: str) -> str:
        return term.translations.get(target, term.text if term.keep or target == self._language else "")
