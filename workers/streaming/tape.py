"""A stream's unfinished audio, and where in it somebody speaks."""

from collections.abc import Callable

import numpy as np

from protocol.audio import Samples, to_samples
from protocol.pcm import SAMPLE_BYTES
from workers.streaming.model import FRAME_SAMPLES

LEAD_FRAMES, TAIL_FRAMES = 5, 8  # The silence that is kept before and after speech.
PAUSE_FRAMES = 18  # A longer pause ends a segment.
_FRAME_BYTES = FRAME_SAMPLES * SAMPLE_BYTES

Detector = Callable[[Samples], list[bool]]  # Takes a row for each frame, and tells which are speech.


class Tape:
    """Frames are numbered from the stream's beginning. Those from `first` to `end` are held and have been judged."""

    def __init__(self, detector: Detector) -> None:
        self.first = 0
        self._detector = detector
        self._pcm = bytearray()
        self._voiced: list[bool] = []
        self._levels: list[float] = []

    @property
    def end(self) -> int:
        return self.first + len(self._voiced)

    @property
    def received(self) -> int:
        """The end once all that has been added is judged."""
        return self.first + len(self._pcm) // _FRAME_BYTES

    def add(self, pcm: bytes) -> None:
        self._pcm += pcm

    def judge(self) -> None:
        if self.received > self.end:
            frames = self.samples(self.end, self.received).reshape(-1, FRAME_SAMPLES)
            self._levels += frames.std(axis=1).tolist()
            self._voiced += self._detector(frames)

    def fill_last_frame(self) -> None:
        self.add(bytes(-len(self._pcm) % _FRAME_BYTES))

    def forget(self, before: int) -> None:
        count = before - self.first
        del self._pcm[: count * _FRAME_BYTES], self._voiced[:count], self._levels[:count]
        self.first = before

    def samples(self, start: int, end: int) -> Samples:
        return to_samples(self._pcm[(start - self.first) * _FRAME_BYTES : (end - self.first) * _FRAME_BYTES])

    def speech(self, start: int, end: int) -> list[int]:
        """The voiced frames in a range."""
        return [frame for frame in range(start, end) if self._voiced[frame - self.first]]

    def first_speech(self, start: int) -> int:
        """The first voiced frame from `start` on, or the end if there is none."""
        return next((frame for frame in range(start, self.end) if self._voiced[frame - self.first]), self.end)

    def quietest(self, start: int, end: int, reach: int = 1) -> int:
        """The boundary from `start` to `end` with the least sound in the `reach` frames on either side."""
        levels = np.log(np.pad(np.array(self._levels[: end + reach - self.first]) + 1e-4, reach, "edge"))
        around = np.convolve(levels, np.ones(2 * reach), "valid")
        return start + int(around[start - self.first : end - self.first + 1].argmin())
