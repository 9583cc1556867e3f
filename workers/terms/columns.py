"""What each column of a glossary holds, from its heading or else from its cells."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import cache
from statistics import fmean

import langcodes
import regex

from protocol.languages import own_name, parse_language
from workers.terms.lexicon import zipf

# Any other role is a language's code.
TERM, MISHEARD, KEEP, TRANSLATION, IGNORED = "<term>", "<misheard>", "<keep>", "<translation>", "<ignored>"
KEEP_WORDS = {
    "keep",
    "[keep]",
    "(keep)",
    "<keep>",
    "beibehalten",
    "unverändert",
    "nicht übersetzen",
    "do not translate",
}

_HEADINGS = {
    TERM: "term|terms|word|words|phrase|name|entry|expression|source term|source text|original|begriff|begriffe"
    "|fachbegriff|fachbegriffe|terminus|wort|ausdruck|stichwort|benennung|terme|término|termine|termo",
    MISHEARD: "misheard|misheard as|misheard forms|mishearing|mishearings|heard as|sounds like|variants|alias|aliases"
    "|how it may be misheard|verhört|verhört als|verhörer|klingt wie|falsch gehört|falsch erkannt|varianten",
    KEEP: "keep|keep as is|do not translate|untranslated|behalten|beibehalten|unverändert|nicht übersetzen",
    TRANSLATION: "translation|translations|target|target term|übersetzung",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split("|")}
_BESIDE_LANGUAGE = regex.compile(r"\b(?:translation|übersetzung|term|begriff|target|in|into|to|auf|ins)\b")
COMMON_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt", "ro", "pl", "tr", "ru", "uk")


def role_of_heading(cell: str, spoken: str) -> str:
    words = " ".join(regex.sub(r"[_:*?#()\[\]]", " ", cell.casefold()).split())
    outside = " ".join(regex.sub(r"\(.*\)|[_:*?#]", " ", cell.casefold()).split())
    if words in _ROLES:
        return _ROLES[words]
    for name in (cell, _BESIDE_LANGUAGE.sub("", words).strip(), outside):
        if language := _language(name, spoken):
            return language
    return _ROLES.get(outside, TERM if words == "source" else IGNORED)


def nearest_heading(cell: str) -> str | None:
    """What a heading that means nothing was probably meant to be."""
    names = [name for code in COMMON_LANGUAGES for name in _names(code, "en")]
    return next(iter(get_close_matches(cell.casefold(), [*names, "misheard", "translation"], cutoff=0.85)), None)


def role_of_cells(pairs: Sequence[tuple[str, str]], spoken: str) -> str | None:
    """From terms and their cells in one column. None unless the cells leave little doubt."""
    pairs = [(term, cell) for term, cell in pairs if cell and cell.casefold() not in KEEP_WORDS][:200]
    if not pairs:
        return KEEP
    likeness = fmean(_likeness(term, cell) for term, cell in pairs)
    language, votes = Counter(_language_of(cell, spoken) for _, cell in pairs).most_common(1)[0]
    if language not in (None, spoken) and votes * 2 >= len(pairs):
        return language if likeness < 0.8 else None
    return MISHEARD if likeness >= 0.6 else None


def _likeness(term: str, cell: str) -> float:
    first, second = (regex.sub(r"\W", "", regex.split("[,;|]", text)[0].casefold()) for text in (term, cell))
    return SequenceMatcher(None, first, second).ratio()


def _language_of(cell: str, spoken: str) -> str | None:
    words = regex.findall(r"\p{L}+", cell) or [""]
    ranked = sorted((min(zipf(word, code) for word in words), code) for code in {*COMMON_LANGUAGES, spoken})
    return ranked[-1][1] if ranked[-1][0] > ranked[-2][0] + 0.2 else None


def _language(name: str, spoken: str) -> str | None:
    """Stricter than `parse_language`, which takes "Notes" or "def" for some small language."""
    if not 2 <= len(name) <= 40:
        return None
    code = parse_language(name)
    if not (len(code) == 2 or code in ("yue", "fil")) or not langcodes.tag_is_valid(code):
        return None
    is_tag = regex.fullmatch(r"(?i)[a-z]{2,3}(?:[-_][a-z0-9]{2,4}){0,2}", name) and name.casefold() not in ("nr", "abk")
    return code if is_tag or name.casefold() in _names(code, spoken) else None


@cache
def _names(code: str, spoken: str) -> set[str]:
    language = langcodes.get(code)
    return {name.casefold() for name in (own_name(code), *map(language.display_name, ("en", "de", spoken)))}
