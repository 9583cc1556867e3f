"""The projector view and the overlay."""

import io

from PIL import Image
from playwright.sync_api import expect

from tests.display.logged import MARKUP
from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import lines, shortened
from tests.pages.scripted import segment

SCREEN = {"viewport": {"width": 1280, "height": 720}, "is_mobile": False}


def test_the_projector_shows_the_newest_words_of_one_lecture_after_another(join, registry):
    course = registry.course()
    page = join(course, "?view=projector&lang=fr", script=shortened(2, 4), **SCREEN)
    expect(page.locator("#sign")).to_have_text("No lecture is running yet")
    first = registry.lecture(course=course.id, title=MARKUP)
    first.write(*(segment(n, f"Phrase {n}.", lang="fr") for n in range(99)), segment(99, MARKUP, "et", lang="fr"))
    expect(lines(page).last).to_have_text(f"{MARKUP} et")
    expect(lines(page).last).to_be_in_viewport(ratio=1)
    expect(page.locator("#title")).to_have_text(MARKUP)
    assert lines(page).count() == 20
    assert_accessible(page)
    first.remove()
    expect(lines(page)).to_have_count(0)
    registry.lecture(course=course.id).write(segment(0, "La suivante.", lang="fr"))
    expect(lines(page)).to_have_text(["La suivante."])


def test_the_overlay_is_two_lines_on_a_transparent_page_and_leaves_in_a_silence(join, lecture):
    lecture.write(segment(0, "Earlier."), segment(1, "many words " * 30, "newest"))
    script = (
        "const later = setTimeout; window.setTimeout = (act, ms) => ms == 1e4 ? (silence = act, 0) : later(act, ms)"
    )
    page = join(lecture, "?view=overlay", script=script, color_scheme="dark", **SCREEN)
    window = page.locator("#window")
    expect(page.locator(".draft").last).to_be_in_viewport(ratio=1)
    expect(window).to_have_css("opacity", "1")
    line = lines(page).first.bounding_box()["height"]

    def covered():
        return Image.open(io.BytesIO(page.screenshot(omit_background=True))).getchannel("A").getbbox()

    _, top, _, bottom = covered()
    assert abs(bottom - top - 2 * line) < 2
    page.evaluate("silence()")
    expect(window).to_have_css("opacity", "0")
    assert covered() is None
