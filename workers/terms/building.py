"""A glossary's rows, from terms and what the dumps say about them."""

from collections.abc import Iterable, Sequence

import regex

from protocol.terms import Term
from workers.terms.dumps import Finding


def glossary_rows(terms: Sequence[Term], targets: Sequence[str], findings: Iterable[Finding]) -> list[list[str]]:
    """The term's own form beats its base form, the lecture's subject beats other senses, and then the first wins.

    What a person wrote is never replaced.
    """
    best: dict[str, dict[str, Finding]] = {}
    for finding in findings:
        if 0 < len(finding.translation) <= 200 and finding.translation.isprintable():
            found = best.setdefault(finding.term, {})
            found[finding.language] = max(found.get(finding.language, finding), finding, key=_rank)
    languages = list(dict.fromkeys([*targets, *(language for term in terms for language in term.translations)]))
    rows: dict[str, list[str]] = {}
    for term in terms:
        found = {
            language: finding
            for language, finding in best.get(term.text, {}).items()
            # A name is only ever written anew in another script.
            if language not in term.translations and not (term.keep and regex.search(r"\p{Latin}", finding.translation))
        }
        text = term.text
        if found and term.origin == "material" and not any(map(_is_own_form, found.values())):
            text = text[0] + next(iter(found.values())).headword[1:]
        translations = {language: finding.translation for language, finding in found.items()} | term.translations
        cells = [translations.get(language, "") for language in languages]
        sources = ", ".join(dict.fromkeys(finding.source for finding in found.values()))
        rows.setdefault(text.casefold(), [text, " | ".join(term.misheard), "yes" * term.keep, *cells, sources])
    return [["term", "misheard", "keep", *languages, "found in"], *rows.values()]


def _is_own_form(finding: Finding) -> bool:
    return finding.headword.casefold() == finding.term.casefold()


def _rank(finding: Finding) -> tuple[bool, bool]:
    return _is_own_form(finding), finding.fits_subject
