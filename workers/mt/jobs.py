"""What the engine asks of a translator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from protocol.events import Segment
from protocol.messages import Service
from workers.mt.glossary import Glossary


@dataclass(frozen=True)
class Job:
    segment: Segment
    target: str
    glossary: Glossary
    context: Sequence[str] = ()  # The sentences before it.
    memory: Any = None  # From the translation of this segment's last draft.


class Translation(NamedTuple):
    committed: str
    draft: str = ""
    memory: Any = None


class Limits(NamedTuple):
    batches: int  # How many the machine or the endpoint takes at once.
    batch_characters: int  # A batch always holds one job.
    draft_seconds: float | None  # The least rest between two drafts. None for no drafts.

    @property
    def half(self) -> int:
        """During a lecture, drafts and backlog each get this many."""
        return max(1, self.batches // 2)

    @property
    def lanes(self) -> int:
        """One is always left for live finals."""
        return max(self.batches, 2 * self.half) + 1


class Translator(Protocol):
    @property
    def description(self) -> str: ...

    @property
    def services(self) -> list[Service]: ...

    @property
    def limits(self) -> Limits: ...

    def translate(self, jobs: Sequence[Job]) -> list[Translation]:
        """Called from several threads at once. A `SimulectError` fails the jobs' streams, and holds no lecture text."""
