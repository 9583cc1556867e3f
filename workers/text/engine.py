"""The text worker's engine: a filter between the worker that hears a lecture and the log."""

from collections.abc import Callable, Sequence

from protocol.messages import Adapt, Cancel, Done, Failed, Finish, Open, Polish, Results, Service
from protocol.settings import Settings
from workers.runtime import Engine, Order, Reply
from workers.text.polishing import Polisher
from workers.text.rules import LANGUAGES


class TextEngine:
    description, slots = "text", 1000
    services = [Service(media="spoken", source=language, target=language) for language in LANGUAGES]

    def __init__(self) -> None:
        self._streams: dict[int, Polisher] = {}

    def reset(self) -> None:
        self._streams.clear()

    def turn(self, orders: Sequence[Order], reply: Callable[[Reply], None]) -> bool:
        for order in orders:
            if isinstance(order, Open):
                self._streams[order.stream] = Polisher(order.source)
            elif polisher := self._streams.get(order.stream):
                match order:
                    case Adapt():
                        polisher.adapt(order.terms)
                    case Polish():
                        segments = [*map(polisher.polish, order.segments)]
                        reply(Results(stream=order.stream, segments=segments, finished=order.finished))
                    case Finish():
                        del self._streams[order.stream]
                        reply(Done(stream=order.stream))
                    case Cancel():
                        del self._streams[order.stream]
                    case _:
                        del self._streams[order.stream]
                        reply(Failed(stream=order.stream, reason="this worker takes only spoken text"))
        return False


def load_text_engine(settings: Settings) -> Engine:
    return TextEngine()
