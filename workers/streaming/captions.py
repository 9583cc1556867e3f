"""A stream's texts as the numbered, timed segments of the protocol."""

from collections.abc import Sequence
from typing import Protocol

from protocol.events import Segment
from protocol.messages import Open, Results
from workers.streaming.model import FRAME_SECONDS

_REPORT_FRAMES = 12  # Silence is reported as finished about once a second.


class Written(Protocol):
    @property
    def language(self) -> str: ...

    @property
    def tokens(self) -> Sequence[object]: ...

    @property
    def committed(self) -> int:
        """How many tokens can no longer change."""

    def spell(self, start: int = 0, end: int | None = None) -> str: ...


class Captions:
    def __init__(self, stream: Open) -> None:
        self._stream, self._number = stream, stream.first_segment
        self._shown: dict[str, tuple[str, str]] = {}
        self._finished = 0
        self._results: list[Results] = []
        self.heard_seconds = 0.0

    def take(self) -> list[Results]:
        taken, self._results = self._results, []
        return taken

    def draft(self, texts: Sequence[Written], start: int, end: int) -> None:
        """Only what has changed is sent."""
        parts = {text.language: (text.spell(0, text.committed), text.spell(text.committed)) for text in texts}
        if changed := {
            language: part for language, part in parts.items() if part != self._shown.get(language, ("", ""))
        }:
            self._shown |= changed
            segments = [self._segment(language, *part, start, end, final=False) for language, part in changed.items()]
            self._results.append(Results(stream=self._stream.stream, segments=segments))

    def final(self, texts: Sequence[Written], start: int, end: int) -> None:
        """The transcript comes first. With no words in it, and none shown before, the audio uses up no number."""
        segments = []
        if texts[0].tokens or self._shown:
            segments = [self._segment(text.language, text.spell(), "", start, end, final=True) for text in texts]
            self._number += 1
        self._shown, self._finished = {}, end
        self._results.append(Results(stream=self._stream.stream, segments=segments, finished=self._seconds(end)))

    def silence(self, until: int) -> None:
        if until - self._finished >= _REPORT_FRAMES:
            self._finished = until
            self._results.append(Results(stream=self._stream.stream, finished=self._seconds(until)))

    def _segment(self, language: str, committed: str, draft: str, start: int, end: int, *, final: bool) -> Segment:
        times = {"start": round(self._seconds(start), 3), "end": round(self._seconds(end), 3)}
        return Segment(lang=language, segment=self._number, committed=committed, draft=draft, final=final, **times)

    def _seconds(self, frame: int) -> float:
        """The last frame is filled up with silence that was never sent."""
        return round(self._stream.offset + min(frame * FRAME_SECONDS, self.heard_seconds), 7)
