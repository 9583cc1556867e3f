"""Captions whose segments say when each word was spoken."""

from protocol.events import Segment
from workers.recognition.model import Word
from workers.recognition.sentence import Sentence
from workers.streaming.captions import Captions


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
            first, last = (min(max(round(self._seconds(frame), 3), reached), segment.end) for frame in span)
            times.append((first, reached := last))
        return segment.model_copy(update={"times": times})
