"""Which sentences of a translation belong to which of the transcript, by their meaning and their length."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from protocol.audio import Samples

# How many sentences each side may give to a pair, and what that costs.
_SHAPES = {(1, 1): 0.0, (1, 2): 0.0, (2, 1): 0.0, (1, 3): 0.02, (3, 1): 0.02, (2, 2): 0.05}
_UNRELATED = 0.3  # A pair with a lower score is worse than none.
_LENGTH_WEIGHT = 0.03
_SURE, _SURE_LEAD = 0.5, 0.02


class Pair(NamedTuple):
    source: range
    target: range
    sure: bool = True


class _Side:
    """For each count of sentences, the vector and the length of those that begin at each place."""

    def __init__(self, sentences: Sequence[str], vectors: Samples) -> None:
        lengths = np.array([len(sentence) for sentence in sentences], np.float32)
        weighted = vectors * lengths[:, None]  # Their sum is close to the joined sentences' vector, at no cost.
        self.size, self.vectors, self.lengths = len(sentences), dict[int, Samples](), dict[int, Samples]()
        for count in {count for shape in _SHAPES for count in shape}:
            spans = [slice(n, max(0, self.size - count + 1) + n) for n in range(count)]
            total = np.sum([weighted[span] for span in spans], axis=0)
            self.vectors[count] = total / np.linalg.norm(total, axis=1, keepdims=True)
            self.lengths[count] = np.sum([lengths[span] for span in spans], axis=0)

    def length(self, span: range) -> float:
        return float(self.lengths[len(span)][span.start])


@dataclass(frozen=True)
class _Texts:
    source: _Side
    target: _Side
    ratio: float | None = None  # Of a translation's length to its source's.

    def scores(self, source: range, count: int, starts: slice = slice(None)) -> Samples:
        """Of these source sentences with `count` of the target's, from each start."""
        alike: Samples = self.target.vectors[count][starts] @ self.source.vectors[len(source)][source.start]
        if self.ratio:  # Gale and Church: the variance of the difference grows with the length.
            own, other = self.source.length(source), self.target.lengths[count][starts] / self.ratio
            alike -= _LENGTH_WEIGHT * (other - own) ** 2 / (2 * (other + own))
        alike -= _SHAPES[len(source), count]
        return alike

    def score(self, pair: Pair) -> float:
        return float(self.scores(pair.source, len(pair.target), slice(pair.target.start, pair.target.start + 1))[0])


def pair_sentences(
    source: Sequence[str], target: Sequence[str], source_vectors: Samples, target_vectors: Samples
) -> list[Pair]:
    """The pairs with the best total, in order. A sentence may be in none."""
    texts = _Texts(_Side(source, source_vectors), _Side(target, target_vectors))
    if not (rough := _best_pairs(texts)):
        return []
    # A passage that one side lacks would falsify the ratio of the whole texts.
    ratio = np.median([texts.target.length(one.target) / texts.source.length(one.source) for one in rough])
    texts = replace(texts, ratio=float(ratio))
    pairs = _best_pairs(texts)
    free_source = set(range(len(source))).difference(*(pair.source for pair in pairs))
    free = free_source, set(range(len(target))).difference(*(pair.target for pair in pairs))
    return [
        pair._replace(
            sure=texts.score(pair) >= max([_SURE, *(texts.score(one) + _SURE_LEAD for one in _rivals(pair, *free))])
        )
        for pair in pairs
    ]


def _rivals(pair: Pair, free_source: set[int], free_target: set[int]) -> Iterator[Pair]:
    """The pair with a sentence fewer, or with a neighbour that is in no pair."""

    def changed(span: range, free: set[int]) -> list[range]:
        longer = [range(span.start - 1, span.stop)] * (span.start - 1 in free)
        return [span[1:], span[:-1], *longer, *[range(span.start, span.stop + 1)] * (span.stop in free)]

    rivals = [Pair(span, pair.target) for span in changed(pair.source, free_source)]
    rivals += [Pair(pair.source, span) for span in changed(pair.target, free_target)]
    return (one for one in rivals if (len(one.source), len(one.target)) in _SHAPES)


def _best_pairs(texts: _Texts) -> list[Pair]:
    shapes, i, j = list(_SHAPES), texts.source.size, texts.target.size
    best, chosen = np.zeros((i + 1, j + 1), np.float32), np.zeros((i + 1, j + 1), np.int8)
    for row in range(1, i + 1):
        options = np.full((len(shapes) + 1, j + 1), -math.inf, np.float32)
        options[-1] = best[row - 1]
        for n, (own, other) in enumerate(shapes):
            if own <= row and other <= j:
                options[n, other:] = best[row - own, :-other] + texts.scores(range(row - own, row), other) - _UNRELATED
        best[row], chosen[row] = np.maximum.accumulate(options.max(0)), options.argmax(0)
    pairs = []
    while i and j:
        if best[i, j] == best[i, j - 1]:
            j -= 1
        elif chosen[i, j] == len(shapes):
            i -= 1
        else:
            own, other = shapes[chosen[i, j]]
            pairs.append(Pair(range(i - own, i), range(j - other, j)))
            i, j = i - own, j - other
    return pairs[::-1]
