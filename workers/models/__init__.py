"""Speech models, one module a family."""

from protocol.errors import SimulectError
from workers.compute.device import Device
from workers.models.canary import Canary
from workers.models.checkpoint import Checkpoint
from workers.models.whisper import Whisper
from workers.streaming.model import SpeechModel


def load_speech_model(checkpoint: Checkpoint, device: Device) -> SpeechModel:
    config = checkpoint.config
    match config.get("model_type"):
        case "canary":
            return Canary(checkpoint.weights(device), config, checkpoint.tokenizer())
        case "whisper":
            return Whisper(checkpoint.weights(device), config, checkpoint.generation, checkpoint.tokenizer())
        case other:
            raise SimulectError(f"{checkpoint.name} is a model of type {other}. Name a Canary or Whisper model.")
