"""A recogniser on one stretch of audio, with no stream around it."""

from typing import NamedTuple

import numpy as np

from protocol.audio import Samples
from workers.recognition.model import Decode, Place, Recogniser
from workers.streaming.model import FRAME_SAMPLES, FRAME_SECONDS, Encode


class HeardWord(NamedTuple):
    text: str
    start: float  # In seconds from the audio's beginning.
    end: float


def recognise(model: Recogniser, audio: Samples, language: str) -> list[HeardWord]:
    """The words in at most 30 s. It uses the model's first slot."""
    if not len(audio):
        return []
    (rows,) = model.encode([Encode(0, 0, np.pad(audio, (0, -len(audio) % FRAME_SAMPLES)))])
    (words,) = model.decode([Decode(rows, 0, Place(0), language)])
    return [HeardWord(word.text, word.start * FRAME_SECONDS, word.end * FRAME_SECONDS) for word in words]
