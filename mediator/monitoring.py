"""How the mediator is doing, for its operator. Nothing here names a lecture or a person."""

from pydantic import BaseModel

from mediator import metrics
from mediator.hub import Hub
from mediator.workers import Worker


class WorkerState(BaseModel):
    name: str  # With its model and its device.
    kind: str
    slots: int
    busy: int


class State(BaseModel):
    workers: list[WorkerState]
    lectures: int
    waiting: int
    viewers: int
    longest_lag: float


def state(hub: Hub) -> State:
    lectures = hub.lectures.values()
    return State(
        workers=[WorkerState(name=one.name, kind=_kind(one), slots=one.slots, busy=one.busy) for one in hub.workers],
        lectures=len(lectures),
        waiting=sum(one.ledger.status is not None and one.ledger.status.state == "waiting" for one in lectures),
        viewers=sum(sum(one.viewers.values()) for one in lectures),
        longest_lag=round(max((one.lag for one in lectures if one.lecturer), default=0), 2),
    )


def update_gauges(hub: Hub) -> None:
    now = state(hub)
    metrics.LECTURES.set(now.lectures)
    metrics.WAITING.set(now.waiting)
    metrics.VIEWERS.set(now.viewers)
    for kind in ("speech", "asr", "text", "documents", "mt"):
        workers = [one for one in now.workers if one.kind == kind]
        metrics.WORKERS.labels(kind).set(len(workers))
        metrics.SLOTS.labels(kind).set(sum(one.slots for one in workers))
        metrics.BUSY_SLOTS.labels(kind).set(sum(one.busy for one in workers))


def _kind(worker: Worker) -> str:
    if worker.hears:
        return "speech" if any(len(targets) > 1 for targets in worker.hears.values()) else "asr"
    return "mt" if worker.reads else "text" if worker.polishes else "documents"
