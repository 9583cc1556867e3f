"""From a talk's paired sentences and the words heard in it to segments, through MuST-C's filters."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from lab.corpus.edges import Heard, speech_span
from lab.corpus.matching import Match, match_words
from lab.corpus.pairing import Pair
from lab.corpus.readers import LONGEST_SECONDS, audio_seconds
from protocol.languages import word_gap
from workers.streaming.sounds import letters

_MOST_UNALIGNED = 0.15


class Cut(NamedTuple):
    offset: float
    duration: float
    transcript: str
    translation: str


class Drop(NamedTuple):
    reason: str
    transcript: str = ""
    translation: str = ""


class Aligned(BaseModel):
    """One talk in one pair of languages."""

    made_from: str = ""  # A hash of the inputs.
    refusal: str = ""  # Why the whole talk was dropped.
    unaligned: float | None = None  # The share of its words.
    cuts: list[Cut] = []
    drops: list[Drop] = []
    train_only: bool = False


class Spoken:
    """A transcript whose words have their places in the audio."""

    def __init__(self, sentences: Sequence[str], audio: Path, heard: Sequence[Heard]) -> None:
        self._sentences, self._audio, self._seconds = sentences, audio, audio_seconds(audio)
        self._heard = [word for word in heard if letters(word.text)]
        words = [list(filter(None, map(letters, sentence.split()))) for sentence in sentences]
        matches = iter(match_words([word for one in words for word in one], [letters(one.text) for one in self._heard]))
        self._matches = [[next(matches) for _ in one] for one in words]
        self.unaligned = sum(one.count(None) for one in self._matches) / max(1, sum(map(len, words)))

    @property
    def refusal(self) -> str:
        return f"{self.unaligned:.0%} of its words could not be aligned" * (self.unaligned >= _MOST_UNALIGNED)

    def cut(self, translation: Sequence[str], language: str, pairs: Sequence[Pair]) -> Aligned:
        found, gap = Aligned(unaligned=self.unaligned), word_gap(language)
        for pair in _with_the_unpaired(pairs, len(self._sentences), len(translation)):
            texts = " ".join(self._sentences[n] for n in pair.source), gap.join(translation[n] for n in pair.target)
            span = self._span(pair, [match for n in pair.source for match in self._matches[n]])
            if not isinstance(span, str):
                found.cuts.append(Cut(round(span[0], 3), round(span[1] - span[0], 3), *texts))
            elif any(texts):
                found.drops.append(Drop(span, *texts))
        if not found.cuts:
            found.refusal = "all of its sentences were dropped"
        return found

    def _span(self, pair: Pair, matches: Sequence[Match | None]) -> tuple[float, float] | str:
        """Or the reason to drop the pair."""
        placed = [match for match in matches if match]
        if not pair.source or not pair.target:
            return "no translation matches it" if pair.source else "no spoken sentence matches it"
        if not pair.sure:
            return "the two languages may not say the same"
        if not placed:
            return "none of its words could be aligned"
        if 2 * len(placed) < len(matches):
            return "most of its words could not be aligned"
        if placed[-1].last - placed[0].first > 1.5 * len(matches) + 5:
            return "its audio has much speech that the transcript lacks"
        start, end = speech_span(self._audio, self._heard, placed[0].first, placed[-1].last)
        if end - start > LONGEST_SECONDS:
            return f"it is longer than {LONGEST_SECONDS} s"
        return start, min(end, self._seconds)


def _with_the_unpaired(pairs: Sequence[Pair], sources: int, targets: int) -> Iterator[Pair]:
    source = target = 0
    for pair in [*pairs, Pair(range(sources, sources), range(targets, targets))]:
        yield from (Pair(range(n, n + 1), range(0)) for n in range(source, pair.source.start))
        yield from (Pair(range(0), range(n, n + 1)) for n in range(target, pair.target.start))
        yield pair
        source, target = pair.source.stop, pair.target.stop
