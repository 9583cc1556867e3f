"""The document service: terms from material, a glossary's entries, and a deck's pages as pictures."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from protocol.errors import SimulectError
from protocol.messages import Cancel, Done, Failed, Finish, Open, Piece, Service
from protocol.settings import Settings
from protocol.terms import MOST_DOCUMENT_BYTES
from workers.runtime import Engine, Order, Reply
from workers.terms.limits import too_large
from workers.terms.reading import Reading

SLOTS = 4


@dataclass
class _Stream:
    reading: Reading
    data: bytearray = field(default_factory=bytearray)
    is_finished: bool = False


class DocumentEngine:
    """A turn never waits: each document has a thread that attends to its child process."""

    description = "documents"
    services = [Service(media="document", source="mul", target="mul")]
    slots = SLOTS

    def __init__(self) -> None:
        self._streams: dict[int, _Stream] = {}
        self._lock = threading.RLock()

    def turn(self, orders: Sequence[Order], reply: Callable[[Reply], None]) -> bool:
        with self._lock:
            for order in orders:
                self._take(order, reply)
        return False

    def reset(self) -> None:
        with self._lock:
            for number in list(self._streams):
                self._drop(number)

    def _take(self, order: Order, reply: Callable[[Reply], None]) -> None:
        number, stream = order.stream, self._streams.get(order.stream)
        match order:
            case Open():
                self._drop(number)
                if len(self._streams) < self.slots:
                    self._streams[number] = _Stream(Reading(order))
                else:
                    reply(Failed(stream=number, reason="Too many documents are being read. Try again in a moment."))
            case Cancel():
                self._drop(number)
            case Piece() if stream and not stream.is_finished:
                stream.data += order.data
                if len(stream.data) > MOST_DOCUMENT_BYTES:
                    self._drop(number)
                    reply(Failed(stream=number, reason=str(too_large(stream.reading.name))))
            case Finish() if stream and not stream.is_finished:
                stream.is_finished = True
                threading.Thread(target=self._attend, args=(number, stream, reply), daemon=True).start()

    def _drop(self, number: int) -> None:
        if stream := self._streams.pop(number, None):
            stream.reading.stop()

    def _attend(self, number: int, stream: _Stream, reply: Callable[[Reply], None]) -> None:
        def send(message: Reply) -> None:
            with self._lock:
                if self._streams.get(number) is stream:  # After a reset, its number may be another stream's.
                    if isinstance(message, Done | Failed):
                        del self._streams[number]
                    reply(message)

        try:
            for found in stream.reading.results(stream.data):
                send(found)
            send(Done(stream=number))
        except SimulectError as error:
            send(Failed(stream=number, reason=str(error)))
        except OSError as error:
            send(Failed(stream=number, reason=f"The server could not start reading: {error.strerror}. Try again."))


def load_document_engine(settings: Settings) -> Engine:
    return DocumentEngine()
