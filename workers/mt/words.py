"""A translation as words, each with the tokens that the model wrote for it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex

from workers.mt.formulas import UNSPACED
from workers.mt.pieces import WORD_START

# In a script without spaces, each token counts as a word. A mark stays with the letter before it.
_BEGINS_WORD = regex.compile(rf"{WORD_START}|(?=\p{{L}})[{UNSPACED}]")
_ENDS_WORD = regex.compile(rf"(?r)[{UNSPACED}]$")


class Word(NamedTuple):
    text: str  # With the space before it, if it has one.
    tokens: list[str]


def spell(words: Iterable[Word]) -> str:
    return "".join(word.text for word in words)


def tokens_of(words: Iterable[Word]) -> list[str]:
    return [token for word in words for token in word.tokens]


def group(tokens: Sequence[str], special: frozenset[str]) -> list[Word]:
    groups: list[list[str]] = []
    for token in tokens:
        follows_unspaced = groups and token[:1].isalnum() and _ENDS_WORD.search(groups[-1][-1])
        if not groups or (groups[-1] != [WORD_START] and (_BEGINS_WORD.match(token) or follows_unspaced)):
            groups.append([])
        groups[-1].append(token)
    texts = ("".join(token for token in tokens if token not in special) for tokens in groups)
    return [Word(text.replace(WORD_START, " ").rstrip(), tokens) for text, tokens in zip(texts, groups, strict=True)]


def alike(words: Sequence[object], others: Sequence[object]) -> int:
    """How many words the two begin with alike."""
    pairs = list(zip(words, others, strict=False))
    return next((index for index, (one, other) in enumerate(pairs) if one != other), len(pairs))
