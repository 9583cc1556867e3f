"""Other words that may stand for the model's own: a lecture's terms, and those that are on the screen already.

Each has a bonus, and is taken if with it the model finds it likelier than its own words.
"""

import math
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from protocol.languages import word_gap
from workers.recognition.model import MARKS, Decode, Recogniser, Word
from workers.recognition.pace import Pace
from workers.recognition.sentence import Sentence, plain
from workers.streaming.bias import Bias, Guess

_WORDS_BEFORE = 4  # Of the committed ones, which a term may begin with.
_MOST_VERDICTS = 256


class Reviser:
    def __init__(self, model: Recogniser, pace: Pace, language: str) -> None:
        self._model, self._margin, self._gap = model, pace.margin * model.overconfidence, word_gap(language)
        self.bias: Bias | None = None
        self._leads: dict[tuple[str, str, int], float] = {}

    def revise(self, decoded: Decode, words: Sequence[Word], sentence: Sentence) -> list[Word]:
        guesses = [*self._shown(words, sentence.draft), *self._terms(words, sentence)]
        gains = [(self._lead(decoded, words, guess) + guess.bonus, guess) for guess in guesses]
        taken: list[Guess] = []
        for gain, guess in sorted(gains, reverse=True):
            if gain > 0 and not any(one.start < guess.end and guess.start < one.end for one in taken):
                taken.append(guess)
        revised = list(words)
        for guess in sorted(taken, reverse=True):
            revised[guess.start : guess.end] = _in_place_of(words[guess.start : guess.end], guess.text)
        return revised

    def note(self, finished: Sentence) -> None:
        if self.bias:
            self.bias.note(finished.spell())

    def _terms(self, words: Sequence[Word], sentence: Sentence) -> Iterator[Guess]:
        if self.bias:
            heard = [*sentence.fixed[-_WORDS_BEFORE:], *words]
            first = len(heard) - len(words)
            for guess in self.bias.guesses([word.text for word in heard], first, [word.score for word in heard]):
                yield guess._replace(start=guess.start - first, end=guess.end - first)

    def _shown(self, words: Sequence[Word], shown: Sequence[Word]) -> Iterator[Guess]:
        """The more words a change would erase, the surer of it the model must be. Marks and the last word are free."""
        own = [word for word in words if shown and word.start + word.end < 2 * shown[-1].end]
        changes = SequenceMatcher(None, list(map(plain, shown)), list(map(plain, own)), autojunk=False).get_opcodes()
        for change, first, last, start, end in changes:
            if change in ("insert", "delete"):  # It needs a neighbour to stand in for.
                first, last, start, end = (first - 1, last, start - 1, end) if start else (first, last + 1, 0, end + 1)
            recovered = (end - start) - (last - first) > 1  # Speech that the model had skipped is never held back.
            if change != "equal" and not recovered and first + 1 < len(shown) >= last and end <= len(own):
                text = self._gap.join(word.text for word in shown[first:last]).rstrip(MARKS)
                marks = own[end - 1].text.removeprefix(own[end - 1].text.rstrip(MARKS))
                yield Guess(start, end, text + marks or own[end - 1].text, self._margin * (len(shown) - first - 1))

    def _lead(self, decoded: Decode, words: Sequence[Word], guess: Guess) -> float:
        """The guess's log probability less that of the model's own words, each with the word that follows."""
        stretch = words[guess.start : guess.end + 1]
        place = words[guess.start - 1].after if guess.start else decoded.place
        rows = decoded.rows
        if guess.end < len(words):
            rows = rows[: math.ceil(max(stretch[-1].end, stretch[-1].after.frame)) - decoded.first]
        own = self._gap.join(word.text for word in stretch)
        other = self._gap.join([guess.text, *(word.text for word in words[guess.end : guess.end + 1])])
        key = own, other, decoded.first + len(rows)
        if key not in self._leads:
            if len(self._leads) == _MOST_VERDICTS:
                self._leads.clear()
            first, second = self._model.likelihoods(decoded._replace(rows=rows, place=place), [own, other])
            self._leads[key] = second - first
        return self._leads[key]


def _in_place_of(words: Sequence[Word], text: str) -> list[Word]:
    """The new words share the time by their lengths. Decoding can go on only after the last of them."""
    parts, start, frames = text.split(), words[0].start, words[-1].end - words[0].start
    shares = [letters / sum(map(len, parts)) for letters in accumulate(map(len, parts), initial=0)]
    score = sum(word.score for word in words)
    return [
        Word(part, start + a * frames, start + b * frames, score, words[-1].after, joined=b < 1)
        for part, (a, b) in zip(parts, pairwise(shares), strict=True)
    ]
