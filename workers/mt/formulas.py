"""Finds what a model cannot read: notation, which its tokenizer flattens (a² to a2), and characters that it lacks."""

from collections.abc import Callable, Iterator

import regex

from workers.terms.lexicon import UNSPACED_SCRIPTS

UNSPACED = UNSPACED_SCRIPTS + "。，、？！：；（）"
# A function's brackets may hold spaces. A hyphen beside a word ends the chunk, so that "β-Strahlung" is translated.
_CHUNK = regex.compile(
    rf"(?:(?<=[\w^√∛′])\((?:[^()]|\([^()]{{0,40}}\)){{0,40}}\)|(?<!\p{{L}}{{3}})-(?!\p{{L}}{{3}})|[^\s\-{UNSPACED}])+|\S"
)
_NOTATION = regex.compile(
    r"[\p{Sm}\p{No}\p{Block=Superscripts_And_Subscripts}\p{Block=Phonetic_Extensions}\p{Block=Letterlike_Symbols}"
    r"\p{Block=Phonetic_Extensions_Supplement}\p{Block=Mathematical_Alphanumeric_Symbols}ʰ-ʸˡ-ˣⱼ^′″µ]"
    r"|\w_\w|(?<!\p{L})\p{L}{1,3}\((?!(?:s|e|n|r|en|in)\))|(?<!\p{L})\p{L}\("
)
_GREEK = regex.compile(r"\p{Greek}")
_OPERATOR = regex.compile(r"[\p{Sm}·*]{1,2}")
_OPERAND = regex.compile(r"\W*(?:\p{L}{1,2}|\S*\d\S*|\p{L}/\p{L})\W*")
_OPENING, _CLOSING = "\"'„“‘«¿¡", "\"'”“’».,;:?!…"


def find_formulas(text: str, language: str, knows: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    """Where each starts and ends. `knows` tells whether the model has a character."""
    chunks = list(_CHUNK.finditer(text))
    words = [chunk[0] for chunk in chunks]
    marked = [
        bool(_NOTATION.search(word) or (language != "el" and _GREEK.search(word))) or not all(map(knows, word))
        for word in words
    ]
    for index, word in enumerate(words):
        if _OPERATOR.fullmatch(word):
            for near in range(max(0, index - 1), min(len(words), index + 2)):
                marked[near] |= near == index or bool(_OPERAND.fullmatch(words[near]))
    start = None
    for index, chunk in enumerate(chunks):
        if marked[index]:
            start = chunk.start() if start is None else start
            if marked[index + 1 : index + 2] != [True] or chunk[0][-1] in ".,;:?":
                yield _trimmed(text, start, chunk.end())
                start = None


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    """Without the sentence's own punctuation."""
    unclosed = text.count("(", start, end) - text.count(")", start, end)
    while end - start > 1 and (text[start] in _OPENING or (text[start] == "(" and unclosed > 0)):
        unclosed -= text[start] == "("
        start += 1
    while end - start > 1 and (text[end - 1] in _CLOSING or (text[end - 1] == ")" and unclosed < 0)):
        unclosed += text[end - 1] == ")"
        end -= 1
    return start, end
