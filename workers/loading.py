"""From settings to an engine for audio that is warmed up and knows what it can carry."""

from collections.abc import Callable
from functools import partial

from protocol.errors import SimulectError
from protocol.settings import DEFAULT_ASR_MODEL, Settings
from workers.calibration import most_lectures, recognition_capacity, rehearse, rehearse_recognition
from workers.compute.choice import choose_device
from workers.compute.device import Device
from workers.models import RECOGNISERS, load_recogniser, load_speech_model
from workers.models.checkpoint import Checkpoint
from workers.recognition import pace as recognition
from workers.recognition.engine import RecognitionEngine
from workers.recognition.model import Recogniser
from workers.runtime import Engine
from workers.speech import SpeechEngine
from workers.streaming.model import Capacity
from workers.streaming.pace import PACES
from workers.streaming.studio import capacity_for


def load_speech_engine(settings: Settings) -> Engine:
    return _load(settings.speech_model, settings, translates=True)


def load_asr_engine(settings: Settings) -> Engine:
    """It offers transcripts only, whatever the model can do."""
    return _load(settings.asr or DEFAULT_ASR_MODEL, settings, translates=False)


def load_named_engine(settings: Settings) -> Engine:
    """For work with one model: the recogniser if one is named, and else the speech model."""
    return (load_asr_engine if settings.asr else load_speech_engine)(settings)


def load_offline_recogniser(name: str, device: str = "auto") -> Recogniser:
    """With one slot, for `workers.recognition.offline`."""
    checkpoint, chosen = Checkpoint(name), choose_device(device)
    model = load_recogniser(checkpoint, chosen)
    chosen.reserve(recognition_capacity(1))
    return model


def _load(name: str, settings: Settings, *, translates: bool) -> Engine:
    device, checkpoint = choose_device(settings.device), Checkpoint(name)
    description = f"{name} on {device.name}"
    if checkpoint.family in RECOGNISERS:
        recogniser, its_pace = load_recogniser(checkpoint, device), recognition.PACES[settings.pace]
        _warm_up(device, settings.slots, partial(rehearse_recognition, recogniser, its_pace), recognition_capacity)
        return RecognitionEngine(recogniser, its_pace, device.capacity.states, description)
    model, pace = load_speech_model(checkpoint, device), PACES[settings.pace]
    _warm_up(device, settings.slots, partial(rehearse, model, pace), capacity_for)
    return SpeechEngine(model, pace, device.capacity, description, translates=translates)


def _warm_up(
    device: Device, slots: int | None, time_step: Callable[[int], float], room_for: Callable[[int], Capacity]
) -> None:
    capacity = room_for(slots or most_lectures(device, time_step, room_for))
    if capacity.states > 1 and not device.has_room_for(capacity):
        raise SimulectError(f"There is not enough memory for {capacity.states} lectures. Give fewer --slots.")
    device.reserve(capacity)
    time_step(1)
