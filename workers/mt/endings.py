"""Gives a term that was put into a translation the ending that its place asks for: "stetig" to "stetige"."""

from collections.abc import Sequence

import regex

from workers.mt.model import Reading, Score, Task
from workers.mt.pieces import Encode
from workers.mt.words import Word, spell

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


def inflect(
    words: list[Word], first: int, terms: Sequence[str], language: str, reading: Reading, encode: Encode
) -> Task[list[Word]]:
    """The model chooses among the forms, having read the sentence as it was said. Words before `first` stay."""
    # The model chooses badly among the endings of a German noun that it does not know.
    bare = [word for term in terms if (word := term.split()[-1]).islower() or language != "de"]
    if not bare or language not in _ENDINGS:
        return words
    last_words = regex.compile(r"(?<!\w)\L<words>(?=\W*$)", words=bare)
    for index in range(first, len(words)):
        if found := last_words.search(text := words[index].text):
            endings = ["", *_ENDINGS[language].split()]
            forms = [text[: found.end()] + ending + text[found.end() :] for ending in endings]
            before, after = spell(words[:index]), spell(words[index + 1 : index + 3])
            scores = yield Score(reading, [encode((before + form + after).strip()) for form in forms])
            best = max(zip(map(sum, scores), forms, strict=True))[1]
            words = [*words[:index], Word(best, words[index].tokens), *words[index + 1 :]]
    return words
