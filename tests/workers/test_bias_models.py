"""Terms, the glossary and names with real models."""

from functools import partial

import pytest

from lab.samples import load_sample
from lab.terms import Adapted, unrelated_terms
from protocol.audio import to_samples
from protocol.messages import Adapt, Finish, Open
from protocol.terms import Term
from tests.support.listening import AT_ONCE, Heard, clip, line_audio, listen
from workers.runtime import Audio
from workers.streaming.bias import Bias
from workers.streaming.model import FRAME_SAMPLES
from workers.streaming.steering import demands, steer
from workers.streaming.work import perform
from workers.streaming.writing import Window

NAMES = [Term(text="Siyu Yuan", keep=True), Term(text="Fudan University")]


@pytest.fixture(scope="module")
def greeting(shared):
    return line_audio(shared, "en-talk-2", 0, 1)


def test_misheard_names_come_right_in_the_transcript_and_the_translation(canary, greeting):
    plain = listen(canary, greeting, "en", ["de"], AT_ONCE)
    heard = listen(Adapted(canary, "en", NAMES), greeting, "en", ["de"], AT_ONCE)
    assert "Siyu" not in plain.text("en") + plain.text("de")
    assert "Siyu Yuan from Fudan University" in heard.text("en")
    assert "Siyu Yuan" in heard.text("de")


def test_terms_that_come_mid_sentence_hold_for_the_rest_of_it(canary, shared):
    pcm, heard = clip(shared / "speech" / "en-talk-1.flac", 0, 6.24), Heard()
    canary.reset()
    canary.turn([Open(stream=0, media="audio", source="en", targets=[])], heard)
    for step in range(13):
        terms = [Adapt(stream=0, language="en", terms=[Term(text="University of Trento")])] * (step == 4)
        canary.turn([*terms, Audio(0, clip(pcm, 0.48 * step, 0.48 * (step + 1)))], heard)
    orders = [Finish(stream=0)]
    while canary.turn(orders, heard):
        orders = []
    drafts = ["University of Trento" in one.text for one in heard.events if one.segment == 0]
    assert all(drafts[drafts.index(True) :])


@pytest.mark.parametrize("model", ["canary", "tiny"])
def test_terms_that_were_not_said_change_nothing(request, model, sample, shared):
    engine, pcm = request.getfixturevalue(model), clip(sample, 0, 14)
    near = [
        Term(text=text) for text in ["grass theory", "Puzzel", "RIVR", "Seven Fridges", "lecturer", "<|endoftext|>"]
    ]
    unrelated = unrelated_terms(load_sample(str(shared / "speech" / "en-talk-2.flac")))
    plain = listen(engine, pcm, "en", [], AT_ONCE).text("en")
    assert listen(Adapted(engine, "en", near + unrelated), pcm, "en", [], AT_ONCE).text("en") == plain


@pytest.mark.parametrize("step_seconds", [AT_ONCE, 0.48])
def test_the_glossary_holds_in_a_translation(canary, shared, step_seconds):
    glossary = {"Amsel": "ouzel", "Flügel": "pinion", "Körper": "field"}
    terms = [Term(text=text, translations={"en": english}) for text, english in glossary.items()]
    heard = listen(Adapted(canary, "de", terms), line_audio(shared, "de-read-1", 3, 4), "de", ["en"], step_seconds)
    text = heard.text("en")
    assert text.startswith("The ouzel ")
    assert [text.count(word) for word in ("ouzel", " pinions ", "wings", "field")] == [1, 1, 0, 0]


def test_a_name_with_titles_is_not_translated_though_no_list_has_it(canary, shared):
    """No recording has such a name, so one is put into a transcript. The translation still hears a bird."""
    canary.reset()
    studio, samples = canary._studio, to_samples(line_audio(shared, "de-read-1", 3, 4))
    window = Window(0, len(samples) // FRAME_SAMPLES, whole=True)

    def rename(trials):
        trials.make((yield from trials.weigh(0, trials.text.word_starts[2], "Prof. Dr. Amsel")))

    def work():
        yield from studio.encode(0, 0, samples[: window.frames * FRAME_SAMPLES])
        transcript = yield from studio.write_once(studio.blank("de", "de"), window)
        transcript = yield from studio.revise_once(transcript, window, rename)
        own = yield from studio.write_once(studio.blank("de", "en"), window)
        wanted = demands(Bias([], "de"), transcript, "en")
        return own.spell(), (yield from studio.revise_once(own, window, partial(steer, wanted))).spell()

    own, steered = perform(canary._model, work())
    assert steered.endswith("Prof. Dr. Amsel " + own.split(maxsplit=2)[2])
