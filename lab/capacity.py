"""`simulect bench capacity` and `encoder`: what one worker's device can do."""

import logging
import time
from statistics import fmean

from lab.report import Row
from protocol.errors import SimulectError
from protocol.messages import Failed, Open
from protocol.pcm import WORKER_FORMAT
from protocol.settings import Settings
from workers.calibration import STEP_SECONDS, count_slots
from workers.compute.choice import choose_device
from workers.compute.device import Device
from workers.models import load_speech_model
from workers.models.checkpoint import Checkpoint
from workers.runtime import Audio, Order, Reply
from workers.speech import SpeechEngine
from workers.streaming.model import SpeechModel
from workers.streaming.pace import PACES, Pace
from workers.streaming.studio import capacity_for

_WARM_STEPS, _TIMED_STEPS = 16, 24
_APART_SECONDS = 3.7

logger = logging.getLogger(__name__)


def find_capacity(settings: Settings, speech: bytes, *, random_weights: bool) -> dict[str, list[Row]]:
    """The most English lectures, each into German, whose steps take no longer on average than the audio they add."""
    device, pace = choose_device(settings.device), PACES[settings.pace]
    model: SpeechModel
    if random_weights:
        from transformers import CanaryConfig

        from lab.random_model import RandomSpeaker, random_canary

        model = RandomSpeaker(random_canary(device, CanaryConfig()))
    else:
        model = load_speech_model(Checkpoint(settings.speech_model), device)
    offered = count_slots(model, device, pace)
    trials: list[Row] = []
    held, too_many, lectures = 0, None, offered
    while lectures > held:
        if fits := device.has_room_for(capacity_for(lectures)):
            steps = _time_steps(model, device, pace, speech, lectures)
            logger.info("%d lectures: %.2f s a step", lectures, fmean(steps))
            trials.append({"lectures": lectures, "step_seconds": fmean(steps), "longest_step_seconds": max(steps)})
            fits = fmean(steps) <= STEP_SECONDS
        held, too_many = (lectures, too_many) if fits else (held, lectures)
        lectures = held + (held + 1) // 2 if too_many is None else (held + too_many) // 2
        if lectures - held < held / 40:
            break
    weights = "random" if random_weights else settings.speech_model
    return {
        "capacity": [{"device": device.name, "weights": weights, "lectures": held, "slots_offered": offered}],
        "trials": trials,
    }


def _time_steps(model: SpeechModel, device: Device, pace: Pace, speech: bytes, lectures: int) -> list[float]:
    """Through the worker's own engine. Lectures join one after another, each at another place in the audio."""
    device.reserve(capacity_for(lectures))
    engine, steps = SpeechEngine(model, pace, device.capacity, device.name), []
    size, looped = WORKER_FORMAT.offset(STEP_SECONDS), speech * 2

    def check(reply: Reply) -> None:
        if isinstance(reply, Failed):
            raise SimulectError(f"The engine failed: {reply.reason}. Name a model that turns English into German.")

    for step in range(_WARM_STEPS + _TIMED_STEPS):
        orders: list[Order] = []
        for n in range(lectures):
            age = step - n * _WARM_STEPS // lectures
            if age == 0:
                orders.append(Open(stream=n, media="audio", source="en", targets=["de"]))
            if age >= 0:
                at = (WORKER_FORMAT.offset(n * _APART_SECONDS) + age * size) % len(speech)
                orders.append(Audio(n, looped[at : at + size]))
        began = time.perf_counter()
        engine.turn(orders, check)
        steps.append(time.perf_counter() - began)
    return steps[_WARM_STEPS:]
