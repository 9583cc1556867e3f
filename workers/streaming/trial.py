"""Other words in place of some of a text's own, and what the model makes of them. Each takes one pass."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from protocol.languages import word_gap
from workers.streaming.model import TEXT_TOKENS, Predict
from workers.streaming.text import Text, Token
from workers.streaming.work import Work
from workers.streaming.writing import Window

_FOLLOWING_WORDS, _MOST_FOLLOWING_TOKENS = 2, 8


class Change(NamedTuple):
    """New tokens for those from `start` to `end`."""

    start: int
    end: int
    tokens: Sequence[Token]
    following: Sequence[Token]  # The text's next ones, as the model sees them after the change.
    gain: float  # In log probability, with the following ones. It is mostly negative.
    fit: float  # The following tokens' part of that.


class Trials:
    def __init__(self, text: Text, window: Window, fixed: int, slot: int, cached: int, refused: set[Hashable]) -> None:
        """The text's first `fixed` tokens must stay. The slot holds the first `cached` of the prompt and text.

        `refused` lasts from step to step, for noting what need not be tried again.
        """
        self.text, self.fixed, self.whole, self.refused = text, fixed, window.whole, refused
        self._window, self._slot = window, slot
        self._held = [*text.prompt, *(token.id for token in text.tokens)][:cached]

    def weigh(self, start: int, end: int, words: str) -> Work[Change | None]:
        """None if the model has no tokens for the words, or the text no room."""
        text, window, vocabulary = self.text, self._window, self.text.vocabulary
        new, following = vocabulary.encode(word_gap(text.language) + words), _following(text, end)
        if window.whole and text.ended and end + len(following) == len(text.tokens):
            following.append(Token(vocabulary.end, window.frames, 0))
        before = [*text.prompt, *(token.id for token in text.tokens[:start])]
        too_long = len(text.prompt) + len(text.tokens) - (end - start) + len(new) >= TEXT_TOKENS - 1
        if too_long or not new or vocabulary.end in new or not vocabulary.banned.isdisjoint(new):
            return None
        ids = [*new, *(token.id for token in following)]
        same = next((n for n, (a, b) in enumerate(zip(self._held, before, strict=False)) if a != b), len(self._held))
        self._held = [*before, *ids][:TEXT_TOKENS]
        wanted = len(self._held) - len(before) + 1
        (found,) = yield [
            Predict(self._slot, window.slot, window.frames, self._held, min(same, len(before) - 1), wanted)
        ]
        tokens = [
            Token(token, one.frame, one.given_score, one.best_score - one.given_score)
            for token, one in zip(ids, found, strict=False)
        ]
        fit = _score(tokens[len(new) :]) - _score(following)
        gain = _score(tokens[: len(new)]) - _score(text.tokens[start:end]) + fit
        return Change(start, end, tokens[: len(new)], tokens[len(new) :], gain, fit)

    def make(self, change: Change, credit: float = math.inf) -> None:
        """The new tokens stay until the model thinks worse of them by `credit`. What follows stays as it is."""
        text = self.text
        new = [token._replace(credit=token.credit + credit, is_term=True) for token in change.tokens]
        rest = list(text.tokens[change.end :])
        for at, (own, now) in enumerate(zip(rest, change.following, strict=False)):
            rest[at] = own._replace(score=now.score, credit=own.credit + max(0, own.score - now.score))
        tokens = [*text.tokens[: change.start], *new, *rest]
        self.text = replace(text, tokens=tokens, committed=len(tokens) if self._window.whole else text.committed)


Revision = Callable[[Trials], Work[None]]


def circumstances(text: Text, start: int, end: int) -> Hashable:
    """What a verdict on some tokens depends on, but for the audio."""
    return start, *(token.id for token in [*text.tokens[start:end], *_following(text, end)])


def _following(text: Text, end: int) -> list[Token]:
    tokens = [*text.tokens, *text.ahead][: end + _MOST_FOLLOWING_TOKENS]
    starts = [at for at in range(end, len(tokens)) if text.begins_word(tokens, at)]
    return tokens[end : starts[_FOLLOWING_WORDS] if len(starts) > _FOLLOWING_WORDS else None]


def _score(tokens: Sequence[Token]) -> float:
    return sum(token.score for token in tokens)
