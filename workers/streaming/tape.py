"""A stream's unfinished audio, and where in it somebody speaks."""

from collections import deque

import numpy as np
import webrtcvad

from protocol.audio import Samples, to_samples
from protocol.pcm import SAMPLE_BYTES, SAMPLE_RATE
from workers.streaming.model import FRAME_SAMPLES

LEAD_FRAMES, TAIL_FRAMES = 4, 8  # The silence that is kept before and after speech.
PAUSE_FRAMES = 18  # A longer pause ends a segment.

_FRAME_BYTES = FRAME_SAMPLES * SAMPLE_BYTES
_PARTS = 4  # webrtcvad judges 20 ms at a time.
_LEVEL_FRAMES = 125
# A faint voice is raised to a usual level for the detector, but not so far that the room sounds like speech.
_USUAL_PEAK, _HIGHEST_FLOOR, _MOST_GAIN = 0.05, 0.001, 64.0


class Tape:
    """Frames are numbered from the stream's beginning. Those from `first` to `end` are held."""

    def __init__(self) -> None:
        self.first = 0
        self._pcm = bytearray()
        self._voiced: list[bool] = []
        self._levels: list[float] = []
        self._recent_levels: deque[float] = deque(maxlen=_LEVEL_FRAMES)
        self._detector = webrtcvad.Vad(3)

    @property
    def end(self) -> int:
        return self.first + len(self._voiced)

    def add(self, pcm: bytes) -> None:
        self._pcm += pcm
        for at in range(len(self._voiced) * _FRAME_BYTES, len(self._pcm) - _FRAME_BYTES + 1, _FRAME_BYTES):
            samples = to_samples(self._pcm[at : at + _FRAME_BYTES])
            level = float(samples.std())
            self._levels.append(level)
            self._recent_levels.append(max(level, 1e-6))
            gain = min(_USUAL_PEAK / max(self._recent_levels), _HIGHEST_FLOOR / min(self._recent_levels), _MOST_GAIN)
            raised = (samples * (max(gain, 1.0) * 32767)).clip(-32767, 32767).astype(np.int16).reshape(_PARTS, -1)
            self._voiced.append(
                2 * sum(self._detector.is_speech(part.tobytes(), SAMPLE_RATE) for part in raised) >= _PARTS
            )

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
