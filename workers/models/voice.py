"""Where somebody speaks. webrtcvad finds sound that may be a voice, and Silero's network says whether it is one.

Alone, webrtcvad takes rain and music for speech, or misses a faint voice, depending on how loud it is given them.
"""

from collections import deque
from functools import cache
from importlib.metadata import distribution
from itertools import islice

import numpy as np
import torch
import torch.nn.functional as F
import webrtcvad
from safetensors.torch import load_file
from torch import Tensor

from protocol.audio import Samples
from protocol.pcm import SAMPLE_RATE

_PARTS = 4  # webrtcvad judges 20 ms at a time.
_USUAL_PEAK, _HIGHEST_FLOOR, _MOST_GAIN = 0.05, 0.003, 100.0
_PEAK_FRAMES, _FLOOR_FRAMES = 8, 125
_CHUNKS, _CHUNK_SAMPLES = 2, 576  # Silero hears the last 36 ms of each half of a frame.
_TO_BEGIN, _TO_GO_ON = 0.5, 0.25  # The probabilities that speech needs.


class _Silero:
    """Only its weights are taken from its package: importing that limits torch to one thread."""

    def __init__(self) -> None:
        self._weights = load_file(
            str(distribution("silero-vad").locate_file("silero_vad/data/silero_vad_16k.safetensors"))
        )
        self._memory = torch.nn.LSTM(128, 128)
        self._memory.load_state_dict(
            {f"{name.partition('.')[2]}_l0": tensor for name, tensor in self._weights.items() if "lstm" in name}
        )

    @torch.inference_mode()
    def __call__(self, chunks: Tensor, state: tuple[Tensor, Tensor] | None) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """Each chunk's probability of speech."""
        pieces = F.pad(chunks, (0, 64), "reflect").unfold(1, 256, 128)
        rows = torch.hypot(*F.linear(pieces, self._weights["stft_conv.weight"][:, 0]).chunk(2, -1))
        for n, stride in enumerate((1, 2, 2, 1), 1):
            rows = self._convolve(f"conv{n}", F.pad(rows, (0, 0, 1, 1)).unfold(1, 3, stride).flatten(2)).relu_()
        rows, after = self._memory(rows, state)
        return self._convolve("final_conv", rows.relu()).sigmoid().flatten(), after

    def _convolve(self, name: str, windows: Tensor) -> Tensor:
        return F.linear(windows, self._weights[f"{name}.weight"].flatten(1), self._weights[f"{name}.bias"])


_silero = cache(_Silero)


class VoiceDetector:
    """Judges one stream's frames, in order."""

    def __init__(self) -> None:
        self._webrtc, self._silero = webrtcvad.Vad(2), _silero()
        self._levels: deque[float] = deque(maxlen=_FLOOR_FRAMES)
        self._state: tuple[Tensor, Tensor] | None = None
        self._speaking = False

    def __call__(self, frames: Samples) -> list[bool]:
        gains = np.array([self._gains(level) for level in frames.std(axis=1).tolist()], np.float32)
        pcm = (frames * (gains[:, 1:] * 32767)).clip(-32767, 32767).astype(np.int16).reshape(len(frames), _PARTS, -1)
        sounding = [
            2 * sum(self._webrtc.is_speech(part.tobytes(), SAMPLE_RATE) for part in one) >= _PARTS for one in pcm
        ]
        if not any(sounding):
            self._state, self._speaking = None, False
            return sounding
        chunks = torch.from_numpy(frames * gains[:, :1]).view(_CHUNKS * len(frames), -1)[:, -_CHUNK_SAMPLES:]
        probabilities, self._state = self._silero(chunks, self._state)
        voiced = []
        for sound, probability in zip(sounding, probabilities.view(-1, _CHUNKS).amax(1).tolist(), strict=True):
            self._speaking = probability >= (_TO_GO_ON if self._speaking else _TO_BEGIN)
            voiced.append(sound and self._speaking)
        return voiced

    def _gains(self, level: float) -> tuple[float, float]:
        """A faint voice is raised to a usual level. For webrtcvad, not so far that the room sounds like speech."""
        self._levels.appendleft(max(level, 1e-6))
        gain = min(_USUAL_PEAK / max(islice(self._levels, _PEAK_FRAMES)), _MOST_GAIN)
        return max(1.0, gain), max(1.0, min(gain, _HIGHEST_FLOOR / min(self._levels)))
