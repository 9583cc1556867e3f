"""Chooses the mark before a word, and the word's case, from the pause there and from a language model."""

import re
from collections import deque
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple, Protocol

import numpy as np

from workers.terms.lexicon import ORDINARY, zipf
from workers.text.forms import written_forms
from workers.text.rules import rules_for

LONG_PAUSE_SECONDS = 1.2
STOPS = (".", "?")
# The log odds that a pause of each length adds to a stop and to a comma.
_PAUSES, _STOP_ODDS, _COMMA_ODDS = (0.1, 0.25, 0.5, 0.9, 1.2), (-3, -0.5, 1.5, 3, 5), (-0.5, 0.5, 1, 1.5, 2)
# Those lengths are for a speaker whose gaps between words reach this in one case of five. Others hesitate more.
_FLUENT_SECONDS, _PAUSE_SHARE, _RECENT_GAPS = 0.2, 1 / 5, 150
# The more recent words are in no dictionary, the less the model knows, and the more its odds give way to the usual.
_UNKNOWN_SHARES, _TRUST, _RECENT_WORDS = (0.1, 0.3), (0.9, 0.25), 60
_USUAL_ODDS, _USUAL_NAME_ODDS = {".": 0.0, "?": -2.5, ",": -2.7, "": 0.0}, -3.0
_LENGTHS, _USUAL_STOP_ODDS = (3, 10, 20), (-4.5, -2.8, -2.2)  # After so many words, in transcripts of talks.
_PLAIN_STOP_SECONDS, _PLAIN_COMMA_SECONDS, _PLAIN_LEAST_WORDS = 0.6, 0.35, 3  # With no model.
_USUAL_WORDS, _ODDS_A_WORD = 35, 0.3  # Past this length, a sentence's end grows ever likelier.
_MOST_CONTEXT, _KEPT_CONTEXT = 400, 150  # In characters. It moves on in hops, since a move is read afresh.
_LONGEST_WORD, _LONGEST_ACRONYM, _FORMULA_WORDS = 30, 5, 6


class Scorer(Protocol):
    def likelihoods(self, text: str, continuations: Sequence[str]) -> list[float]: ...


class Choice(NamedTuple):
    mark: str  # After the word before.
    word: str


def written(choices: Sequence[Choice]) -> str:
    return "".join(f"{mark} {word}" for mark, word in choices)


def capitalised(word: str) -> str:
    return word[:1].upper() + word[1:] if word.islower() else word


class Chooser:
    def __init__(self, language: str) -> None:
        self._language, self._rules = language, rules_for(language).sentences
        self._earlier = ""  # The sentences before this one.
        self._skipped = 0  # How much of the text so far is too old to be context.
        self._gaps = deque([0.0] * (_RECENT_GAPS // 5), _RECENT_GAPS)
        self._said = deque[str](maxlen=_RECENT_WORDS)
        self.scorer: Scorer | None = None

    def remember(self, sentence: str, gaps: Sequence[float]) -> None:
        """A finished sentence, and the seconds after each of its words."""
        self._gaps.extend(gaps)
        self._said.extend(re.findall(r"[\w']+", sentence))
        self._earlier, self._skipped = f"{self._earlier} {sentence}"[self._skipped :], 0

    def opening(self, words: Sequence[str]) -> Choice:
        """A formula's first letter keeps its case."""
        is_variable = len(words[0]) == 1 and self._place_in_form([], words)[0]
        return Choice("", words[0] if is_variable else capitalised(words[0]))

    def closing(self, sentence: Sequence[Choice]) -> str:
        if not sentence[-1].word[-1].isalnum():
            return ""
        if not self.scorer:
            return STOPS[0]
        return STOPS[int(np.argmax(self.scorer.likelihoods(self._context(sentence), STOPS)))]

    def choose(self, sentence: Sequence[Choice], words: Sequence[str], pause: float | None) -> Choice:
        """For the first of the words. With no word times there is no pause to go by."""
        word, last = words[0], sentence[-1].word
        is_in_form, continues_form = self._place_in_form(sentence, words)
        if continues_form:
            return Choice("", word)
        cases = [word] if is_in_form else self._cases(word)
        if not last[-1].isalnum():
            return Choice("", cases[0])
        if pause is not None:
            pause *= _FLUENT_SECONDS / max(_FLUENT_SECONDS, sorted(self._gaps)[-round(_PAUSE_SHARE * len(self._gaps))])
        if self.scorer:
            return self._likeliest(self.scorer, sentence, words, cases, pause)
        if pause is None or last.lower() in self._rules.never_last or len(sentence) < _PLAIN_LEAST_WORDS:
            return Choice("", cases[0])
        if pause >= (_PLAIN_STOP_SECONDS if len(sentence) < _USUAL_WORDS else _PLAIN_COMMA_SECONDS):
            return Choice(STOPS[0], self.opening(words).word)
        return Choice("," if pause >= _PLAIN_COMMA_SECONDS else "", cases[0])

    def _likeliest(
        self,
        scorer: Scorer,
        sentence: Sequence[Choice],
        words: Sequence[str],
        cases: Sequence[str],
        pause: float | None,
    ) -> Choice:
        opening = self.opening(words).word
        options = [
            *(Choice(stop, opening) for stop in STOPS),
            *(Choice(mark, case) for mark in (",", "") for case in cases),
        ]
        likelihoods, trust = self._likelihoods(scorer, sentence, options, words[1:2]), self._trust(sentence, words)
        odds = trust * likelihoods + [self._prior(option, cases[0], len(sentence), pause, trust) for option in options]
        best = options[int(odds.argmax())]
        # A question shows in its first words, however badly the rest was heard.
        return options[int(likelihoods[: len(STOPS)].argmax())] if best.mark in STOPS else best

    def _likelihoods(
        self, scorer: Scorer, sentence: Sequence[Choice], options: Sequence[Choice], following: Sequence[str]
    ) -> np.ndarray:
        """Each option is judged with the word after it, in whichever case suits that."""
        endings = [f" {case[:_LONGEST_WORD]}" for word in following for case in self._cases(word)[:2]] or [""]
        texts = [f"{mark} {word[:_LONGEST_WORD]}{ending}" for (mark, word), ending in product(options, endings)]
        scores = np.reshape(scorer.likelihoods(self._context(sentence), texts), (len(options), -1))
        return np.asarray(np.logaddexp.reduce(scores, axis=1))

    def _trust(self, sentence: Sequence[Choice], words: Sequence[str]) -> float:
        recent = [*self._said, *(choice.word for choice in sentence[-_RECENT_WORDS:]), *words][-_RECENT_WORDS:]
        unknown = sum(not zipf(word, self._language) for word in recent) / max(len(recent), _RECENT_WORDS / 3)
        return float(np.interp(unknown, _UNKNOWN_SHARES, _TRUST))

    def _prior(self, option: Choice, usual_case: str, length: int, pause: float | None, trust: float) -> float:
        is_stop, odds = option.mark in STOPS, (1 - trust) * _USUAL_ODDS[option.mark]
        if is_stop:
            odds += (1 - trust) * float(np.interp(length, _LENGTHS, _USUAL_STOP_ODDS))
            odds += _ODDS_A_WORD * max(0, length - _USUAL_WORDS)
        elif option.word != usual_case:
            odds += trust * self._rules.capital_odds + (1 - trust) * _USUAL_NAME_ODDS
        if option.mark and pause is not None:
            odds += float(np.interp(pause, _PAUSES, _STOP_ODDS if is_stop else _COMMA_ODDS))
        return odds

    def _cases(self, word: str) -> list[str]:
        """The usual one first."""
        if word in self._rules.capitals:
            return [capitalised(word)]
        if not word.islower() or len(word) == 1:
            return [word]
        is_acronym = len(word) <= _LONGEST_ACRONYM and word.isalpha() and zipf(word, self._language) < ORDINARY
        return [word, capitalised(word), *([word.upper()] if is_acronym else [])]

    def _place_in_form(self, sentence: Sequence[Choice], words: Sequence[str]) -> tuple[bool, bool]:
        """Whether the first of the words is part of a number or a formula, and whether the word before it is too."""
        before = written(sentence[-_FORMULA_WORDS:])
        spans = written_forms(self._language).spans(f"{before} {' '.join(words)}")
        around = [span for span in spans if len(before) + 1 in span]
        return bool(around), any(span.start < len(before) for span in around)

    def _context(self, sentence: Sequence[Choice]) -> str:
        text = self._earlier + written(sentence)
        if not 0 < len(text) - self._skipped <= _MOST_CONTEXT:
            earliest = max(0, len(text) - _KEPT_CONTEXT)
            self._skipped = max(earliest, text.find(" ", earliest))
        return text[self._skipped :].lstrip()
