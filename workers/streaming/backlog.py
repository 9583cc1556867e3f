"""Audio that is waiting: a file, a replay, or what a slow worker has fallen behind on.

It is split at pauses into passages. Each is encoded once, and all are decoded together, without drafts.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from workers.streaming.amending import amend
from workers.streaming.bias import Bias
from workers.streaming.cuts import between_words, ends_sentence, is_speech, skips_speech
from workers.streaming.steering import demands, steer
from workers.streaming.studio import Studio
from workers.streaming.tape import LEAD_FRAMES, PAUSE_FRAMES, TAIL_FRAMES, Tape
from workers.streaming.text import Text
from workers.streaming.work import Work, together
from workers.streaming.writing import Window

_SHORTEST_FRAMES, _LONGEST_FRAMES = 125, 350
_PAUSE_REACH = 4
_LEAST_HALF_FRAMES = 25
_SAME_PLACE = 0.12  # How far apart two languages' sentence ends may lie, as a share of the passage's text.


class Passage(NamedTuple):
    start: int
    end: int


class Finished(NamedTuple):
    """The transcript and its translations."""

    texts: Sequence[Text]
    start: int
    end: int


def passages(tape: Tape, *, complete: bool) -> Iterator[Passage]:
    """Those that more audio could not change. With a `complete` tape, that is all."""
    start = tape.first
    while (first := tape.first_speech(start)) < tape.end:
        start = max(start, first - LEAD_FRAMES)
        horizon = min(tape.end, start + _LONGEST_FRAMES + _LEAST_HALF_FRAMES)
        speech = [*tape.speech(first, horizon), horizon]
        pause = next((a for a, b in pairwise(speech) if b - a > PAUSE_FRAMES), None)
        if pause is not None:
            end = pause + TAIL_FRAMES
        elif horizon == start + _LONGEST_FRAMES + _LEAST_HALF_FRAMES:
            end = tape.quietest(start + _SHORTEST_FRAMES, start + _LONGEST_FRAMES, _PAUSE_REACH)
        elif complete:
            end = tape.end
        else:
            return
        yield Passage(start, end)
        start = end


class Backlog:
    def __init__(self, studio: Studio, tape: Tape, state_slot: int, languages: Sequence[str], bias: Bias) -> None:
        """The spoken language comes first."""
        self._studio, self._tape, self._state_slot, self._bias = studio, tape, state_slot, bias
        self._blanks = [studio.blank(languages[0], language) for language in languages]

    def work_off(self, waiting: Sequence[Passage], slots: Sequence[int]) -> Work[list[Finished]]:
        """Each passage has a slot for its encoded audio. They take turns with the encoder's state."""
        finished: dict[int, list[Finished]] = {}
        while waiting:
            batch, waiting = list(zip(waiting, slots, strict=False)), waiting[len(slots) :]
            for passage, slot in batch:
                yield from self._studio.encode(self._state_slot, slot, self._tape.samples(*passage))
            results = yield from together(self._write(passage, slot) for passage, slot in batch)
            for written in filter(None, results):
                self._bias.note(written[0].spell())
            for (passage, slot), texts in zip(batch, results, strict=True):
                if texts:
                    revised = yield from self._with_terms(texts, Window(slot, passage.end - passage.start, whole=True))
                    finished[passage.start] = list(self._sentences(revised, passage))
                else:
                    middle = self._tape.quietest(
                        passage.start + _LEAST_HALF_FRAMES, passage.end - _LEAST_HALF_FRAMES, _PAUSE_REACH
                    )
                    waiting = [*waiting, Passage(passage.start, middle), Passage(middle, passage.end)]
        return [sentence for start in sorted(finished) for sentence in finished[start]]

    def _write(self, passage: Passage, slot: int) -> Work[list[Text] | None]:
        """None if the model left speech out, which it does less in a shorter passage."""
        studio, frames = self._studio, passage.end - passage.start
        window = Window(slot, frames, whole=True)
        transcript, *translations = yield from together(studio.write_once(blank, window) for blank in self._blanks)
        fitting = transcript.fitting_length(whole=True)
        misfits = [n for n, text in enumerate(translations) if len(text.word_starts) not in fitting]
        spoken = is_speech(transcript, self._tape, *passage)
        if ((spoken and misfits) or skips_speech(transcript, self._tape, *passage)) and frames > 2 * _LEAST_HALF_FRAMES:
            return None
        if not spoken:
            return self._blanks
        for n in misfits:
            translations[n] = yield from studio.write_once(self._blanks[n + 1], window._replace(fitting=fitting))
        return [transcript, *translations]

    def _with_terms(self, texts: Sequence[Text], window: Window) -> Work[list[Text]]:
        transcript, *translations = texts
        if self._bias:
            transcript = yield from self._studio.revise_once(transcript, window, partial(amend, self._bias))
            self._bias.note(transcript.spell())
        for n, text in enumerate(translations):
            if wanted := demands(self._bias, transcript, text.language):
                translations[n] = yield from self._studio.revise_once(text, window, partial(steer, wanted))
        return [transcript, *translations]

    def _sentences(self, texts: Sequence[Text], passage: Passage) -> Iterator[Finished]:
        """Split where every language ends a sentence at about the same place."""
        transcript, start = texts[0], passage.start
        breaks = [[at for at in text.word_starts[1:] if ends_sentence(text, at)] for text in texts]
        firsts = [0] * len(texts)
        for at in breaks[0]:
            place = _share(transcript, at)
            nearest = [
                min((one for one in found if one > first), key=lambda one: abs(_share(text, one) - place), default=0)
                for text, found, first in zip(texts, breaks, firsts, strict=True)
            ]
            end = between_words(transcript, at, self._tape, *passage).frame
            if end > start and all(
                one and abs(_share(text, one) - place) < _SAME_PLACE for text, one in zip(texts, nearest, strict=True)
            ):
                yield Finished(
                    [text.head(b).tail(a, 0) for text, a, b in zip(texts, firsts, nearest, strict=True)], start, end
                )
                firsts, start = nearest, end
        yield Finished([text.tail(first, 0) for text, first in zip(texts, firsts, strict=True)], start, passage.end)


def _share(text: Text, at: int) -> float:
    return len(text.spell(0, at)) / max(1, len(text.spell()))
