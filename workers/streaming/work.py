"""Work that needs a model is a generator: it yields requests and is sent their answers.

So the policy reads as plain steps, while the requests of all lectures and languages go through the model together.
"""

from collections.abc import Callable, Generator, Iterable
from typing import TypeVar

from workers.streaming.model import Encode, Predict, Prediction, SpeechModel

Result = TypeVar("Result")
Work = Generator[list[Encode | Predict], list[list[Prediction]], Result]


def together(works: Iterable[Work[Result]]) -> Work[list[Result]]:
    """Run several side by side, and return their results in order."""
    running = dict(enumerate(works))
    results: dict[int, Result] = {}
    answers: dict[int, list[list[Prediction]]] = {}
    try:
        while True:
            asked = {}
            for n, work in list(running.items()):
                try:
                    asked[n] = work.send(answers[n]) if n in answers else next(work)
                except StopIteration as stop:
                    results[n] = stop.value
                    del running[n]
            if not running:
                return [results[n] for n in sorted(results)]
            given = iter((yield [request for requests in asked.values() for request in requests]))
            answers = {n: [next(given) for _ in requests] for n, requests in asked.items()}
    finally:
        for work in running.values():
            work.close()


def perform(model: SpeechModel, work: Work[Result], after_round: Callable[[], None] = lambda: None) -> Result:
    """Answer each round of requests with at most one pass of the encoder and one of the decoder."""
    try:
        requests = next(work)
        while True:
            after_round()
            if encodes := [request for request in requests if isinstance(request, Encode)]:
                model.encode(encodes)
            predicts = [request for request in requests if isinstance(request, Predict)]
            predictions = iter(model.predict(predicts) if predicts else ())
            requests = work.send([next(predictions) if isinstance(request, Predict) else [] for request in requests])
    except StopIteration as stop:
        result: Result = stop.value
        return result
    finally:
        work.close()
        after_round()


class SlotPool:
    """Lends a model's slots. The lowest go first, since a slot takes up memory only once it has been used."""

    def __init__(self, count: int) -> None:
        self._free = set(range(count))

    def __len__(self) -> int:
        return len(self._free)

    def take(self) -> int:
        self._free.remove(slot := min(self._free))
        return slot

    def wait_and_take(self) -> Work[int]:
        while not self._free:
            yield []
        return self.take()

    def give_back(self, slot: int) -> None:
        self._free.add(slot)
