"""From settings to a speech engine that is warmed up and knows what it can carry."""

from protocol.settings import Settings
from workers.compute.choice import choose_device
from workers.models import load_speech_model
from workers.models.checkpoint import Checkpoint
from workers.speech import SpeechEngine
from workers.streaming.model import Capacity
from workers.streaming.pace import PACES


def load_speech_engine(settings: Settings) -> SpeechEngine:
    checkpoint, device = Checkpoint(settings.speech), choose_device(settings.device)
    slots = settings.slots or 4
    model = load_speech_model(checkpoint, device, Capacity(slots + 8, 64))
    return SpeechEngine(model, PACES[settings.pace], slots, f"{settings.speech} on {device.name}")
