"""A lecture's text stages. They follow the transcript and catch up from the log, so they never hold it up."""

import heapq
from collections.abc import Callable, Collection, Iterable
from typing import cast

from mediator.ledger import Ledger
from mediator.routing import Plan, Provider, Stage
from mediator.workers import Listener, Stream, Worker
from protocol.events import Segment

_OUTSTANDING_SEGMENTS = 8  # How far a stage's backlog is handed over at once.
_REST_SECONDS = 2  # Before a stage that failed is opened again.


class Translation:
    def __init__(self, ledger: Ledger, listener: Listener, clock: Callable[[], float]) -> None:
        self._ledger, self._listener, self._clock = ledger, listener, clock
        self.streams: dict[Stage, Stream] = {}
        self._failed_at: dict[Provider, float] = {}
        self._heard: set[str] = set()

    def usable(self, providers: Iterable[Provider]) -> list[Provider]:
        """Without those that have just failed this lecture, so that another gets its turn."""
        self._failed_at = {one: at for one, at in self._failed_at.items() if self._clock() - at < _REST_SECONDS}
        return [provider for provider in providers if provider not in self._failed_at]

    @property
    def settled(self) -> bool:
        """Whether every stage has translated all there is."""
        return not any(self._owed(stage, stream) for stage, stream in self.streams.items())

    async def follow(self, plan: Plan, providers: Collection[Provider]) -> None:
        """Run the plan's stages and no others, and see to the segments that its languages lack."""
        self._heard = plan.heard
        stages = {stage: set(targets) for stage, targets in plan.stages.items()}
        for language in sorted(plan.heard):
            if holes := self._ledger.holes(language):
                if stage := self._filler(language, providers):
                    stages.setdefault(stage, set()).add(language)
                else:
                    await self._ledger.leave_untranslated(language, holes)
        for stage in self.streams.keys() - stages.keys():
            self.streams.pop(stage).cancel()
        for stage, targets in stages.items():
            if stage not in self.streams and stage.provider.load < 1:
                self.streams[stage] = cast(Worker, stage.provider).open(self._listener, "text", stage.source, targets)
        for stage, stream in list(self.streams.items()):
            stream.retarget(stages[stage])
            await self._catch_up(stage, stream)

    def forward(self, segments: Iterable[Segment]) -> None:
        """Hand newly stored segments to the stages that translate from their language."""
        for segment in segments:
            for stage, stream in self.streams.items():
                if stage.source == segment.lang and stream.targets - self._heard:
                    stream.translate(segment, urgent=segment.segment + 1 >= self._ledger.record.next_segment)

    async def store(self, stream: Stream, segments: Iterable[Segment]) -> bool:
        """A language that comes from the audio takes only finals from here. Tells whether any final was new."""
        kept = [one for one in segments if one.lang in stream.targets and (one.final or one.lang not in self._heard)]
        fresh = await self._ledger.store_translated(kept)
        self.forward(fresh)
        return any(one.final for one in fresh)

    def drop(self, stream: Stream) -> None:
        stream.cancel()
        self.streams = {stage: other for stage, other in self.streams.items() if other is not stream}
        self._failed_at[stream.worker] = self._clock()

    def close(self) -> None:
        while self.streams:
            self.streams.popitem()[1].cancel()

    def _filler(self, language: str, providers: Iterable[Provider]) -> Stage | None:
        source = self._ledger.record.source
        able = [Stage(one, source) for one in providers if language in one.reads.get(source, {})]
        return min(able, key=lambda stage: (stage not in self.streams, stage.provider.load), default=None)

    def _owed(self, stage: Stage, stream: Stream) -> set[int]:
        return self._ledger.finals(stage.source) - set.intersection(*map(self._ledger.finals, stream.targets))

    async def _catch_up(self, stage: Stage, stream: Stream) -> None:
        """The newest come first: they are what a viewer is looking at."""
        while numbers := self._next_to_ask(stage, stream):
            for segment in reversed(await self._ledger.read(stage.source, numbers)):
                if segment.lang == stage.source:
                    stream.translate(segment, urgent=False)
                    continue
                for target in stream.targets:  # It was left untranslated on the way here.
                    await self._ledger.leave_untranslated(target, {segment.segment} - self._ledger.finals(target))

    def _next_to_ask(self, stage: Stage, stream: Stream) -> list[int]:
        owed = self._owed(stage, stream)
        return heapq.nlargest(_OUTSTANDING_SEGMENTS - len(owed & stream.asked), owed - stream.asked)
