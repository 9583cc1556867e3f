"""The endings that a term may take in a translation: "stetig" to "stetige"."""

from collections.abc import Sequence

import regex

_ENDINGS = {"de": "e en er es em", "en": "s es", "es": "s es", "fr": "s e es", "nl": "e en s", "pt": "s es"}
_GERMAN_PLURALS = {
    r"(?:ung|heit|keit|schaft|ion|tät|enz|anz|ik|tor|aph)$": "en",
    r"(?<!in)e$": "n",
    r"(?:..em|kat|fix)$": "e",
}


def plural(term: str, language: str) -> str:
    """For a single noun whose form tells its plural. Anything else stays as it is."""
    if language == "de" and term.istitle() and term.isalpha():
        return term + next((ending for noun, ending in _GERMAN_PLURALS.items() if regex.search(noun, term)), "")
    return term


def forms(word: str, terms: Sequence[str], language: str, *, is_first: bool) -> list[str]:
    """What a word that holds one of the terms might be instead. Empty for any other word."""
    # A model chooses badly among the endings of a German noun that it does not know.
    terms = [last for term in terms if (last := term.split()[-1]).islower() or language != "de"]
    if not terms or language not in _ENDINGS:
        return []
    endings = _ENDINGS[language].split()
    if found := regex.search(r"(?<!\w)\L<terms>(?=\W*$)", word, terms=terms):
        return [word[: found.end()] + ending + word[found.end() :] for ending in ["", *endings]]
    # The model takes an adjective that it does not know for part of a noun: "Stetig-Funktion".
    if language == "de" and (
        glued := regex.fullmatch(r"(?i)(\W*)(\L<terms>)(?![hk]eit|ste|ere)-?(\p{L})(\p{L}{3}.*)", word, terms=terms)
    ):
        adjective = glued[2].capitalize() if is_first else glued[2].lower()
        return [f"{glued[1]}{adjective}{ending} {glued[3].upper()}{glued[4]}" for ending in endings]
    return []
