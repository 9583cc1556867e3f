"""From settings to a speech engine that is warmed up and knows what it can carry."""

from protocol.errors import SimulectError
from protocol.settings import Settings
from workers.calibration import count_slots, rehearse
from workers.compute.choice import choose_device
from workers.models import load_speech_model
from workers.models.checkpoint import Checkpoint
from workers.speech import SpeechEngine
from workers.streaming.pace import PACES
from workers.streaming.studio import capacity_for


def load_speech_engine(settings: Settings) -> SpeechEngine:
    device, pace = choose_device(settings.device), PACES[settings.pace]
    model = load_speech_model(Checkpoint(settings.speech_model), device)
    capacity = capacity_for(settings.slots or count_slots(model, device, pace))
    if capacity.states > 1 and not device.has_room_for(capacity):
        raise SimulectError(f"There is not enough memory for {capacity.states} lectures. Give fewer --slots.")
    device.reserve(capacity)
    rehearse(model, pace, 1)
    return SpeechEngine(model, pace, capacity, f"{settings.speech_model} on {device.name}")
