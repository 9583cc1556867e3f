"""The students' pages once a lecture has ended, and from week to week."""

import pytest
from playwright.sync_api import expect

from protocol.codes import new_code
from tests.display.logged import MARKUP
from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import lines, shortened
from tests.pages.scripted import segment


def test_corrections_erasures_and_removal_reach_a_page_that_stayed_open(join, lecture):
    lecture.write(segment(0, "Wrong."), segment(1, "Private."))
    lecture.show_slide(0, 0)
    lecture.enter("ended")
    page = join(lecture)
    expect(page.get_by_role("log")).to_contain_text("Private.")
    lecture.write(segment(0, "Right.", corrected=True), segment(1, "", corrected=True))
    lecture.enter("ended")
    expect(lines(page)).to_have_text(["Right."])
    expect(lines(page)).to_have_attribute("data-mark", "Corrected by the lecturer")
    assert "Private" not in page.content()
    lecture.remove()
    expect(page.get_by_role("heading", name="no longer kept")).to_be_visible()
    assert not any(part in page.content() for part in ("Right", "Graphs", "/slides/"))
    page.reload()
    expect(page.get_by_role("heading", name="no longer kept")).to_be_visible()


def test_two_questions_come_at_the_end_and_an_answer_can_be_changed(join, lecture):
    lecture.write(*(segment(number, f"Sentence {number}.") for number in range(30)))
    page = join(lecture, expected_errors=["ERR_FAILED"])
    expect(lines(page).last).to_have_text("Sentence 29.")
    expect(page.get_by_role("radio")).to_have_count(0)
    lecture.enter("ended")
    quality, understood = (page.get_by_role("group", name=name) for name in ("How good", "How much"))
    expect(understood).to_be_in_viewport(ratio=1)
    expect(lines(page).last).to_be_in_viewport()
    page.route("**/rating", lambda route: route.abort(), times=1)
    for outcome in ("Not sent", "Thank you"):
        quality.get_by_label("4").tap()
        expect(page.locator("#rated")).to_contain_text(outcome)
    assert lecture.ratings() == [{"lang": "en", "quality": 4, "understood": None}]
    page.reload()
    expect(quality.get_by_label("4")).to_be_checked()
    understood.get_by_label("2").tap()
    expect(page.locator("#rated")).to_contain_text("Thank you")
    assert lecture.ratings() == [{"lang": "en", "quality": 4, "understood": 2}]


def test_a_tap_on_a_sentence_plays_the_audio_from_there_and_the_text_follows(join, registry):
    lecture = registry.lecture(keeps_audio=True)
    lecture.record_silence(600)
    lecture.write(*(segment(n, f"Sentence {n}.", start=start, end=start + 1) for n, start in enumerate([0, 500, 501])))
    page = join(lecture)
    expect(lines(page)).to_have_count(3)
    expect(page.locator("audio")).to_be_hidden()
    lecture.enter("ended")
    expect(page.locator("audio")).to_be_visible()
    page.get_by_label("Subtitles").get_by_text("Sentence 1.").tap()
    expect(page.locator(".current")).to_have_text("Sentence 2.")
    assert page.evaluate("audio.currentTime") > 500


def test_the_page_offers_each_export_and_the_printable_one_has_slides_and_no_markup(join, registry):
    lecture = registry.lecture(title=MARKUP, speaker=MARKUP)
    lecture.write(segment(0, "مرحبا", lang="ar", end=1), segment(1, MARKUP, lang="ar", start=70, end=71))
    lecture.show_slide(0, 1, start=69)
    page = join(lecture, "?lang=ar")
    expect(lines(page)).to_have_count(2)
    page.get_by_role("button", name="Options").click()
    for name, suffix in {"Text": "txt", "SRT": "srt", "WebVTT": "vtt", "JSON Lines": "jsonl"}.items():
        with page.expect_download() as download:
            page.get_by_role("link", name=name).click()
        assert download.value.suggested_filename.endswith(f"bold-b.ar.{suffix}")
        assert "مرحبا" in download.value.path().read_text("utf-8")
    page.goto(page.get_by_role("link", name="Page to print").evaluate("link => link.href"))
    expect(page.locator("h1, bdi:first-child")).to_have_text([MARKUP, MARKUP])
    expect(page.locator("main > *")).to_have_text(["0:00 مرحبا", "1:09", f"1:10 {MARKUP}"])
    expect(page.get_by_alt_text("Slide 1")).to_have_js_property("naturalWidth", 640)
    expect(page.locator("main > *").first).to_have_css("display", "flex")
    expect(page.locator("main p").first).to_have_css("direction", "rtl")
    assert_accessible(page)


def test_a_courses_link_waits_moves_on_and_leads_back_and_to_the_next_lecture(join, registry):
    course = registry.course(MARKUP)
    page = join(course, "?lang=fr", script=shortened(2, 4) + "Math.random = () => 0.15")
    expect(page.locator("#name")).to_have_text(MARKUP)
    expect(page.get_by_role("heading", name="No lecture is running yet")).to_be_visible()
    (first := registry.lecture(course=course.id)).write(segment(0, "Bonjour.", lang="fr"))
    expect(lines(page)).to_have_text(["Bonjour."])
    page.get_by_role("link", name="All lectures of the course").tap()
    page.get_by_role("link", name="Join").tap()
    expect(page.locator("#state")).to_have_text("Live")
    registry.lecture(title="Trees", course=course.id)
    first.enter("away")
    page.locator("#next").get_by_role("link", name="Join").tap()
    expect(page.locator("#title")).to_have_text("Trees")


def test_a_hall_does_not_ask_for_the_next_lecture_in_the_instant_of_the_end(join, registry):
    lecture = registry.lecture(course=(course := registry.course()).id)
    script = """Math.random = () => 0.5;
      const later = setTimeout;
      window.setTimeout = (action, ms) => (ms === 1e4 ? ((window.itsTurn = action), 0) : later(action, ms));"""
    page, asked = join(course, script=script), []
    expect(page.locator("#title")).to_have_text("Graphs")
    page.on("request", lambda request: request.url.endswith("/course") and asked.append(request))
    lecture.enter("ended")
    expect(page.locator("#state")).to_have_text("Ended")
    assert not asked
    with page.expect_request("**/course"):
        page.evaluate("itsTurn()")


@pytest.mark.parametrize("color_scheme", ["light", "dark"])
def test_kept_lectures_are_searched_together_until_the_link_is_replaced(join, registry, color_scheme):
    course = registry.course()
    for title in ("Bridges", MARKUP):
        lecture = registry.lecture(title=title, speaker=title, course=course.id)
        lecture.write(*(segment(n, f"Euler {MARKUP}" if n == 20 else "Other words.") for n in range(80)))
        lecture.enter("ended")
    page = join(course, color_scheme=color_scheme, expected_errors=["404"])
    expect(page.locator("#list strong")).to_have_text([MARKUP, "Bridges"])
    page.get_by_role("searchbox").fill("euler")
    expect(page.locator(".hit")).to_have_text([f"0:00Euler {MARKUP}"] * 2)
    assert_accessible(page)
    page.locator(".hit").last.tap()
    expect(page.locator("#title")).to_have_text("Bridges")
    expect(page.locator(".current[data-segment='20']")).to_be_in_viewport()
    registry.course(id=course.id, code=new_code())
    page.go_back()
    expect(page.locator("#gone")).to_be_visible()
