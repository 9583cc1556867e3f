"""Words against their audio: speech that has no words, and words that have no speech."""

from collections.abc import Sequence
from typing import NamedTuple

from workers.recognition.model import Decode, Place, Recogniser, Word
from workers.streaming.tape import Tape
from workers.streaming.vocabulary import STOPS

_SKIPPED_FRAMES, _UNHEARD_FRAMES, _WORDLESS_FRAMES = 7, 22, 50
_SURE_SPEECH_FRAMES, _NOISE_SCORE = 25, -0.15


class Gap(NamedTuple):
    words_before: int
    start: int
    end: int


def _gaps(place: Place, words: Sequence[Word], end: int) -> list[Gap]:
    """Before each word, and after the last."""
    bounds = zip([place, *(word.after for word in words)], [*(word.start for word in words), end], strict=True)
    return [Gap(count, int(after.frame), min(int(start), end)) for count, (after, start) in enumerate(bounds)]


def first_long_gap(place: Place, words: Sequence[Word], tape: Tape, end: int) -> Gap | None:
    for gap in _gaps(place, words, end):
        if gap.end - gap.start >= _WORDLESS_FRAMES or len(tape.speech(gap.start, gap.end)) >= _UNHEARD_FRAMES:
            return gap
    return None


def resumed(model: Recogniser, decoded: Decode, words: list[Word], tape: Tape, *, after_stop: bool) -> list[Word]:
    """After a full stop Parakeet may take the utterance to be over. With no words to remember, it goes on."""
    for count, start, end in _gaps(decoded.place, words, decoded.first + len(decoded.rows)):
        stopped = words[count - 1].text.endswith(STOPS) if count else after_stop and decoded.place.state
        if stopped and len(tape.speech(start, end)) >= _SKIPPED_FRAMES:
            (others,) = model.decode([decoded._replace(place=Place(start))])
            if len(others) > len(words) - count:
                return words[:count] + others
    return words


def is_noise(words: Sequence[Word], tape: Tape, end: int) -> bool:
    """True for the model's unsure guess at a short sound, such as a sneeze. The fewer words, the surer."""
    unsure = sum(word.score for word in words) < _NOISE_SCORE * len({word.text for word in words}) ** 2
    return unsure and len(tape.speech(tape.first, end)) < _SURE_SPEECH_FRAMES
