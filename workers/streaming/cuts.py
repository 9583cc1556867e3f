"""A transcript against its audio: where a segment ends, and whether the two tell of the same speech."""

import math
from itertools import pairwise
from typing import NamedTuple

from workers.streaming.model import WINDOW_FRAMES
from workers.streaming.tape import Tape
from workers.streaming.text import Text

_SHORTEST_FRAMES = 20  # The model pads out less than this with inventions.
_SURE_STOP = 0.55
# A window that grows long is cut at a comma, and then between any two words.
_LONG_FRAMES, _CLAUSE_FRAMES, _WORD_FRAMES = 125, 190, 300
_UNHEARD_FRAMES = 22  # Longer than a year or a compound takes to say.
_SURE_SPEECH_FRAMES, _NOISE_SCORE = 25, -0.15


class Cut(NamedTuple):
    token: int  # The next segment's first.
    frame: int  # On the tape.


def ends_sentence(text: Text, at: int) -> bool:
    """Whether the word that begins at a token begins a sentence too."""
    return text.is_sentence(text.tokens[:at]) and math.exp(text.tokens[at - 1].score) >= _SURE_STOP


def between_words(text: Text, at: int, tape: Tape, start: int, end: int) -> Cut:
    """The quietest place before a word, in the window from `start` to `end`.

    A sentence's first token attends to the end of the last one, so the second says more about where it begins.
    """
    last, following = text.last_heard(at), [token.frame for token in text.tokens[at : at + 2]]
    latest = min(end - 2, start + max(last + 7, following[0] + 2, following[-1] - 1))
    return Cut(at, tape.quietest(min(latest, start + last + 3), latest, reach=2))


def live_cut(text: Text, words_shown: int, tape: Tape, end: int) -> Cut | None:
    """The first good place in a transcript that is still growing. `words_shown` is how many were shown before."""
    start, starts = tape.first, text.word_starts
    frames = end - start
    for count, at in enumerate(starts):
        if at < max(1, text.committed) or text.last_heard(at) < _SHORTEST_FRAMES:
            continue
        following, gap = len(starts) - count, text.tokens[at].frame - text.last_heard(at)
        # Words that move on to the next segment are taken off the screen, so a late full stop is mostly let pass.
        sentence = ends_sentence(text, at) and (words_shown - count <= 1 or frames >= _LONG_FRAMES)
        clause = frames >= _CLAUSE_FRAMES and following in (2, 3) and text.vocabulary.is_mark(text.tokens[at - 1].id)
        word = frames >= _WORD_FRAMES and following in (2, 3) and gap >= (WINDOW_FRAMES - frames) // 10
        if sentence or clause or word:
            return between_words(text, at, tape, start, end)
    return unheard_speech(text, tape, start, end)


def unheard_speech(text: Text, tape: Tape, start: int, end: int) -> Cut | None:
    """The model sometimes ends its text while the speaker goes on. What follows then needs a window of its own."""
    if not text.ended or not text.tokens:
        return None
    last = start + max(token.frame for token in text.tokens[-3:])
    if len(tape.speech(min(last + 7, end), end)) < _UNHEARD_FRAMES:
        return None
    return Cut(len(text.tokens) + len(text.ahead), tape.quietest(last + 3, last + 10, reach=2))


def skips_speech(text: Text, tape: Tape, start: int, end: int) -> bool:
    """Whether a finished transcript has no word for some stretch of speech."""
    heard = sorted({start, end, *(min(start + token.frame, end) for token in text.tokens)})
    return any(len(tape.speech(a, b)) >= _UNHEARD_FRAMES + 7 for a, b in pairwise(heard))


def is_speech(text: Text, tape: Tape, start: int, end: int) -> bool:
    """False for the model's unsure guess at a short noise, such as a sneeze. The fewer words, the surer."""
    score = sum(token.score for token in text.tokens if not text.vocabulary.is_mark(token.id))
    words = len({text.tokens[at].id for at in text.word_starts})
    sure = score > _NOISE_SCORE * words**2 or len(tape.speech(start, end)) >= _SURE_SPEECH_FRAMES
    return sure and any(map(str.isalnum, text.spell()))
