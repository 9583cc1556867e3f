"""What a lecturer should change about the microphone."""

import math
from collections import deque

import numpy as np

from protocol.audio import to_samples
from protocol.pcm import BYTES_PER_SECOND

NO_SIGNAL = "The microphone gives no signal. Check that it is the right one, plugged in and not muted."
TOO_QUIET = "The microphone is too quiet. Move it closer, or turn its level up."
CLIPPING = "The microphone is too loud and distorts. Move it away, or turn its level down."

_MEMORY_SECONDS = 10
_BLOCKS_A_SECOND = 20
# Blocks' RMS, of full scale. In recordings of speech the loudest tenth lies at -13 to -24 dB.
_DEAD, _QUIET = 10 ** (-85 / 20), 10 ** (-41 / 20)
_SPEECH_RANGE = 10 ** (14 / 20)  # Speech stands this far above its own pauses; an empty room does not.
_CLIPPED_SHARE = 0.003


class Microphone:
    """Judges the last few seconds of audio, once a second."""

    def __init__(self) -> None:
        self._unjudged = bytearray()
        self._levels: deque[float] = deque(maxlen=_MEMORY_SECONDS * _BLOCKS_A_SECOND)
        self._clipped: deque[float] = deque(maxlen=_MEMORY_SECONDS)
        self._seconds_since_good_level = math.inf
        self.advice = ""

    def hear(self, pcm: bytes) -> None:
        self._unjudged += pcm
        while len(self._unjudged) >= BYTES_PER_SECOND:
            samples = to_samples(self._unjudged[:BYTES_PER_SECOND])
            del self._unjudged[:BYTES_PER_SECOND]
            self._levels.extend(samples.reshape(_BLOCKS_A_SECOND, -1).std(axis=1).tolist())
            self._clipped.append(float(np.mean(np.abs(samples) > 0.98)))
            self.advice = self._judge()

    def _judge(self) -> str:
        levels = np.array(self._levels)
        lively, loud = np.percentile(levels, [75, 90])  # A cough or a click moves neither.
        self._seconds_since_good_level = 0 if loud >= _QUIET else self._seconds_since_good_level + 1
        if sum(self._clipped) / _MEMORY_SECONDS > _CLIPPED_SHARE:
            return CLIPPING
        if len(self._clipped) < _MEMORY_SECONDS:
            return ""
        if levels.max() < _DEAD:
            return NO_SIGNAL
        # Shortly after a good level, faint sounds are more likely the hall than the lecturer.
        if self._seconds_since_good_level <= 2 * _MEMORY_SECONDS:
            return ""
        return TOO_QUIET if lively > _SPEECH_RANGE * np.percentile(levels[levels >= _DEAD], 5) else ""
