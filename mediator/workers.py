"""Registered workers, and the streams that are open on them."""

import itertools
from collections.abc import Callable, Collection
from typing import Literal

from mediator.outbox import Outbox
from mediator.routing import Provider
from protocol.events import Segment
from protocol.messages import Cancel, Done, Failed, Finish, Open, Register, Results, Retarget, Translate, pack_audio


class Lost:
    """In place of a reply: the stream's worker has gone."""


Reply = Results | Done | Failed | Lost
Listener = Callable[["Stream", Reply], None]


class Worker(Provider):
    def __init__(self, registration: Register, outbox: Outbox, on_free_slot: Callable[[], None]) -> None:
        super().__init__(registration.slots)
        self.offer(registration.services)
        self.name, self.outbox = registration.name, outbox
        self._streams: dict[int, Stream] = {}
        self._numbers = itertools.count()
        self._on_free_slot = on_free_slot

    def open(
        self,
        listener: Listener,
        media: Literal["audio", "text"],
        source: str,
        targets: Collection[str],
        offset: float = 0,
        first_segment: int = 0,
    ) -> "Stream":
        """The slot counts as taken from here on, so two lectures that start together cannot both get it."""
        number = next(self._numbers)
        self.outbox.send(
            Open(
                stream=number,
                media=media,
                source=source,
                targets=sorted(targets),
                offset=offset,
                first_segment=first_segment,
            )
        )
        self._streams[number] = Stream(self, number, set(targets), listener)
        self.busy += 1
        return self._streams[number]

    def release(self, number: int) -> bool:
        """Free a stream's slot, and tell whether it still had one."""
        if not self._streams.pop(number, None):
            return False
        self.busy -= 1
        self._on_free_slot()
        return True

    def receive(self, reply: Results | Done | Failed) -> None:
        if stream := self._streams.get(reply.stream):  # Replies can cross a cancellation.
            if not isinstance(reply, Results):
                self.release(reply.stream)
            stream.listener(stream, reply)

    def reject(self, number: int, reason: str) -> None:
        """Fail a stream that the worker itself still takes for sound."""
        if stream := self._streams.get(number):
            stream.cancel()
            stream.listener(stream, Failed(stream=number, reason=reason))

    def leave(self) -> None:
        for stream in list(self._streams.values()):
            self.release(stream.number)
            stream.listener(stream, Lost())


class Stream:
    def __init__(self, worker: Worker, number: int, targets: set[str], listener: Listener) -> None:
        self.worker, self.number, self.targets, self.listener = worker, number, targets, listener
        self.finish_at: float | None = None  # Where its audio ends, once that is known.
        self.asked: set[int] = set()  # The final segments that a text stream was given for its present targets.

    def hear(self, pcm: bytes) -> None:
        if self.finish_at is None:
            self.worker.outbox.send(pack_audio(self.number, pcm))

    def translate(self, segment: Segment, *, urgent: bool) -> None:
        if segment.final:
            self.asked.add(segment.segment)
        self.worker.outbox.send(Translate(stream=self.number, segment=segment, urgent=urgent))

    def retarget(self, targets: set[str]) -> None:
        if targets != self.targets:
            if targets - self.targets:
                self.asked.clear()
            self.targets = targets
            self.worker.outbox.send(Retarget(stream=self.number, targets=sorted(targets)))

    def finish(self, at: float) -> None:
        if self.finish_at is None:
            self.finish_at = at
            self.worker.outbox.send(Finish(stream=self.number))

    def cancel(self) -> None:
        if self.worker.release(self.number):
            self.worker.outbox.send(Cancel(stream=self.number))
