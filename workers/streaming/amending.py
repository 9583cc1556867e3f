"""Puts a lecture's terms into a transcript, where the model finds them nearly as likely as its own words."""

from bisect import bisect_left
from itertools import pairwise

from workers.streaming.bias import Bias
from workers.streaming.mishearing import MOST_WORDS
from workers.streaming.trial import Change, Trials, circumstances
from workers.streaming.work import Work

_CLEARLY_WRONG = -4.0  # Further words would not change such a verdict.
_WORST_FIT = -5.0  # Below this, the term has swallowed a word or left half of one.
_EAGER_BONUS = 6.0  # A weaker guess waits for two more words: the last may be half heard, or invented.
_MOST_RIVALS = 3


def amend(bias: Bias, trials: Trials) -> Work[None]:
    """Committed words stay. Of the guesses at the same words, the best is taken."""
    text = trials.text
    revisable = bisect_left(text.word_starts, trials.fixed)
    skipped = max(0, revisable - MOST_WORDS)
    bounds = text.word_bounds[skipped:]
    words = [text.spell(start, end) for start, end in pairwise(bounds)]
    scores = [
        sum(token.score for token in text.tokens[start:end] if not text.vocabulary.is_mark(token.id))
        for start, end in pairwise(bounds)
    ]
    passed: list[tuple[float, Change]] = []
    tried: list[range] = []
    for guess in bias.guesses(words, revisable - skipped, scores):
        start, end = bounds[guess.start], bounds[guess.end]
        if guess.end + 1 >= len(words) and not trials.whole and guess.bonus < _EAGER_BONUS:
            continue
        for_good, for_now = (start, *words[guess.start : guess.end], guess.text), circumstances(text, start, end)
        if {for_good, (for_now, guess.text)} & trials.refused or any(one.is_term for one in text.tokens[start:end]):
            continue
        if sum(start < other.stop and other.start < end for other in tried) >= _MOST_RIVALS:
            continue
        tried.append(range(start, end))
        change = yield from trials.weigh(start, end, guess.text)
        if change and change.gain + guess.bonus > 0 and change.fit > _WORST_FIT:
            passed.append((change.gain + guess.bonus, change))
        else:
            is_close = change and change.gain + guess.bonus > _CLEARLY_WRONG
            trials.refused.add((for_now, guess.text) if is_close else for_good)
    taken: list[tuple[float, Change]] = []
    for lead, change in sorted(passed, key=lambda one: -one[0]):
        if all(change.end <= other.start or other.end <= change.start for _, other in taken):
            taken.append((lead, change))
    for lead, change in sorted(taken, key=lambda one: -one[1].start):
        trials.make(change, lead)
