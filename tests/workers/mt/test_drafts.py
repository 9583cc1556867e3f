from itertools import pairwise

import pytest

from lab.screen import Screen
from protocol.terms import Term
from tests.workers.mt.helpers import segment, speak, translate
from workers.mt.glossary import Glossary
from workers.mt.jobs import Job
from workers.mt.words import group, spell

LONG = (
    "Today we will look at graphs, which are made of points and lines, and we will see why they are useful "
    "for the people who plan the roads and the railways of a large country like ours."
)


def steady(translations):
    screen = Screen()
    for seconds, (committed, draft, _) in enumerate(translations):
        screen.show(0, f"{committed} {draft}", seconds)
    for earlier, later in pairwise(translations):
        assert later.committed.startswith(earlier.committed)
        assert not (earlier.committed and later.committed[len(earlier.committed) :][:1].isalnum())
    assert not translations[-1].draft
    return screen


def test_a_draft_comes_early_and_stays(t5):
    translations = speak(t5, LONG, step=4)
    screen = steady(translations)
    assert screen.erasure <= 0.2
    assert translations[1].draft
    assert translations[-2].committed
    assert len(screen.words) == pytest.approx(len(translate(t5, [LONG])[0].split()), rel=0.2)


def test_terms_and_formulas_hold_from_draft_to_final(t5):
    terms = [Term(text="field", translations={"de": "Körper"})]
    translations = speak(t5, "It is good. In this field we know that a² + b² = c² is always true.", terms=terms, step=3)
    steady(translations)
    assert translations[-1].committed.count("Körper") == translations[-1].committed.count("a² + b² = c²") == 1
    assert translations[-1].committed.count("a²") == 1
    assert not any("ZX" in one.committed + one.draft or "Feld" in one.draft for one in translations)


@pytest.mark.parametrize("first", [segment("", LONG, final=False), segment(LONG, final=False)])
def test_words_that_the_recogniser_takes_back_leave_the_translation(t5, first):
    (draft,) = t5.translate([Job(first, "de", Glossary())])
    assert bool(draft.committed) == bool(first.committed)
    (final,) = t5.translate([Job(segment("The cat sleeps."), "de", Glossary(), memory=draft.memory)])
    assert final.committed == translate(t5, ["The cat sleeps."])[0]


def test_chinese_has_words_without_spaces():
    words = group(["▁", "这", "是", "BER", "T", "模型", "，", "2", "0", "▁GB", "__zh__", "。"], frozenset({"__zh__"}))
    assert [word.text for word in words] == [" 这", "是", "BERT", "模型，", "20", " GB。"]
    assert spell(words) == " 这是BERT模型，20 GB。"
