"""From the key to a running lecture."""

import json
import re
from typing import get_args

import pytest
from playwright.sync_api import expect

from clients import LECTURER_PAGES
from protocol.messages import Cause
from tests.display.logged import MARKUP
from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import OTHER_MACHINE, PHONE, shortened
from tests.pages.lecturing import (
    Teacher,
    assert_no_markup,
    end,
    hear_more,
    press,
    sentences,
    start,
    translator,
)
from tests.pages.scripted import LECTURER_KEY, ScriptedWorker, segment
from tests.support.processes import wait_for

pytest_plugins = ["tests.pages.lecturer_fixtures"]


def test_the_form_waits_for_a_worker_and_remembers_its_choices(lectern, hall, teacher):
    page = lectern(script=shortened(1.9, 2))
    expect(page.get_by_text("No worker is ready yet")).to_be_visible()
    expect(page.get_by_role("button", name="Start the lecture")).to_be_disabled()
    assert page.url == f"{hall.mediator}/lecturer/"
    with ScriptedWorker(hall.mediator) as worker, translator(hall, ["ar", "es", "it", "tr", "uk", "zh"]):
        page.reload()
        page.get_by_label("Title").fill("Graphs")
        page.get_by_label("Your name").fill("Prof. Vogel")
        page.get_by_label("Spoken language").select_option("en")
        page.get_by_label("Add a language").select_option(label="French")
        page.get_by_label("Microphone", exact=True).select_option(label="Fake Audio Input 2")
        page.get_by_text("More options").click()
        page.get_by_label("Keep the audio").check()
        assert_accessible(page)
        page.reload()
        expect(page.locator("#more-summary")).to_have_text("Audio is kept")
        start(page)
        assert page.evaluate("tracks.at(-1).label") == "Fake Audio Input 2"
        hear_more(worker, 0)
        assert (worker.opened.source, worker.opened.targets) == ("en", ["en", "fr"])
    summary = teacher.ask(teacher.latest)
    assert (summary["title"], summary["speaker"], summary["keeps_audio"]) == ("Graphs", "Prof. Vogel", True)


def test_the_form_follows_the_workers_and_keeps_a_language_whose_worker_is_away(lectern, hearer, hall):
    page = lectern(script=shortened(9, 10))
    expect(page.get_by_label("French")).to_be_visible()
    with translator(hall, ["uk"]):
        page.get_by_label("Ukrainian").check()
    expect(page.get_by_label("Ukrainian")).to_have_count(0)
    page.get_by_label("French").check()
    with translator(hall, ["uk"]):
        expect(page.locator("#targets :checked + span")).to_have_text(["French", "Ukrainian"])


def test_a_lecture_shows_its_invitation_audience_and_words(lectern, hearer, seat):
    page = lectern()
    page.get_by_label("Title").fill(MARKUP)
    start(page)
    expect(page.locator("#heading")).to_have_text(MARKUP)
    expect(page.get_by_role("meter")).not_to_have_attribute("aria-valuenow", "0")
    press(page, "Copy link")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.endswith("/join/" + page.locator("#code").inner_text())
    expect(page.get_by_role("link", name="Projector view")).to_have_attribute("href", f"{link}?view=projector&lang=en")
    expect(page.get_by_role("link", name="Overlay for OBS")).to_have_attribute("href", f"{link}?view=overlay&lang=en")

    seat(page, locale="fr")
    press(page, "Show large")
    wait_for(lambda: page.evaluate("document.fullscreenElement?.querySelector('img').naturalWidth"))
    assert page.locator("#poster-qr").bounding_box()["width"] > 400
    press(page, "Close")
    wait_for(lambda: not page.evaluate("Boolean(document.fullscreenElement)"))

    hearer.say(segment(0, MARKUP), segment(1, "A graph", "has"))
    expect(sentences(page)).to_have_text([MARKUP, "A graph has"])
    expect(page.locator("#viewers")).to_have_text("1 viewer")
    expect(page.locator("#viewer-list li")).to_have_text(["French 1"])
    expect(page.locator("#lag")).to_have_text(re.compile(r"Lag \d+(\.\d)? s"))
    assert_no_markup(page)
    assert_accessible(page)
    hearer.say(segment(1, "A graph has nodes."))
    end(page)
    assert page.evaluate("tracks.every((track) => track.readyState === 'ended')")

    page.get_by_role("link", name="New lecture").click()
    expect(start(page).locator("#link")).not_to_have_attribute("href", link)
    expect(sentences(page)).to_have_count(0)


def test_a_german_phone_gets_german_words_that_fit_it(lectern, hearer):
    page = lectern(**PHONE, locale="de-AT", color_scheme="dark")
    expect(page.get_by_label("Gesprochene Sprache")).to_have_value("de")
    expect(page.get_by_label("Englisch")).to_be_checked()
    press(page, "Vorlesung starten")
    expect(page.locator("#lag")).to_have_text(re.compile(r"Verzögerung \d+(,\d)? s"))
    assert page.evaluate("[document.documentElement.lang, document.documentElement.scrollWidth]") == ["de", 390]
    assert_accessible(page)


def test_a_lecturer_is_told_why_subtitles_wait(lectern, hearer):
    first, second = start(lectern()), lectern(locale="de")
    hear_more(hearer, 0)
    press(second, "Vorlesung starten")
    expect(second.get_by_text("Alle Worker sind belegt")).to_be_visible()
    end(first)
    expect(second.locator("#state")).to_have_text("Live")


def test_a_wrong_key_is_named_and_can_be_corrected(lectern, hearer):
    page = lectern(key="wrong-ключ", expected_errors=["401"])
    expect(page.get_by_role("alert")).to_contain_text("The lecturer key is wrong")
    assert_accessible(page)
    page.get_by_label("Lecturer key").fill(LECTURER_KEY)
    press(page, "Continue")
    expect(page.locator("#start")).to_be_enabled()
    page.reload()
    expect(page.locator("#start")).to_be_enabled()


def test_the_next_key_in_a_browser_sees_nothing_of_the_last(lectern, hearer, hall, teacher):
    other = Teacher(hall)
    teacher.ask("/courses", "POST", json={"name": "Secret course"})
    page = lectern(expected_errors=["404"])
    page.get_by_label("Title").fill("Secret title")
    page.get_by_label("Your name").fill("Secret name")
    code = start(page).locator("#code").inner_text()
    page.goto("about:blank")

    page.goto(f"{hall.mediator}/lecturer/#key={other.key}")
    expect(page.locator("#owner")).to_have_text(other.name)
    expect(page.locator("#start")).to_be_enabled()
    assert [field.input_value() for field in page.locator("#title, #speaker").all()] == ["", ""]
    assert "Secret" not in page.content()
    page.goto(f"{hall.mediator}/lecturer/?lecture={code}")
    expect(page.get_by_text("belongs to another key")).to_be_visible()
    expect(page.locator("#no-lectures")).to_be_visible()
    other.leave()

    tab = page.context.new_page()
    tab.goto(f"{hall.mediator}/lecturer/?courses")
    expect(tab.locator("#no-courses")).to_be_visible()
    press(page, "Forget the key")
    for one in page, tab:
        expect(one.get_by_label("Lecturer key")).to_be_visible()
    tab.close()
    stored = page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    assert teacher.key not in stored
    assert other.key not in stored
    page.get_by_label("Lecturer key").fill(teacher.key)
    press(page, "Continue")
    expect(page.get_by_label("Title")).to_have_value("Secret title")


def test_what_an_earlier_version_remembered_goes_to_its_key(lectern, teacher):
    page = lectern(
        script=f"localStorage['simulect.key'] = '\"{teacher.key}\"'; localStorage['simulect.title'] = '\"Old\"'"
    )
    expect(page.get_by_label("Title")).to_have_value("Old")


@pytest.mark.parametrize(
    ("fault", "line"),
    [("NotAllowedError", "blocked. Allow it"), ("NotFoundError", "Plug one in"), ("NotReadableError", "Close other")],
)
def test_a_microphone_that_cannot_be_opened_gives_cause_and_remedy(lectern, hearer, fault, line):
    page = lectern(script=f"microphoneFault = '{fault}'")
    press(page, "Start the lecture")
    expect(page.get_by_role("alert")).to_contain_text(line)
    assert page.evaluate("sent") == []


def test_plain_http_from_another_machine_explains_https(lectern, hall):
    page = lectern(hall.mediator.replace("127.0.0.1", OTHER_MACHINE))
    for words in ["This page needs HTTPS", "--tls-certificate", f"{hall.mediator}/lecturer/"]:
        expect(page.get_by_text(words)).to_be_visible()


def test_every_cause_and_every_named_row_has_words_in_both_languages():
    table = (LECTURER_PAGES / "words.js").read_text("utf-8")
    found = re.findall(r'^  "?([\w-]+)"?: \[\s*(".*?"),\s+(".*"),?\s*\],$', table, re.MULTILINE)
    rows = {name: [json.loads(english), json.loads(german)] for name, english, german in found}
    pages = "".join(path.read_text("utf-8") for path in LECTURER_PAGES.iterdir())
    named = re.findall(r'(?:say\(|counted\(|data-(?:words|label|placeholder|alt)=)"([\w-]+)"', pages)
    asked = [
        name + part
        for name in re.findall(r'(?:agrees|confirmed)\("(\w+)"', pages)
        for part in ("Question", "Consequence", "Answer")
    ]
    assert {*named, *asked, *get_args(Cause)} - {"", "unknown-code"} - rows.keys() == set()
    assert len(rows) == len(re.findall(r"^  \S+: \[", table, re.MULTILINE))
    assert [
        name for name, words in rows.items() if len({frozenset(re.findall(r"{\d}", one)) for one in words}) > 1
    ] == []
