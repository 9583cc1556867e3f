"""What the listeners on one model share: its slots, and the way that texts are written."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from protocol.audio import Samples
from workers.streaming.model import Capacity, Encode, Predict, SpeechModel
from workers.streaming.pace import Pace
from workers.streaming.text import Text
from workers.streaming.trial import Revision, Trials
from workers.streaming.work import SlotPool, Work
from workers.streaming.writing import Window, Writing

_SPARE_WINDOWS = 9
_CHECKED_TOKENS = 6
_SPARE_TEXT_SLOTS = 4  # Never kept from one step to the next, so that no text waits for ever.


def capacity_for(lectures: int) -> Capacity:
    """Room for each lecture's transcript and two translations, and for one that is catching up."""
    return Capacity(lectures, lectures + _SPARE_WINDOWS, 3 * lectures + 2 * _SPARE_WINDOWS + _SPARE_TEXT_SLOTS)


class Studio:
    def __init__(self, model: SpeechModel, pace: Pace, capacity: Capacity) -> None:
        self._model, self.pace, self._capacity = model, pace, capacity
        self.states, self.windows, self.texts = map(SlotPool, capacity)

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

    def revise_once(self, text: Text, window: Window, revision: Revision) -> Work[Text]:
        pen = Pen(self)
        try:
            return (yield from pen.revise(text, window, revision))
        finally:
            pen.put_down()

    def encode(self, state_slot: int, audio_slot: int, audio: Samples, keep: int = 0) -> Work[None]:
        yield [Encode(state_slot, audio_slot, audio, keep)]

    @contextmanager
    def spare_windows(self) -> Iterator[list[int]]:
        """Only for a lecture that is alone: a large batch would keep the others waiting."""
        alone = len(self.states) == self._capacity.states - 1
        slots = [self.windows.take() for _ in range(min(len(self.windows), _SPARE_WINDOWS) if alone else 0)]
        try:
            yield slots
        finally:
            for slot in slots:
                self.windows.give_back(slot)

    def doubt(self, text: Text, window: Window) -> Work[float]:
        """How much less likely, in log probability, a text's last words are in this window than they were."""
        count = min(len(text.tokens), _CHECKED_TOKENS)
        slot = yield from self.texts.wait_and_take()
        try:
            tokens = [*text.prompt, *(token.id for token in text.tokens)]
            (found,) = yield [Predict(slot, window.slot, window.frames, tokens, 0, count + 1)]
        finally:
            self.texts.give_back(slot)
        pairs = zip(text.tokens[-count:], found, strict=False)
        return sum(token.score - now.given_score for token, now in pairs if not text.vocabulary.is_mark(token.id))


class Pen:
    """Writes one text step after step. The decoder's state for committed words is kept, and not computed again."""

    def __init__(self, studio: Studio) -> None:
        self._slots = studio.texts
        self._slot: int | None = None
        self._cached = 0
        self._fixed = 0  # How many tokens were committed before the last writing.
        self._refused: set[Hashable] = set()

    def write(self, text: Text, window: Window) -> Work[Text]:
        slot = yield from self._pick_up()
        written = yield from Writing(text, window, slot, 0 if window.whole else self._cached).run()
        self._fixed, self._cached = text.committed, len(text.prompt) + text.committed - 1 if text.committed else 0
        self._share()
        return written

    def revise(self, written: Text, window: Window, revision: Revision) -> Work[Text]:
        """Bring terms into what has just been written."""
        slot = yield from self._pick_up()
        yield from revision(trials := Trials(written, window, self._fixed, slot, self._cached, self._refused))
        self._share()
        return trials.text

    def _pick_up(self) -> Work[int]:
        if self._slot is None:
            self._slot = yield from self._slots.wait_and_take()
        return self._slot

    def _share(self) -> None:
        if len(self._slots) < _SPARE_TEXT_SLOTS:
            self.put_down()

    def put_down(self) -> None:
        if self._slot is not None:
            self._slots.give_back(self._slot)
        self._slot, self._cached = None, 0
