"""A translation as words, each with the tokens that the model wrote for it."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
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


def as_words(text: str) -> list[Word]:
    """Text that no model wrote."""
    return [Word(word, []) for word in regex.findall(rf" ?(?:[{UNSPACED}]|[^ {UNSPACED}]+)", f" {text}")]


def said_again(words: Sequence[Word], shown: Sequence[Word]) -> int:
    """How many words of another translation stand for those that are shown, though in other words or order."""
    new, old = ([regex.sub(r"\W", "", word.text).casefold() for word in some] for some in (words, shown))
    blocks = SequenceMatcher(None, old, new[: len(old) * 3 // 2 + 1], autojunk=False).get_matching_blocks()[:-1]
    end = blocks[-1].b + len(old) - blocks[-1].a if blocks else len(old)
    if sorted(new[: len(old)]) == sorted(old):
        end = len(old)
    return min(end, len(words))


def alike(words: Sequence[object], others: Sequence[object]) -> int:
    """How many words the two begin with alike."""
    pairs = list(zip(words, others, strict=False))
    return next((index for index, (one, other) in enumerate(pairs) if one != other), len(pairs))
