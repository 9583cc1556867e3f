"""The MT engine: lanes, each a thread, take batches from the desk. Backlog in one never holds up live text."""

import atexit
import logging
import threading
import time
from collections.abc import Callable, Iterable, Sequence

from protocol.errors import SimulectError
from workers.mt.desk import Batch, Desk
from workers.mt.jobs import Translator
from workers.runtime import Order, Reply

logger = logging.getLogger(__name__)

_CLOSING_SECONDS = 3


class MtEngine:
    def __init__(self, translator: Translator, slots: int) -> None:
        self.translator, self.slots = translator, slots
        self.description, self.services = translator.description, translator.services
        self._desk = Desk({pair for service in self.services for pair in service.pairs}, translator.limits)
        self._changed = threading.Condition()  # It guards the desk.
        self._reply: Callable[[Reply], None] = lambda _: None
        self._closed = False
        self._lanes = [threading.Thread(target=self._work, daemon=True) for _ in range(translator.limits.lanes)]
        for lane in self._lanes:
            lane.start()
        atexit.register(self.close)  # A thread that leaves CTranslate2 while Python ends would abort the process.

    def turn(self, orders: Sequence[Order], reply: Callable[[Reply], None]) -> bool:
        """The answers come later, from the lanes."""
        with self._changed:
            self._reply = reply
            for order in orders:
                self._send(self._desk.take(order, time.monotonic()))
            self._changed.notify()
        return False

    def reset(self) -> None:
        with self._changed:
            self._desk.reset()

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._changed:
            self._closed = True
            self._desk.reset()
            self._changed.notify_all()
        deadline = time.monotonic() + _CLOSING_SECONDS
        for lane in self._lanes:
            lane.join(max(0, deadline - time.monotonic()))

    def _work(self) -> None:
        while batch := self._next_batch():
            try:
                translations = self.translator.translate(batch.jobs)
            except Exception as error:
                if not (is_known := isinstance(error, SimulectError)):
                    logger.exception("Translating failed.")
                with self._changed:
                    self._send(self._desk.fail(batch, str(error) if is_known else "an error in the MT worker"))
            else:
                with self._changed:
                    self._send(self._desk.finish(batch, translations, time.monotonic()))

    def _next_batch(self) -> Batch | None:
        with self._changed:
            while not self._closed:
                if batch := self._desk.next_batch(now := time.monotonic()):
                    self._changed.notify()  # There may be work for another lane, or a draft to wake up for.
                    return batch
                due = self._desk.next_draft_at(now)
                self._changed.wait(due and due - now)
        return None

    def _send(self, replies: Iterable[Reply]) -> None:
        for reply in replies:
            self._reply(reply)
