"""Where one segment ends and the next begins."""

import math
import re
from typing import NamedTuple

from workers.streaming.model import WINDOW_FRAMES
from workers.streaming.tape import Tape
from workers.streaming.text import Text

_SHORTEST_FRAMES = 20  # The model pads out less than this with inventions.
_SURE_STOP = 0.55
# A window that grows long is cut at a comma, and then between any two words.
_LONG_FRAMES, _CLAUSE_FRAMES, _WORD_FRAMES = 125, 190, 300
_UNHEARD_FRAMES = 14
_ABBREVIATION = re.compile(r"(^|\s)(\w|\d\d|\S+\.\w+|Dr|Prof|Mrs?|Ms|St|Nr|Abb|bzw|ca|vgl|vs)\.$")


class Cut(NamedTuple):
    token: int  # The next segment's first.
    frame: int  # On the tape.


def ends_sentence(text: Text, at: int) -> bool:
    """Whether the word that begins at a token begins a sentence too."""
    mark = text.tokens[at - 1]
    is_sure_stop = text.vocabulary.is_stop(mark.id) and math.exp(mark.score) >= _SURE_STOP
    return is_sure_stop and not _ABBREVIATION.search(text.spell(max(0, at - 8), at))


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
        clause = frames >= _CLAUSE_FRAMES and following <= 2 and text.vocabulary.is_mark(text.tokens[at - 1].id)
        word = frames >= _WORD_FRAMES and following == 1 and gap >= (WINDOW_FRAMES - frames) // 10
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
