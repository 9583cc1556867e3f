"""The work that is waiting, and what to do next. It has no thread and no clock of its own."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from protocol.events import MOST_SEGMENT_CHARACTERS, Segment
from protocol.messages import Adapt, Cancel, Failed, Open, Results, Retarget, Translate
from workers.mt.glossary import Glossary
from workers.mt.jobs import Job, Limits, Translation
from workers.runtime import Order, Reply

Kind = Literal["final", "draft", "backlog"]

_CONTEXT_SEGMENTS, _REMEMBERED_SEGMENTS = 3, 200
_MOST_WAITING = 50_000
_LIVE_SECONDS = 10  # For so long after live text, backlog leaves half of the machine alone.
_REST_FACTOR = 2  # Drafts take a third of one lane's time at most, however slow the model is.


@dataclass(eq=False)
class _Stream:
    number: int
    source: str
    targets: list[str]
    glossary: Glossary = field(default_factory=Glossary)
    finals: dict[int, str] = field(default_factory=dict)
    memories: dict[tuple[int, str], Any] = field(default_factory=dict)
    rests_until: dict[str, float] = field(default_factory=dict)


class _Key(NamedTuple):
    stream: _Stream
    segment: int
    target: str


class Batch(NamedTuple):
    kind: Kind
    keys: list[_Key]
    jobs: list[Job]
    began: float


class Desk:
    def __init__(self, pairs: set[tuple[str, str]], limits: Limits) -> None:
        self._pairs, self._limits = pairs, limits
        self._streams: dict[int, _Stream] = {}
        self._waiting: dict[_Key, tuple[Kind, Segment]] = {}
        self._busy: set[_Key] = set()
        self._running: Counter[Kind] = Counter()
        self._live_until = 0.0

    def reset(self) -> None:
        self._streams, self._waiting = {}, {}

    def take(self, order: Order, now: float) -> list[Reply]:
        if isinstance(order, Open):
            self._drop(order.stream)
            if order.media != "text":
                return [Failed(stream=order.stream, reason="an MT worker takes only text")]
            self._streams[order.stream] = _Stream(order.stream, order.source, [])
        if not (stream := self._streams.get(order.stream)):
            return []
        match order:
            case Open() | Retarget():
                return self._retarget(stream, order.targets)
            case Adapt():
                stream.glossary = Glossary(order.terms, order.language, stream.source)
            case Translate():
                if len(self._waiting) > _MOST_WAITING:
                    return self._fail(stream, "the MT worker is too far behind")
                self._enter(stream, order, now)
            case Cancel():
                self._drop(order.stream)
            case _:
                return self._fail(stream, "a text stream takes no such message")
        return []

    def _retarget(self, stream: _Stream, targets: list[str]) -> list[Reply]:
        if unserved := [target for target in targets if (stream.source, target) not in self._pairs]:
            return self._fail(stream, f"there is no translation from {stream.source[:20]} into {unserved[0][:20]}")
        stream.targets = targets
        stream.memories = {key: memory for key, memory in stream.memories.items() if key[1] in targets}
        self._sweep()
        return []

    def _enter(self, stream: _Stream, order: Translate, now: float) -> None:
        segment = order.segment.model_copy(update={"lang": stream.source})
        if order.urgent:
            self._live_until = now + _LIVE_SECONDS
        if segment.final:
            stream.finals[segment.segment] = segment.text
            if len(stream.finals) > _REMEMBERED_SEGMENTS:
                del stream.finals[next(iter(stream.finals))]
        elif self._limits.draft_seconds is None or segment.segment in stream.finals:
            return
        for target in stream.targets:
            key = _Key(stream, segment.segment, target)
            is_live = order.urgent or self._waiting.get(key, ("backlog",))[0] != "backlog"
            self._waiting[key] = "draft" if not segment.final else "final" if is_live else "backlog", segment

    def next_batch(self, now: float) -> Batch | None:
        """Live finals, then drafts, then backlog. The last two always leave a lane free for the first."""
        limits = self._limits
        backlog = limits.half if now < self._live_until else limits.batches
        most: dict[Kind, int] = {"final": limits.lanes, "draft": limits.half, "backlog": backlog}
        for kind, limit in most.items():
            keys = [key for key in self._free(kind) if kind != "draft" or self._rested_at(key) <= now]
            has_room = kind == "final" or self._running["draft"] + self._running["backlog"] < limits.lanes - 1
            if keys and has_room and self._running[kind] < limit:
                return self._begin(kind, keys, now)
        return None

    def next_draft_at(self, now: float) -> float | None:
        return min((at for key in self._free("draft") if (at := self._rested_at(key)) > now), default=None)

    def _free(self, kind: Kind) -> list[_Key]:
        return [key for key, (waits_as, _) in self._waiting.items() if waits_as == kind and key not in self._busy]

    @staticmethod
    def _rested_at(key: _Key) -> float:
        return key.stream.rests_until.get(key.target, 0)

    def _begin(self, kind: Kind, keys: list[_Key], now: float) -> Batch:
        sizes = {key: len(self._waiting[key][1].text) + 10 for key in keys}
        if kind == "backlog":  # The oldest, with those most like it in length: a batch lasts as long as its longest.
            keys = sorted(keys, key=lambda key: abs(sizes[key] - sizes[keys[0]]))
        batch, characters = Batch(kind, [], [], now), 0
        for key in keys:
            if (characters := characters + sizes[key]) > self._limits.batch_characters and batch.keys:
                break
            stream, number, target = key
            context = [stream.finals[n] for n in range(number - _CONTEXT_SEGMENTS, number) if n in stream.finals]
            memory = stream.memories.pop((number, target), None)
            batch.keys.append(key)
            batch.jobs.append(Job(self._waiting.pop(key)[1], target, stream.glossary, context, memory))
        self._busy.update(batch.keys)
        self._running[kind] += 1
        return batch

    def finish(self, batch: Batch, translations: list[Translation], now: float) -> list[Reply]:
        self._release(batch)
        segments: dict[int, list[Segment]] = {}
        for key, job, (committed, draft, memory) in zip(batch.keys, batch.jobs, translations, strict=True):
            if not self._is_wanted(key):
                continue
            if not job.segment.final:
                key.stream.memories[key.segment, key.target] = memory
                rest = max(self._limits.draft_seconds or 0, _REST_FACTOR * (now - batch.began))
                key.stream.rests_until[key.target] = now + rest
            text = {"committed": committed[:MOST_SEGMENT_CHARACTERS], "draft": draft[:MOST_SEGMENT_CHARACTERS]}
            answer = job.segment.model_copy(update={"lang": key.target, "times": [], **text})
            segments.setdefault(key.stream.number, []).append(answer)
        return [Results(stream=stream, segments=answers) for stream, answers in segments.items()]

    def fail(self, batch: Batch, reason: str) -> list[Reply]:
        self._release(batch)
        return [reply for key in batch.keys if self._is_wanted(key) for reply in self._fail(key.stream, reason)]

    def _release(self, batch: Batch) -> None:
        self._busy.difference_update(batch.keys)
        self._running[batch.kind] -= 1

    def _is_wanted(self, key: _Key) -> bool:
        return self._streams.get(key.stream.number) is key.stream and key.target in key.stream.targets

    def _fail(self, stream: _Stream, reason: str) -> list[Reply]:
        self._drop(stream.number)
        return [Failed(stream=stream.number, reason=reason)]

    def _drop(self, number: int) -> None:
        self._streams.pop(number, None)
        self._sweep()

    def _sweep(self) -> None:
        self._waiting = {key: entry for key, entry in self._waiting.items() if self._is_wanted(key)}
