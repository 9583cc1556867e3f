"""How many lectures a model keeps on time on this device, measured as it warms up."""

import time
from collections.abc import Callable

import numpy as np

from protocol.audio import Samples
from workers.compute.device import Device
from workers.recognition.model import Decode, Place, Recogniser
from workers.recognition.pace import Pace as RecognitionPace
from workers.streaming.model import FRAME_SAMPLES, Capacity, Encode, Predict, SpeechModel
from workers.streaming.pace import Pace
from workers.streaming.studio import capacity_for

STEP_SECONDS = 0.5  # A lecture is on time if it gets a step this often.
_MODEL_SHARE = 0.75  # Of that time. The rest goes on finishing segments and on other processes.
_POLICY_SECONDS = 0.002  # What one lecture's step costs outside the model.
_WINDOW_FRAMES, _DRAFT_TOKENS, _NEW_TOKENS = 100, 14, 4


def rehearse(model: SpeechModel, pace: Pace, lectures: int) -> float:
    """The seconds that a usual step takes: new audio, then a transcript and a translation for each lecture."""
    audio = _noise()
    tokens = model.prompt(*model.pairs[0])[-1:] * (_DRAFT_TOKENS + _NEW_TOKENS)
    began = time.perf_counter()
    model.encode([Encode(slot, slot, audio, _WINDOW_FRAMES - pace.step_frames) for slot in range(lectures)])
    for length in range(_DRAFT_TOKENS, len(tokens) + 1):
        cached = 0 if length == _DRAFT_TOKENS else length - 1
        model.predict(
            [Predict(n, n // 2, _WINDOW_FRAMES, tokens[:length], cached, length - cached) for n in range(2 * lectures)]
        )
    return time.perf_counter() - began + lectures * _POLICY_SECONDS


def rehearse_recognition(model: Recogniser, pace: RecognitionPace, lectures: int) -> float:
    """The same for a recogniser. Noise is decoded in fewer steps than speech, so more of it is."""
    audio, began = _noise(), time.perf_counter()
    encoded = model.encode(
        [Encode(slot, slot, audio, _WINDOW_FRAMES - pace.context - pace.step) for slot in range(lectures)]
    )
    model.decode([Decode(np.tile(rows, (4, 1)), 0, Place(0), model.languages[0]) for rows in encoded])
    return time.perf_counter() - began + lectures * _POLICY_SECONDS


def _noise() -> Samples:
    return np.random.default_rng(0).normal(0, 0.05, _WINDOW_FRAMES * FRAME_SAMPLES).astype(np.float32)


def recognition_capacity(lectures: int) -> Capacity:
    return Capacity(states=lectures, windows=0, texts=0)


def count_slots(model: SpeechModel, device: Device, pace: Pace) -> int:
    return most_lectures(device, lambda lectures: rehearse(model, pace, lectures), capacity_for)


def most_lectures(device: Device, time_step: Callable[[int], float], capacity_for: Callable[[int], Capacity]) -> int:
    """Doubles the lectures until the limit is near, and reads the rest off the last two times."""
    allowed, lectures, half_as_many = STEP_SECONDS * _MODEL_SHARE, 1, 0.0
    while True:
        device.reserve(capacity_for(lectures))
        seconds = min(time_step(lectures) for _ in range(2))  # The first compiles kernels.
        each = max(seconds - half_as_many, seconds / 4) / max(lectures // 2, 1)
        estimate = max(1, lectures + int((allowed - seconds) // each))
        if seconds > allowed or (lectures > 1 and estimate < 3 * lectures):
            break
        if not device.has_room_for(capacity_for(2 * lectures)):
            break
        lectures, half_as_many = 2 * lectures, seconds
    return next(
        (slots for slots in range(min(estimate, 3 * lectures), 1, -1) if device.has_room_for(capacity_for(slots))), 1
    )
