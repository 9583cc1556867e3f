"""A lecture's way from audio to text: a worker that hears it, then a text worker if one serves its languages."""

from collections.abc import Iterable
from typing import cast

from mediator import routing
from mediator.ledger import BadResults, Ledger
from mediator.workers import Listener, Stream, Worker
from protocol.events import Segment
from protocol.messages import Done, Polish, Results


class Hearing:
    """The two streams stand and fall together: whichever fails, the audio is heard again from what is stored."""

    def __init__(self, ledger: Ledger, listener: Listener, hearer: Worker, languages: set[str]) -> None:
        self._ledger, self._listener = ledger, listener
        self.stream = ledger.open(hearer, listener, "audio", languages)
        self.polishing: Stream | None = None
        self.done = False
        self._has_draft = False  # Whether one has been given to the log.

    @property
    def streams(self) -> list[Stream]:
        return [self.stream, *filter(None, [self.polishing])]

    @property
    def must_move(self) -> bool:
        """Whether one of the workers is leaving, and no sentence is under way."""
        return not self._has_draft and self._is_leaving

    @property
    def _is_leaving(self) -> bool:
        return any(stream.worker.leaving for stream in self.streams)

    def take(self, stream: Stream, reply: Results | Done, providers: Iterable[routing.Provider]) -> Results | None:
        """Returns what is ready for the log."""
        if isinstance(reply, Done):
            if stream.finish_at is None:
                raise BadResults("it was done before it was told to finish")
            if self.polishing and stream is self.stream:
                self.polishing.finish(stream.finish_at)
                return None
            self.done = True
            return Results(stream=stream.number, finished=stream.finish_at)
        segments = [one for one in reply.segments if one.lang in self.stream.targets]
        if stream is self.stream:
            if not self.polishing and not self._has_draft:  # Committed text must not change by its joining in.
                self._start_polishing(providers)
            if self.polishing:
                self.polishing.send(Polish(stream=self.polishing.number, segments=segments, finished=reply.finished))
                return None
        if self._is_leaving and any(one.final for one in segments):
            segments = [one for one in segments if one.final]
        self._has_draft = any(not one.final for one in segments) or (self._has_draft and not segments)
        return Results(stream=stream.number, segments=list(map(plain, segments)), finished=reply.finished)

    def cancel(self) -> None:
        for stream in self.streams:
            stream.cancel()

    def _start_polishing(self, providers: Iterable[routing.Provider]) -> None:
        source = self._ledger.record.source
        if polisher := routing.choose_polisher(self.stream.targets, providers):
            bare = source in self.stream.worker.bare
            self.polishing = self._ledger.open(cast(Worker, polisher), self._listener, "spoken", bare=bare)


def plain(segment: Segment) -> Segment:
    """A worker's segment as viewers get it."""
    return segment.model_copy(update={"times": [], "corrected": False})
