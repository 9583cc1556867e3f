"""What a lecturer should change about the microphone."""

import math
from collections import deque

import numpy as np

from protocol.audio import to_samples
from protocol.messages import Cause
from protocol.pcm import BYTES_PER_SECOND

_MEMORY_SECONDS = 10
_BLOCKS_A_SECOND = 20
# Blocks' RMS, of full scale. In recordings of speech the loudest tenth lies at -13 to -24 dB.
_DEAD, _QUIET = 10 ** (-85 / 20), 10 ** (-41 / 20)
_SPEECH_RANGE = 10 ** (14 / 20)  # Speech stands this far above its own pauses; an empty room does not.
_CLEAR_RANGE = 10 ** (12 / 20)  # With less between its loud parts and its pauses, noise costs words.
_CLIPPED_SHARE = 0.003


class Microphone:
    """Judges the last few seconds of audio, once a second."""

    def __init__(self) -> None:
        self._unjudged = bytearray()
        self._levels: deque[float] = deque(maxlen=_MEMORY_SECONDS * _BLOCKS_A_SECOND)
        self._clipped: deque[float] = deque(maxlen=_MEMORY_SECONDS)
        self._seconds_since_good_level = math.inf
        self.fault: Cause = ""

    def hear(self, pcm: bytes) -> None:
        self._unjudged += pcm
        while len(self._unjudged) >= BYTES_PER_SECOND:
            samples = to_samples(self._unjudged[:BYTES_PER_SECOND])
            del self._unjudged[:BYTES_PER_SECOND]
            self._levels.extend(samples.reshape(_BLOCKS_A_SECOND, -1).std(axis=1).tolist())
            self._clipped.append(float(np.mean(np.abs(samples) > 0.98)))
            self.fault = self._judge()

    def _judge(self) -> Cause:
        levels = np.array(self._levels)
        lively, loud = np.percentile(levels, [75, 90])  # A cough or a click moves neither.
        self._seconds_since_good_level = 0 if loud >= _QUIET else self._seconds_since_good_level + 1
        if sum(self._clipped) / _MEMORY_SECONDS > _CLIPPED_SHARE:
            return "clipping"
        if len(self._clipped) < _MEMORY_SECONDS:
            return ""
        if levels.max() < _DEAD:
            return "no-signal"
        if (floor := np.percentile(levels, 5)) >= _QUIET and loud < _CLEAR_RANGE * floor:
            return "noisy"
        # Shortly after a good level, faint sounds are more likely the hall than the lecturer.
        if self._seconds_since_good_level <= 2 * _MEMORY_SECONDS:
            return ""
        return "too-quiet" if lively > _SPEECH_RANGE * np.percentile(levels[levels >= _DEAD], 5) else ""
