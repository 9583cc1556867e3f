"""Cuts a recogniser's bare words into sentences, with marks and capitals.

A sentence may end among words that the recogniser has not committed yet. To wait for it would move many shown words
into the next segment.
"""

from typing import NamedTuple

from protocol.events import Segment
from protocol.messages import Open, Polish, Results
from workers.text.marks import LONG_PAUSE_SECONDS, STOPS, Choice, Chooser, capitalised, written

_MOST_WORDS, _MOST_SECONDS = 60, 30
_MOST_SHOWN = 150  # Words, while the model is awaited.
_LEAD_SECONDS = 0.3  # A replay begins this long before a word, whose start is known only roughly.
_AHEAD = 4  # The words that a choice may look at.
_HIDING_SECONDS = 0.5  # After such a pause, words are shown only once it is known which sentence they belong to.


class _Word(NamedTuple):
    text: str
    start: float
    end: float
    timed: bool  # If not, its times are its segment's, and that segment stays one.
    last: bool = False  # Of such a segment.


class Sentences:
    def __init__(self, stream: Open) -> None:
        self._stream, self.chooser = stream, Chooser(stream.source)
        self._number, self._finished = stream.first_segment, stream.offset
        self._words: list[_Word] = []  # All that are in no final sentence.
        self._stable = 0  # How many of them the recogniser has committed.
        self._choices: list[Choice] = []  # For the first of them.
        self._taken = 0  # How many words of the recogniser's unfinished segment were committed.
        self._used_until = -1.0  # The end of the last word that was made final before it was committed.
        self._heard = stream.offset  # The recogniser's `finished`.
        self._shown = ("", "")
        self._finishing = False

    @property
    def waiting_seconds(self) -> float:
        return self._words[-1].end - self._words[0].start if self._words else 0

    @property
    def done(self) -> bool:
        return self._finishing and not self._words

    def hear(self, order: Polish) -> None:
        for segment in order.segments:
            if segment.lang == self._stream.source:
                self._add(segment)
        self._heard = max(self._heard, order.finished or 0)

    def finish(self) -> None:
        self._finishing, self._stable = True, len(self._words)
        if self._words:
            self._words[-1] = self._words[-1]._replace(last=True)

    def step(self) -> tuple[bool, Results | None]:
        """Make at most one choice. Returns whether it did, and the sentence if that has ended one."""
        words, at = self._words, len(self._choices)
        if at and self._must_end(at):
            return True, self._end_sentence(self.chooser.closing(self._choices))
        if at == len(words) or (ahead := self._ahead(at)) is None:
            return False, None
        if not at:
            self._choices.append(self.chooser.opening(ahead))
            return True, None
        timed = words[at].timed and words[at - 1].timed
        choice = self.chooser.choose(self._choices, ahead, self._pause_before(at) if timed else None)
        if timed and choice.mark in STOPS:
            return True, self._end_sentence(choice.mark)
        self._choices.append(choice)
        return True, None

    def progress(self) -> Results | None:
        """The draft if it has changed, and the silence that has passed."""
        earlier, segments = self._finished, []
        self._finished = max(earlier, min([self._heard, *(word.start - _LEAD_SECONDS for word in self._words[:1])]))
        if (parts := self._draft()) != self._shown:
            self._shown = parts
            end = self._words[-1].end if self._words else self._finished
            segments.append(self._segment(*parts, end, final=False))
        finished = self._finished if self._finished > earlier else None
        return (
            Results(stream=self._stream.stream, segments=segments, finished=finished) if segments or finished else None
        )

    def _add(self, segment: Segment) -> None:
        texts = (segment.text.lower() if segment.text.isupper() and not segment.times else segment.text).split()
        timed = len(segment.times) == len(texts)
        times = segment.times if timed else [(segment.start, segment.end)] * len(texts)
        words = [_Word(text, *time, timed) for text, time in zip(texts, times, strict=True)]
        committed = len(segment.committed.split())
        fresh = [
            (word, at < committed)
            for at, word in enumerate(words)
            if at >= self._taken and (not timed or word.start + word.end > 2 * self._used_until)
        ]
        old, self._words = self._words, self._words[: self._stable] + [word for word, _ in fresh]
        self._stable += sum(is_committed for _, is_committed in fresh)
        if words and segment.final and not timed and self._words:
            self._words[-1] = self._words[-1]._replace(last=True)
        self._taken = 0 if segment.final else committed
        same = [before.text == now.text for before, now in zip(old, self._words, strict=False)]
        del self._choices[[*same, False].index(False) :]

    def _pause_before(self, at: int) -> float:
        """After the last word, it is the silence so far."""
        following = self._words[at].start if at < len(self._words) else self._heard
        return following - self._words[at - 1].end

    def _is_break(self, at: int) -> bool:
        word = self._words[at - 1]
        return word.last or (word.timed and self._pause_before(at) >= LONG_PAUSE_SECONDS)

    def _must_end(self, at: int) -> bool:
        first, word = self._words[0], self._words[at - 1]
        is_full = word.timed and at < len(self._words) and (at >= _MOST_WORDS or word.end - first.start > _MOST_SECONDS)
        return is_full or self._is_break(at)

    def _ahead(self, at: int) -> list[str] | None:
        """The words from here on, once two are whole. The recogniser may be in the middle of its last one."""
        whole, texts = max(self._stable, len(self._words) - 1), []
        for end in range(at + 1, min(whole, at + _AHEAD) + 1):
            texts.append(self._words[end - 1].text)
            if self._is_break(end):
                return texts
        return texts if len(texts) > 1 else None

    def _end_sentence(self, mark: str) -> Results:
        """Audio is finished up to the middle of the gap after it, so that a replay begins between two words."""
        count, last = len(self._choices), self._words[len(self._choices) - 1]
        text = written(self._choices).lstrip() + mark
        segment = self._segment(text, "", last.end, final=True)
        reached = last.end + self._pause_before(count) / 2 if count < len(self._words) else last.end
        self._finished = max(self._finished, reached if last.timed else min(last.end, self._heard))
        if count > self._stable:
            self._used_until = reached
        self.chooser.remember(text, [self._pause_before(at + 1) for at in range(count) if last.timed])
        self._words, self._stable, self._choices = self._words[count:], max(0, self._stable - count), []
        self._number, self._shown = self._number + 1, ("", "")
        return Results(stream=self._stream.stream, segments=[segment], finished=self._finished)

    def _draft(self) -> tuple[str, str]:
        """A word is committed with the mark after it, and so when the next word's choice stands."""
        words, choices = self._words, list(self._choices)
        committed = max(0, min(self._stable, len(choices)) - 1)
        for at in range(len(choices), min(len(words), _MOST_SHOWN)):
            if at and (words[at - 1].last or (len(words) - at < _AHEAD and self._pause_before(at) >= _HIDING_SECONDS)):
                break
            choices.append(Choice("", words[at].text if at else capitalised(words[at].text)))
        texts = written(choices).split()
        return " ".join(texts[:committed]), " ".join(texts[committed:])

    def _segment(self, committed: str, draft: str, end: float, *, final: bool) -> Segment:
        start = min(end, self._words[0].start) if self._words else end
        return Segment(
            lang=self._stream.source,
            segment=self._number,
            committed=committed,
            draft=draft,
            final=final,
            start=start,
            end=end,
        )
