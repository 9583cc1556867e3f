"""The text worker's engine: a filter between the worker that hears a lecture and the log."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from protocol.messages import Adapt, Cancel, Done, Failed, Finish, Open, Polish, Results, Service
from protocol.settings import Settings
from workers.runtime import Engine, Order, Reply
from workers.text.loading import ModelLoader
from workers.text.polishing import Polisher
from workers.text.rules import LANGUAGES
from workers.text.sentences import Sentences

_PATIENCE_SECONDS = 30  # Speech waits this long for the model, as a draft. Then pauses alone decide until it is there.
_GLANCE_SECONDS = 0.01

logger = logging.getLogger(__name__)


class TextEngine:
    description, slots = "text", 1000
    services = [Service(media="spoken", source=language, target=language) for language in LANGUAGES]

    def __init__(self, loader: ModelLoader) -> None:
        self._loader = loader
        self._polishers: dict[int, Polisher] = {}
        self._bare: dict[int, Sentences] = {}
        self._due: dict[int, None] = {}  # The bare streams that have work, in the order of their turns.

    def reset(self) -> None:
        for number in list(self._polishers):
            self._drop(number)

    def turn(self, orders: Sequence[Order], reply: Callable[[Reply], None]) -> bool:
        """At most one pass of the model, so that other streams' events hardly wait."""
        for order in orders:
            with self._contained(order.stream, reply):
                self._obey(order, reply)
        if self._due:
            number = next(iter(self._due))
            del self._due[number]
            with self._contained(number, reply):
                self._punctuate(number, reply)
        return bool(self._due)

    @contextmanager
    def _contained(self, number: int, reply: Callable[[Reply], None]) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            logger.error("A stream failed with %s.", type(error).__name__)  # The message may hold the lecture's text.
            self._fail(number, "an error in the worker", reply)

    def _obey(self, order: Order, reply: Callable[[Reply], None]) -> None:
        number = order.stream
        if isinstance(order, Open):
            self._open(order, reply)
            return
        if number not in self._polishers:
            return  # It has failed, and the mediator has not heard so yet.
        match order, self._bare.get(number):
            case Adapt() as adapt, _:
                self._polishers[number].adapt(adapt.terms)
            case Polish() as polish, None:
                self._answer(Results(stream=number, segments=polish.segments, finished=polish.finished), reply)
            case Polish() as polish, Sentences() as sentences:
                sentences.hear(polish)
                self._due[number] = None
            case Finish(), None:
                self._drop(number)
                reply(Done(stream=number))
            case Finish(), Sentences() as sentences:
                sentences.finish()
                self._due[number] = None
            case Cancel(), _:
                self._drop(number)
            case _:
                self._fail(number, "this worker takes only spoken text", reply)

    def _open(self, order: Open, reply: Callable[[Reply], None]) -> None:
        self._drop(order.stream)
        if order.media != "spoken":
            self._fail(order.stream, "this worker takes only spoken text", reply)
        elif len(self._polishers) >= self.slots:
            self._fail(order.stream, "no slot is free", reply)
        else:
            self._polishers[order.stream] = Polisher(order.source)
            if order.bare and order.source in LANGUAGES:
                self._bare[order.stream] = Sentences(order)
                self._loader.start()

    def _punctuate(self, number: int, reply: Callable[[Reply], None]) -> None:
        sentences, loader = self._bare[number], self._loader
        waits = loader.is_loading and min(loader.seconds_loading, sentences.waiting_seconds) < _PATIENCE_SECONDS
        if loader.model and not sentences.chooser.scorer:
            sentences.chooser.scorer = loader.model.reader()
        stepped, results = (False, None) if waits else sentences.step()
        if results := results if stepped else sentences.progress():
            self._answer(results, reply)
        if sentences.done:
            self._drop(number)
            reply(Done(stream=number))
        elif stepped or waits:
            self._due[number] = None
            loader.wait(_GLANCE_SECONDS if waits else 0)

    def _answer(self, results: Results, reply: Callable[[Reply], None]) -> None:
        polished = [*map(self._polishers[results.stream].polish, results.segments)]
        reply(results.model_copy(update={"segments": polished}))

    def _fail(self, number: int, reason: str, reply: Callable[[Reply], None]) -> None:
        self._drop(number)
        reply(Failed(stream=number, reason=reason))

    def _drop(self, number: int) -> None:
        self._polishers.pop(number, None)
        self._bare.pop(number, None)
        self._due.pop(number, None)


def load_text_engine(settings: Settings) -> Engine:
    return TextEngine(ModelLoader(settings))
