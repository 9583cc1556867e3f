"""The speech engine with real models: streams, slots, languages and falling behind."""

import pytest

from lab.measures import word_error_rate
from protocol.messages import Cancel, Failed, Finish, Open, Retarget
from protocol.pcm import WORKER_FORMAT
from protocol.settings import Settings
from simulect.demo import SAMPLE
from tests.support.listening import AT_ONCE, Heard, clip, listen
from tests.support.processes import TINY_MODEL
from workers import calibration
from workers.compute.device import Device
from workers.loading import load_speech_engine
from workers.runtime import Audio
from workers.streaming.listener import Listener
from workers.streaming.pace import PACES

SENTENCES = SAMPLE.with_suffix(".txt").read_text().splitlines()
STEP = WORKER_FORMAT.offset(0.48)


def opening(stream, targets=(), **options):
    return Open(stream=stream, media="audio", source="en", targets=list(targets), **options)


def feed(engine, audio, heard):
    """Give each stream its audio, side by side, and finish them."""
    for at in range(0, max(map(len, audio.values())), STEP):
        engine.turn(
            [Audio(n, pcm[at : at + STEP]) for n, pcm in audio.items()], lambda reply: heard[reply.stream](reply)
        )
    orders = [Finish(stream=n) for n in audio]
    while engine.turn(orders, lambda reply: heard[reply.stream](reply)):
        orders = []


def test_a_live_lecture_comes_as_sentences_with_steady_drafts(canary, sample):
    heard = listen(canary, clip(sample, 0, 22.4), "en", ["de"], 0.24)
    assert (
        word_error_rate(
            " ".join(SENTENCES[:5]).replace("three hundred", "300"), heard.text("en").replace("three hundred", "300")
        )
        < 4
    )
    assert len(heard.finals("en")) in (4, 5)
    assert [(one.start, one.end) for one in heard.finals("de")] == [(one.start, one.end) for one in heard.finals("en")]
    assert "sieben Brücken" in heard.text("de")
    assert all(screen.erasure <= 0.2 for screen in heard.screens.values())
    first_sentence = heard.screens["en"].segments[0]
    assert first_sentence[3].seconds < heard.finals("en")[0].end - 1


def test_a_backlog_is_worked_off_as_sentences_without_drafts(canary, sample):
    heard = listen(canary, sample, "en", ["de"], AT_ONCE)
    assert all(one.final for one in heard.events)
    assert word_error_rate(" ".join(SENTENCES), heard.text("en")) < 4
    assert len(heard.finals("en")) >= len(SENTENCES) - 3


def test_a_lecture_that_falls_behind_mid_sentence_loses_nothing_and_gets_drafts_again(canary, sample):
    heard = Heard()
    canary.reset()
    canary.turn([opening(0)], heard)
    for at in range(0, WORKER_FORMAT.offset(12.48), STEP):
        canary.turn([Audio(0, sample[at : at + STEP])], heard)
    orders = [Audio(0, clip(sample, 12.48, 56))]
    while canary.turn(orders, heard):
        orders = []
    feed(canary, {0: clip(sample, 56)}, {0: heard})
    assert word_error_rate(" ".join(SENTENCES), heard.text("en")) < 4
    assert any(one.end > 60 for one in heard.events if not one.final)


def test_lectures_in_one_batch_get_the_text_that_they_get_alone(canary, sample):
    audio = {0: clip(sample, 0, 8.64), 1: clip(sample, 23.5, 32.14)}
    heard = {n: Heard() for n in audio}
    canary.reset()
    canary.turn([opening(n, ["de"]) for n in audio], None)
    feed(canary, audio, heard)
    for n, pcm in audio.items():
        assert word_error_rate(listen(canary, pcm, "en", ["de"]).text("en"), heard[n].text("en")) == 0


def test_a_lecture_that_catches_up_does_not_hold_up_a_live_one(tiny, sample):
    heard = {0: Heard(), 1: Heard()}
    tiny.reset()
    orders = [opening(0), opening(1), Audio(0, clip(sample, 0, 40)), Audio(1, clip(sample, 0, 2.4))]
    assert tiny.turn(orders, lambda reply: heard[reply.stream](reply))
    assert heard[1].events
    assert not heard[0].events
    feed(tiny, {0: clip(sample, 40, 41), 1: clip(sample, 2.4, 4)}, heard)
    assert "seven bridges" in heard[0].text("en")


def test_a_replay_carries_on_the_lectures_numbers_and_times(tiny, sample):
    heard = Heard(first_segment=7)
    tiny.reset()
    tiny.turn([opening(0, offset=100, first_segment=7)], heard)
    feed(tiny, {0: clip(sample, 0, 3.99)}, {0: heard})
    assert "lecture" in heard.text("en")
    assert heard.events[0].segment == 7
    assert 100 <= heard.events[-1].start < heard.events[-1].end <= heard.finished <= 103.99


def test_a_language_that_is_added_begins_with_the_present_sentence(canary, sample):
    heard = Heard()
    canary.reset()
    canary.turn([opening(0), Audio(0, clip(sample, 0, 2.4))], heard)
    canary.turn([Retarget(stream=0, targets=["en", "fr"])], heard)
    feed(canary, {0: clip(sample, 2.4, 4)}, {0: heard})
    assert heard.text("fr").startswith("Bonjour")


def test_slots_are_reserved_on_acceptance_and_freed_by_cancelling(tiny):
    replies = []
    tiny.reset()
    tiny.turn([opening(0), opening(1), opening(2), Cancel(stream=0), opening(3)], replies.append)
    assert replies == [Failed(stream=2, reason="no slot is free")]


def test_an_unserved_pair_fails_its_stream(tiny):
    replies = []
    tiny.reset()
    tiny.turn([opening(0, ["de"]), Audio(0, bytes(STEP))], replies.append)
    assert replies == [Failed(stream=0, reason="this worker cannot turn en into de")]


def test_a_fault_in_one_stream_leaves_the_other_running(tiny, sample, monkeypatch):
    step, failures, heard = Listener.step, [], Heard()
    monkeypatch.setattr(Listener, "step", lambda listener: step(listener) if listener.source == "en" else 1 / 0)
    tiny.reset()
    tiny.turn([Open(stream=0, media="audio", source="de", targets=[]), opening(1)], None)
    feed(tiny, {0: clip(sample, 0, 4), 1: clip(sample, 0, 4)}, {0: failures.append, 1: heard})
    assert [type(reply) for reply in failures] == [Failed]
    assert "lecture" in heard.text("en")


@pytest.mark.parametrize(
    ("fixed", "each", "slots"), [(0.9, 0.5, 1), (0.05, 0.08, 4), (0.05, 0.06, 5), (0.0145, 0.0009, 400)]
)
def test_a_worker_offers_the_slots_that_its_measured_steps_allow(monkeypatch, fixed, each, slots):
    monkeypatch.setattr(calibration, "rehearse", lambda model, pace, lectures: fixed + each * lectures - 1e-9)
    assert calibration.count_slots(None, Device("test"), PACES["balanced"]) == slots


def test_a_worker_measures_itself_unless_it_is_given_its_slots(tiny):
    assert tiny.slots == 2
    assert load_speech_engine(Settings(speech=TINY_MODEL, device="cpu")).slots >= 1
