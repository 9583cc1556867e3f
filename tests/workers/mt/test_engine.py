import threading

import pytest

from protocol.messages import Adapt, Cancel, Failed, Open, Retarget, Service, Translate
from protocol.terms import Term
from tests.workers.mt.helpers import Line, segment
from workers.mt.desk import Desk
from workers.mt.engine import MtEngine
from workers.mt.jobs import Limits, Translation

LIMITS = Limits(batches=2, batch_characters=100, draft_seconds=0.5)


@pytest.fixture
def desk():
    desk = Desk({("en", "de"), ("en", "fr")}, LIMITS)
    desk.take(Open(stream=1, media="text", source="en", targets=["de"]), 0)
    return desk


def give(desk, text, number, *, final=True, urgent=True):
    return desk.take(Translate(stream=1, segment=segment(text, number=number, final=final), urgent=urgent), 0)


def answer(desk, batch, now=0):
    return desk.finish(batch, [Translation(job.segment.text.upper(), memory=job) for job in batch.jobs], now)


def texts(batch):
    return [job.segment.text for job in batch.jobs]


def test_live_finals_then_the_newest_draft_then_backlog(desk):
    give(desk, "old", 0, urgent=False)
    give(desk, "a", 5, final=False)
    give(desk, "a b", 5, final=False)
    give(desk, "live", 4)
    batches = [desk.next_batch(0) for _ in range(3)]
    assert list(map(texts, batches)) == [["live"], ["a b"], ["old"]]
    assert batches[1].jobs[0].context == ["live"]


def test_drafts_rest_but_their_final_does_not_and_gets_their_memory(desk):
    give(desk, "a", 0, final=False)
    first = desk.next_batch(0)
    give(desk, "a b", 0, final=False)
    assert desk.next_batch(0) is None
    answer(desk, first, 1)
    assert (desk.next_batch(1), desk.next_draft_at(1)) == (None, 3)
    give(desk, "a b c.", 0)
    (job,) = desk.next_batch(1).jobs
    assert (job.segment.text, job.memory) == ("a b c.", first.jobs[0])


@pytest.mark.parametrize("order", [Cancel(stream=1), Retarget(stream=1, targets=["fr"]), None])
def test_work_that_is_no_longer_wanted_gets_no_answer(desk, order):
    give(desk, "running", 0)
    batch = desk.next_batch(0)
    give(desk, "waiting", 1)
    if order:
        desk.take(order, 0)
    else:
        desk.reset()
        desk.take(Open(stream=1, media="text", source="en", targets=["de"]), 0)
    assert (answer(desk, batch), desk.next_batch(0)) == ([], None)


def test_an_unserved_language_fails_the_stream(desk):
    assert desk.take(Retarget(stream=1, targets=["zh"]), 0) == [
        Failed(stream=1, reason="there is no translation from en into zh")
    ]
    assert (give(desk, "late", 0), desk.next_batch(0)) == ([], None)


class Scripted:
    description, limits = "scripted", LIMITS
    services = [Service(media="text", source="en", target="de")]

    def __init__(self):
        self.stuck, self.release = threading.Semaphore(0), threading.Event()

    def translate(self, jobs):
        if jobs[0].segment.text.startswith("slow"):
            self.stuck.release()
            self.release.wait(300)
        return [Translation(str(1 // len(job.segment.text))) for job in jobs]


def test_neither_stuck_backlog_nor_another_streams_fault_holds_up_live_text():
    line = Line(MtEngine(translator := Scripted(), 4))
    for stream in (1, 2):
        line.open(stream, "de")
    for number in range(6):
        line.ask(1, "slow" * 30, number, urgent=False)
    assert all(translator.stuck.acquire(timeout=300) for _ in range(LIMITS.batches))
    line.ask(2, "")
    assert line.reply() == Failed(stream=2, reason="an error in the MT worker")
    line.ask(1, "live", 9)
    assert line.segments(1)[0].segment == 9
    translator.release.set()
    assert sorted(one.segment for one in line.segments(6)) == list(range(6))
    line.engine.close()


def test_each_final_is_answered_in_every_target_with_the_glossary(t5):
    line = Line(MtEngine(t5, 2))
    line.open(1, "de", "fr")
    line.send(Adapt(stream=1, language="en", terms=[Term(text="house", translations={"de": "Gebäude"})]))
    line.ask(1, "The house is small.", 3)
    line.ask(1, "", 0, urgent=False)
    assert set(map(repr, line.segments(4))) == {
        repr(segment(text, number=number, lang=lang))
        for lang, number, text in [
            ("de", 3, "Das Gebäude ist klein."),
            ("fr", 3, "La maison est petite."),
            ("de", 0, ""),
            ("fr", 0, ""),
        ]
    }
    line.engine.close()
