"""What the listeners on one model share: its slots, and the way that texts are written."""

from protocol.audio import Samples
from workers.streaming.model import Encode, SpeechModel
from workers.streaming.pace import Pace
from workers.streaming.text import Text
from workers.streaming.work import SlotPool, Work
from workers.streaming.writing import Window, Writing

_SPARE_TEXT_SLOTS = 4  # Never kept from one step to the next, so that no text waits for ever.


class Studio:
    def __init__(self, model: SpeechModel, pace: Pace) -> None:
        self._model, self.pace = model, pace
        self.windows, self.texts = SlotPool(model.capacity.windows), SlotPool(model.capacity.texts)

    def blank(self, source: str, target: str) -> Text:
        return Text(
            self._model.vocabulary, target, self._model.prompt(source, target), self.pace.caution(source, target)
        )

    def write_once(self, text: Text, window: Window) -> Work[Text]:
        pen = Pen(self)
        try:
            return (yield from pen.write(text, window))
        finally:
            pen.put_down()

    def encode(self, slot: int, audio: Samples, keep: int = 0) -> Work[None]:
        yield [Encode(slot, audio, keep)]


class Pen:
    """Writes one text step after step. The decoder's state for committed words is kept, and not computed again."""

    def __init__(self, studio: Studio) -> None:
        self._slots = studio.texts
        self._slot: int | None = None
        self._cached = 0

    def write(self, text: Text, window: Window) -> Work[Text]:
        if self._slot is None:
            self._slot = yield from self._slots.wait_and_take()
        written = yield from Writing(text, window, self._slot, 0 if window.whole else self._cached).run()
        self._cached = len(text.prompt) + text.committed - 1 if text.committed else 0
        if len(self._slots) < _SPARE_TEXT_SLOTS:
            self.put_down()
        return written

    def put_down(self) -> None:
        if self._slot is not None:
            self._slots.give_back(self._slot)
        self._slot, self._cached = None, 0
