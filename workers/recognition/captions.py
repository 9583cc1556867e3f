"""Captions whose segments say when each word was spoken."""

from protocol.events import Segment
from workers.recognition.model import Word
from workers.recognition.sentence import Sentence
from workers.streaming.captions import Captions
from workers.streaming.model import FRAME_SECONDS


class TimedCaptions(Captions):
    _words: list[Word]

    def show(self, sentence: Sentence, end: int, *, final: bool) -> None:
        self._words = sentence.tokens
        (self.final if final else self.draft)([sentence], sentence.start, end)

    def _segment(self, language: str, committed: str, draft: str, start: int, end: int, *, final: bool) -> Segment:
        segment = super()._segment(language, committed, draft, start, end, final=final)
        spans = [(word.start, word.end) for word in self._words]
        if len(spans) != len(segment.text.split()):  # A language without spaces.
            spans = [(spans[0][0], spans[-1][1])]
        times, reached = [], segment.start
        for span in spans:
            moments = (round(segment.start + (frame - start) * FRAME_SECONDS, 3) for frame in span)
            first, last = (min(max(moment, reached), segment.end) for moment in moments)
            times.append((first, reached := last))
        return segment.model_copy(update={"times": times})
