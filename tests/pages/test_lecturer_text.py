"""Typing, correcting and erasing, and the lecture afterwards."""

import re
from contextlib import ExitStack

import httpx
from playwright.sync_api import expect
from websockets.sync.client import connect

from protocol.dialling import websocket_url
from protocol.messages import VIEWER_PATH, Watch
from tests.display.logged import MARKUP
from tests.pages.accessibility import assert_accessible
from tests.pages.lecturing import (
    OFFLINE,
    assert_no_markup,
    end,
    hear_more,
    press,
    send,
    sentences,
    start,
    translator,
)
from tests.pages.relay import Relay
from tests.pages.scripted import segment
from tests.support.processes import wait_for

pytest_plugins = ["tests.pages.lecturer_fixtures"]


def start_typing(page):
    page.get_by_text("More options").click()
    page.get_by_label("Type the text").check()
    page.get_by_label("German").check()
    return start(page)


def correct(page, old, new):
    page.get_by_role("button", name=old, exact=True).click()
    page.get_by_label("Sentence", exact=True).fill(new)
    page.keyboard.press("Enter")


def test_typed_and_pasted_text_arrives_once_and_needs_no_microphone(lectern, hearer, hall, teacher):
    lines = [f"Line {number} {'🙂 word ' * 110}ends." for number in range(100)]  # More than may be under way at once.
    with translator(hall), Relay(hall.mediator) as relay:
        page = start_typing(lectern(relay.url, expected_errors=OFFLINE))
        send(page, MARKUP)
        expect(sentences(page)).to_have_text([MARKUP])
        relay.cut()
        send(page, "\n".join(lines))
        expect(page.locator("#unsent")).to_contain_text("Your text is kept")
        page.evaluate("WebSocket.prototype.send = () => {}")
        relay.mend()
        page.reload()
        expect(sentences(page)).to_have_count(101)

        send(page, "word " * 50_000)
        expect(page.locator("#toast")).to_contain_text("At most 200,000 characters")
        assert len(page.locator("#typed").input_value()) == 250_000
        end(page)
    assert teacher.text() == [MARKUP, *lines]
    assert teacher.text("de")[-1] == lines[-1].upper()
    assert page.evaluate("tracks") == []
    assert_no_markup(page)


def test_a_lecture_that_stops_gives_back_what_it_could_not_send(lectern, hearer, teacher):
    page = start(lectern(expected_errors=["404"]))
    page.evaluate("WebSocket.prototype.send = () => {}")
    send(page, "Worth keeping.")
    teacher.ask(teacher.latest, "DELETE")
    expect(page.locator("#fault")).to_contain_text("deleted")
    expect(page.locator("#typed")).to_be_visible()
    expect(page.locator("#typed")).to_have_value("Worth keeping.")


def test_a_correction_reaches_viewers_and_is_translated_again(lectern, hearer, hall, teacher, seat):
    with translator(hall):
        page = start_typing(lectern())
        send(page, "A giraffe has nodes.\nMy PIN is 4711.")
        student = seat(page, locale="de")
        expect(student.locator("#transcript")).to_contain_text("A GIRAFFE HAS NODES.")
        correct(page, "A giraffe has nodes.", f"A graph has {MARKUP}.")
        expect(page.locator("#toast")).to_contain_text("Translated again: German.")
        expect(student.locator("#transcript")).to_contain_text(f"A GRAPH HAS {MARKUP.upper()}.")

        page.get_by_role("region", name="Transcript").focus()
        page.keyboard.press("ArrowUp")
        page.keyboard.press("Enter")
        assert_accessible(page)
        press(page, "Erase")
        page.locator("#confirmation").get_by_role("button", name="Cancel").click()
        assert teacher.text()[1] == "My PIN is 4711."
        press(page, "Erase")
        press(page, "Erase it")
        expect(sentences(page)).to_have_text([f"A graph has {MARKUP}."])
        expect(student.locator("#transcript")).not_to_contain_text("4711")

        page.get_by_label("Language of the text").select_option("de")
        send(page, "Next.")
        expect(sentences(page)).to_have_text([f"A GRAPH HAS {MARKUP.upper()}.", "NEXT."])
        assert "4711" not in page.content()
        assert_no_markup(page)


def test_thirty_watched_languages_leave_room_for_the_rest(lectern, hearer, hall, teacher):
    languages = re.findall("..", "afamarbgbncacscydaelesetfafigaguhehihrhuhyidisitjakakkkoltlv")
    with translator(hall, languages), ExitStack() as viewers:
        page = start(lectern())
        code = page.locator("#code").inner_text()
        for language in languages:
            viewer = viewers.enter_context(
                connect(websocket_url(hall.display, VIEWER_PATH), proxy=None, max_queue=None)
            )
            viewer.send(Watch(code=code, lang=language).model_dump_json())
        expect(page.locator("#viewer-list li")).to_have_count(30)
        assert page.locator("#audience").bounding_box()["height"] < 150
        send(page, "A giraffe.")
        wait_for(lambda: all(map(teacher.text, languages)))
        correct(page, "A giraffe.", "A graph.")
        expect(page.locator("#toast")).to_contain_text("Translated again: 30 languages.")


def test_a_reader_stays_with_a_language_while_its_worker_restarts_and_catches_up(lectern, hearer, hall, seat):
    with translator(hall, ["uk"]):
        page = start(lectern())
        student = seat(page, locale="uk")
        send(page, "Before.")
        expect(sentences(student)).to_have_text(["BEFORE."])
    send(page, "Meanwhile.")
    expect(sentences(page)).to_have_count(2)
    expect(student.locator("#sign")).to_contain_text("Waiting for the translator")
    student.reload()
    expect(student.locator("#sign")).to_contain_text("Waiting for the translator")
    expect(student.locator("#language :checked")).to_have_text("Українська")
    expect(sentences(student).first).to_have_text("BEFORE.")
    with translator(hall, ["uk"]):
        expect(sentences(student)).to_have_text(["BEFORE.", "MEANWHILE."])
        expect(student.locator("#state")).to_have_text("Live")


def test_with_no_route_each_language_is_corrected_by_itself(lectern, hearer, hall, teacher):
    with Relay(hall.mediator) as relay:
        page = lectern(relay.url, expected_errors=OFFLINE)
        page.get_by_label("French").check()
        start(page)
        hear_more(hearer, 0)
        hearer.say(segment(0, "A giraffe."), segment(0, "Une girafe.", lang="fr"))
        expect(sentences(page)).to_have_text(["A giraffe."])
        relay.cut()
        correct(page, "A giraffe.", "A graph.")
        expect(page.locator("#correction").get_by_role("alert")).to_contain_text("does not answer")
        relay.mend()
        press(page, "Save")
        press(page, "French")
        expect(page.get_by_label("Sentence", exact=True)).to_have_value("Une girafe.")
        page.get_by_label("Sentence", exact=True).fill("Un graphe.")
        press(page, "Save")
        wait_for(lambda: (teacher.text(), teacher.text("fr")) == (["A graph."], ["Un graphe."]))


def test_a_past_lecture_has_ratings_downloads_corrections_and_can_be_deleted(lectern, hearer, hall, teacher):
    with translator(hall):
        page = lectern()
        page.get_by_label("Title").fill(MARKUP)
        send(start_typing(page), "A giraffe.")
        end(page)
    url = teacher.ask(teacher.latest)["url"]
    for number, quality in enumerate([4, 5]):
        answers = {"token": f"student-{number}" * 4, "lang": "de", "quality": quality, "understood": 3}
        httpx.post(f"{url}/rating", json=answers, trust_env=False).raise_for_status()

    page.get_by_role("link", name="Past lectures").click()
    listed = page.locator("#lecture-list a")
    expect(listed).to_contain_text([MARKUP])
    expect(listed).to_contain_text("Quality 4.5 of 5 · Understood 3.0 of 5")
    assert_accessible(page)
    listed.click()
    expect(page.locator("#facts")).to_contain_text("2 answers")
    page.get_by_label("Language of the text").select_option("de")
    correct(page, "A GIRAFFE.", "Ein Graph.")
    expect(sentences(page)).to_have_text(["Ein Graph."])
    assert_no_markup(page)
    assert_accessible(page)

    page.get_by_label("Language to download").select_option("de")
    links = [link.get_attribute("href") for link in page.locator("#downloads a").all()]
    assert ["Ein Graph." in httpx.get(link, trust_env=False).text for link in links] == [True] * 5

    press(page, "Delete the lecture")
    press(page, "Delete it")
    expect(page.locator("#no-lectures")).to_be_visible()
    assert httpx.get(links[0], trust_env=False).status_code == 410


def test_a_course_keeps_its_link_until_that_is_replaced(lectern, hearer, teacher):
    page = lectern(expected_errors=["422"])
    page.get_by_text("More options").click()
    press(page, "New course")
    page.get_by_label("Name of the course").fill(MARKUP)
    page.get_by_label("Number of days").fill("14")
    assert_accessible(page)
    press(page, "Save")
    expect(page.locator("#more-summary")).to_have_text(f"{MARKUP} (Kept for 14 days)")
    [course] = teacher.ask("/courses")
    for _ in range(2):
        expect(start(page).locator("#link")).to_have_attribute("href", course["join_url"])
        expect(page.locator("#code")).to_have_text(course["code"])
        end(page)
        expect(page.locator("#facts")).to_contain_text("Kept until")
        page.get_by_role("link", name="New lecture").click()

    page.get_by_role("link", name="Courses").click()
    press(page, "Replace the link")
    press(page, "Replace it")
    expect(page.locator("#course-list a")).not_to_have_attribute("href", course["join_url"])
    press(page, "Change")
    page.get_by_label("Live only").check()
    press(page, "Save")
    press(page, "Shorten it")
    expect(page.locator("#course-list")).to_contain_text("Live only")
    assert teacher.ask("/courses")[0]["keep_days"] == 0
    assert_no_markup(page)
    assert_accessible(page)

    press(page, "Delete")
    press(page, "Delete it")
    expect(page.locator("#no-courses")).to_be_visible()
    assert teacher.ask("/lectures")["total"] == 2
