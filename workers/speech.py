"""The speech worker's engine: a listener for each lecture, all stepping through one model together."""

import logging
from collections.abc import Callable, Sequence

from protocol.messages import Cancel, Done, Failed, Finish, Open, Retarget, Service
from workers.models.voice import VoiceDetector
from workers.runtime import Audio, Order, Reply
from workers.streaming.listener import Listener
from workers.streaming.model import Capacity, SpeechModel
from workers.streaming.pace import Pace
from workers.streaming.studio import Studio
from workers.streaming.work import Work, perform, together

logger = logging.getLogger(__name__)


class SpeechEngine:
    def __init__(self, model: SpeechModel, pace: Pace, capacity: Capacity, description: str) -> None:
        self._model = model
        self.slots, self.description = capacity.states, description
        self.services = [Service(media="audio", source=source, target=target) for source, target in model.pairs]
        self._pairs = set(model.pairs)
        self._studio = Studio(model, pace, capacity)
        self._listeners: dict[int, Listener] = {}

    def reset(self) -> None:
        while self._listeners:
            self._listeners.popitem()[1].close()

    def turn(self, orders: Sequence[Order], reply: Callable[[Reply], None]) -> bool:
        for order in orders:
            if refusal := self._obey(order):
                self._drop(order.stream)
                reply(Failed(stream=order.stream, reason=refusal))
        if not any(listener.due for listener in self._listeners.values()):
            return False

        def pass_results_on() -> None:
            for listener in self._listeners.values():
                for results in listener.take_results():
                    reply(results)

        # Whoever has new audio joins in, since a larger batch costs less than another pass.
        stepping = [number for number, listener in self._listeners.items() if listener.has_news]
        try:
            sound = perform(self._model, together(self._step(number) for number in stepping), pass_results_on)
        except Exception:
            logger.exception("The model failed.")
            sound = [False] * len(stepping)
        for number, is_sound in zip(stepping, sound, strict=True):
            if not is_sound or self._listeners[number].done:
                self._drop(number)
                reply(Done(stream=number) if is_sound else Failed(stream=number, reason="an error in the worker"))
        return any(listener.due for listener in self._listeners.values())

    def _step(self, number: int) -> Work[bool]:
        """A fault in one lecture's step leaves the others running."""
        try:
            yield from self._listeners[number].step()
        except Exception:
            logger.exception("A stream failed.")
            return False
        return True

    def _obey(self, order: Order) -> str | None:
        """Returns the reason if the order cannot be carried out."""
        if isinstance(order, Open):
            self._drop(order.stream)
            if order.media != "audio":
                return "this worker takes only audio"
            if len(self._listeners) >= self.slots:
                return "no slot is free"
            self._listeners[order.stream] = Listener(order, self._studio, VoiceDetector())
        if not (listener := self._listeners.get(order.stream)):
            return None  # It has failed, and the mediator has not heard so yet.
        match order:
            case Open() | Retarget():
                if unserved := {
                    target
                    for target in [listener.source, *order.targets]
                    if (listener.source, target) not in self._pairs
                }:
                    return f"this worker cannot turn {listener.source} into {', '.join(sorted(unserved))}"
                listener.retarget(order.targets)
            case Audio():
                listener.hear(order.pcm)
            case Finish():
                listener.finish()
            case Cancel():
                self._drop(order.stream)
            case _:
                return "this worker takes only audio"
        return None

    def _drop(self, number: int) -> None:
        if listener := self._listeners.pop(number, None):
            listener.close()
