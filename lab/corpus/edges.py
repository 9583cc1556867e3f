"""Where speech really begins and ends. A recogniser's times reach some tenths of a second into the pauses."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lab.corpus.readers import read_audio
from protocol.audio import to_samples
from protocol.pcm import SAMPLE_RATE

_STEP_SECONDS, _AROUND_SECONDS = 0.02, 3
_QUIET_DECIBELS, _ABOVE_FLOOR_DECIBELS = 24, 6
_SHORTEST_PAUSE_SECONDS, _CLEAR_PAUSE_SECONDS, _MARGIN_SECONDS = 0.07, 0.18, 0.04
# How far a pause is looked for inside a word's end and inside a word's start, and away from a word.
_INTO_END, _INTO_START, _BETWEEN = 0.7, 0.5, 1.0


class Heard(NamedTuple):
    text: str
    start: float
    end: float


def speech_span(audio: Path, heard: Sequence[Heard], first: int, last: int) -> tuple[float, float]:
    """From the pause before one word to the pause after another."""
    opening, closing = heard[first], heard[last]
    earliest = max(0.0, opening.start - _BETWEEN, *map(_late_in, heard[max(0, first - 1) : first]))
    latest = min([closing.end + _BETWEEN, *(word.start + _INTO_START for word in heard[last + 1 : last + 2])])
    before = [one for one in _pauses(audio, earliest, opening.start + _INTO_START) if one[0] < _late_in(opening)]
    after = _pauses(audio, _late_in(closing), latest)
    start = _nearest(before[::-1])[1] - _MARGIN_SECONDS if before else opening.start
    end = _nearest(after)[0] + _MARGIN_SECONDS if after else closing.end
    return (start, end) if start < end else (opening.start, closing.end)


def _late_in(word: Heard) -> float:
    """A time by which the word has surely begun."""
    return max((word.start + min(word.end, word.start + _INTO_START)) / 2, word.end - _INTO_END)


def _nearest(pauses: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The first that is too long for a stop consonant, since a breath may lie beyond it. Else the longest."""
    return max(pauses, key=lambda pause: min(pause[1] - pause[0], _CLEAR_PAUSE_SECONDS))


def _pauses(audio: Path, earliest: float, latest: float) -> list[tuple[float, float]]:
    """The quiet stretches, by the level of the speech and of the room around them."""
    origin, size = max(0.0, earliest - _AROUND_SECONDS), round(_STEP_SECONDS * SAMPLE_RATE)
    samples = to_samples(read_audio(audio, origin, latest + _AROUND_SECONDS - origin))
    levels = 10 * np.log10(samples[: len(samples) // size * size].reshape(-1, size).var(axis=1) + 1e-10)
    floor, loud = np.percentile(levels, [5, 95])
    first, last = (round((seconds - origin) / _STEP_SECONDS) for seconds in (earliest, latest))
    quiet = levels[first:last] < max(loud - _QUIET_DECIBELS, floor + _ABOVE_FLOOR_DECIBELS)
    changes = origin + _STEP_SECONDS * (first + np.flatnonzero(np.diff(quiet, prepend=False, append=False)))
    return [(start, end) for start, end in changes.reshape(-1, 2).tolist() if end - start > _SHORTEST_PAUSE_SECONDS]
