"""A lecture's text stages. They follow the transcript and catch up from the log, so they never hold it up."""

import heapq
from collections.abc import Collection, Iterable
from typing import cast

from mediator.hearing import plain
from mediator.ledger import Ledger
from mediator.routing import Plan, Provider, Stage
from mediator.workers import Listener, Stream, Worker
from protocol.events import Segment

_OUTSTANDING_SEGMENTS = 128  # How far a stage's backlog is handed over at once.


class Translation:
    def __init__(self, ledger: Ledger, listener: Listener) -> None:
        self._ledger, self._listener = ledger, listener
        self.streams: dict[Stage, Stream] = {}
        self._heard: set[str] = set()
        self._filled: set[str] = set()  # Languages whose holes wait for their MT worker if it goes.

    @property
    def settled(self) -> bool:
        """Whether every stage has translated all there is."""
        return not any(self._owed(stage, stream) for stage, stream in self.streams.items())

    def is_staffed(self, plan: Plan) -> bool:
        """Whether nothing waits for a text worker's slot."""
        return plan.stages.keys() <= self.streams.keys() and not any(map(self._ledger.holes, plan.heard))

    async def follow(self, plan: Plan, providers: Collection[Provider]) -> None:
        """Run the plan's stages and no others, and see to the segments that its languages lack."""
        self._heard = plan.heard
        stages = {stage: set(targets) for stage, targets in plan.stages.items()}
        for language in sorted(plan.heard):
            if holes := self._ledger.holes(language):
                if stage := self._filler(language, providers):
                    stages.setdefault(stage, set()).add(language)
                    self._filled.add(language)
                elif language not in self._filled:
                    await self._ledger.leave_untranslated(language, holes)
        for stage in self.streams.keys() - stages.keys():
            self.streams.pop(stage).cancel()
        for stage, targets in stages.items():
            if stage not in self.streams and stage.provider.load < 1:
                worker = cast(Worker, stage.provider)
                self.streams[stage] = self._ledger.open(worker, self._listener, "text", targets, source=stage.source)
        for stage, stream in list(self.streams.items()):
            stream.retarget(stages[stage])
            stream.adapt(self._ledger.record.source, self._ledger.terms)
            await self._catch_up(stage, stream)

    def forward(self, segments: Iterable[Segment]) -> None:
        """Hand the newest of what was just stored to the stages that translate from it. The rest is backlog."""
        for segment in segments:
            if segment.segment + 1 >= self._ledger.record.next_segment:
                for stage, stream in self.streams.items():
                    if stage.source == segment.lang and stream.targets - self._heard:
                        stream.translate(segment, urgent=True)

    async def store(self, stream: Stream, segments: Iterable[Segment]) -> bool:
        """A language that comes from the audio takes only finals from here. Tells whether any final was new."""
        kept = [one for one in segments if one.lang in stream.targets and (one.final or one.lang not in self._heard)]
        fresh = await self._ledger.store_translated(map(plain, kept))
        self.forward(fresh)
        return any(one.final for one in fresh)

    def drop(self, stream: Stream) -> None:
        stream.cancel()
        self.streams = {stage: other for stage, other in self.streams.items() if other is not stream}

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
        while numbers := self._next_to_ask(stage, stream):
            stored = {one.segment: one for one in await self._ledger.read(stage.source, numbers)}
            for segment in map(stored.__getitem__, numbers):
                if segment.lang == stage.source:
                    stream.translate(segment, urgent=False)
                    continue
                for target in stream.targets:  # It was left untranslated on the way here.
                    await self._ledger.leave_untranslated(target, {segment.segment} - self._ledger.finals(target))

    def _next_to_ask(self, stage: Stage, stream: Stream) -> list[int]:
        """In a talk the newest come first, since viewers are looking at those. A text is read from its start."""
        owed, first = self._owed(stage, stream), heapq.nlargest if self._ledger.record.has_audio else heapq.nsmallest
        return first(_OUTSTANDING_SEGMENTS - len(owed & stream.asked), owed - stream.asked)
