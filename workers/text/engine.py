"""The text worker's engine: a filter between the worker that hears a lecture and the log."""

from collections.abc import Callable, Sequence

from protocol.messages import Done, Finish, Polish, Results, Service
from protocol.settings import Settings
from workers.runtime import Engine, Order, Reply


class TextEngine:
    description, slots = "text", 1000
    services = [Service(media="spoken", source=language, target=language) for language in ("de", "en")]

    def reset(self) -> None:
        pass

    def turn(self, orders: Sequence[Order], reply: Callable[[Reply], None]) -> bool:
        for order in orders:
            if isinstance(order, Polish):
                segments = [one.model_copy(update={"times": []}) for one in order.segments]
                reply(Results(stream=order.stream, segments=segments, finished=order.finished))
            elif isinstance(order, Finish):
                reply(Done(stream=order.stream))
        return False


def load_text_engine(settings: Settings) -> Engine:
    return TextEngine()
