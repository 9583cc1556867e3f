"""What to look for in the dumps."""

from collections.abc import Iterable, Sequence

import regex

from protocol.languages import parse_language
from protocol.terms import Term
from workers.terms.inflection import bases
from workers.terms.lexicon import ORDINARY, zipf


class Wanted:
    def __init__(
        self, terms: Sequence[Term], source: str, targets: Iterable[str], subjects: Iterable[str] = ()
    ) -> None:
        self.source, self._targets = source, set(targets)
        # By case-folded headword. A deck may have a term only in the plural.
        self.terms = {base: term for term in terms if not term.keep for base in bases(term.text.casefold(), source)}
        self.terms |= {term.text.casefold(): term for term in terms}
        self._stated = {word[:7] for subject in subjects for word in _words(subject)}
        self._telling = {word for term in terms for word in _words(term.text) if zipf(word, source) < ORDINARY}

    def term(self, headword: str) -> Term | None:
        """A name or an acronym must be spelled exactly so: "BLEU" is no cheese."""
        term = self.terms.get(headword.casefold())
        return None if term and term.keep and term.text != headword else term

    def target(self, code: str) -> str | None:
        language = parse_language(code) if code in ("nb", "cmn") else code
        return language if language in self._targets else None

    def fits_subject(self, sense: str, term: Term) -> bool:
        """Whether the description of a sense, such as "Graphentheorie", names the lecture's subject or a rare term."""
        words = set(_words(sense)) - set(_words(term.text))
        return bool(words & self._telling or {word[:7] for word in words} & self._stated)


def _words(text: str) -> list[str]:
    return regex.findall(r"\p{L}{4,}", text.casefold())
