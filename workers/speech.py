"""The speech worker's engine: a listener for each lecture, all stepping through one model together."""

import logging
from collections.abc import Callable, Sequence

from protocol.messages import Adapt, Cancel, Done, Failed, Finish, Open, Retarget, Service
from workers.models.voice import VoiceDetector
from workers.runtime import Audio, Order, Reply
from workers.streaming.listener import Listener
from workers.streaming.model import Capacity, SpeechModel
from workers.streaming.pace import Pace
from workers.streaming.studio import Studio
from workers.streaming.work import Job, Work, perform, together

_CATCH_UP_ROUNDS = 8  # The passes of the model that a lecture which is behind gets in one turn.

logger = logging.getLogger(__name__)


class SpeechEngine:
    def __init__(self, model: SpeechModel, pace: Pace, capacity: Capacity, description: str) -> None:
        self._model = model
        self.slots, self.description = capacity.states, description
        self.services = [Service(media="audio", source=source, target=target) for source, target in model.pairs]
        self._pairs = set(model.pairs)
        self._studio = Studio(model, pace, capacity)
        self._listeners: dict[int, Listener] = {}
        self._unfinished: dict[int, Job[None]] = {}  # Steps that go on in the next turn.

    def reset(self) -> None:
        for number in list(self._listeners):
            self._drop(number)

    def turn(self, orders: Sequence[Order], reply: Callable[[Reply], None]) -> bool:
        for order in orders:
            if refusal := self._obey(order):
                self._drop(order.stream)
                reply(Failed(stream=order.stream, reason=refusal))
        if not self._has_work:
            return False

        def pass_results_on() -> None:
            for listener in self._listeners.values():
                for results in listener.take_results():
                    reply(results)

        # Whoever has new audio joins in, since a larger batch costs less than another pass.
        stepping = [number for number, one in self._listeners.items() if one.has_news or number in self._unfinished]
        try:
            sound = perform(self._model, together(self._step(number) for number in stepping), pass_results_on)
        except Exception:
            logger.exception("The model failed.")
            sound = [False] * len(stepping)
        for number, is_sound in zip(stepping, sound, strict=True):
            if not is_sound or self._listeners[number].done:
                self._drop(number)
                reply(Done(stream=number) if is_sound else Failed(stream=number, reason="an error in the worker"))
        return self._has_work

    @property
    def _has_work(self) -> bool:
        return bool(self._unfinished) or any(listener.due for listener in self._listeners.values())

    def _step(self, number: int) -> Work[bool]:
        """Neither a fault in one lecture's step nor its catching up holds the others up."""
        listener, rounds = self._listeners[number], 0
        try:
            job = self._unfinished[number] = self._unfinished.get(number) or Job(listener.step())
            while not job.done and (rounds < _CATCH_UP_ROUNDS or not listener.is_behind):
                job.answer((yield job.requests))
                rounds += 1
            if job.done:
                del self._unfinished[number]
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
            case Adapt():
                listener.adapt(order.terms)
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
        if job := self._unfinished.pop(number, None):
            job.close()
        if listener := self._listeners.pop(number, None):
            listener.close()
