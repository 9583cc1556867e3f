import json
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from playwright.sync_api import expect

from protocol.log import LectureLog
from protocol.settings import Settings
from tests.pages.browsing import PHONE, server
from tests.pages.relay import Relay
from tests.pages.scripted import LoggedLecture, segment
from tests.support.processes import wait_for

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("students")


@pytest.fixture(scope="module")
def display(browser, data):
    with server("display", data) as running:
        yield running.url


@pytest.fixture(scope="module")
def new_lecture(display, data):
    path = Settings.model_construct(data=data).log_path
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(LectureLog.open(path)) as log:
        yield partial(LoggedLecture, portal, log)


@pytest.fixture
def lecture(new_lecture):
    return new_lecture()


@pytest.fixture
def join(new_page, display):
    def join(lecture, query="", url=display, script="", **options):
        page = new_page(**PHONE | options)
        page.add_init_script(script)
        page.goto(f"{url}/join/{lecture.code}{query}")
        return page

    return join


def lines(page):
    return page.locator("#transcript p:not([hidden])")


def test_a_typed_code_leads_to_its_lecture(new_page, display, lecture):
    page = new_page(**PHONE)
    page.goto(display)
    page.get_by_role("textbox").fill("abc")
    page.get_by_role("button", name="Join").click()
    expect(page.get_by_role("alert")).to_contain_text("12 letters and digits")
    page.get_by_role("textbox").fill(lecture.code.lower().replace("-", " "))
    page.get_by_role("button", name="Join").click()
    expect(page.locator("#title")).to_have_text("Graphs")


def test_an_unknown_code_says_so(new_page, display):
    page = new_page(**PHONE)
    page.goto(f"{display}/join/0000-0000-0000")
    expect(page.get_by_role("heading", name="No lecture has this code")).to_be_visible()


def test_segments_are_placed_by_number_replaced_and_hidden_when_empty(join, lecture):
    lecture.write(segment(2, "Third", "maybe"), segment(0, "First."))
    page = join(lecture)
    expect(lines(page)).to_have_text(["First.", "Third maybe"])
    committed, draft = lines(page).last.locator("span").all()
    colour = "element => getComputedStyle(element).color"
    assert committed.evaluate(colour) != draft.evaluate(colour)

    lecture.write(segment(1, "Zweiter.", lang="de"), channel="en")
    expect(page.locator("#transcript [lang=de]")).to_have_attribute("data-mark", "Not translated")
    lecture.write(segment(1, "Second."), segment(2, "", final=False))
    expect(lines(page)).to_have_text(["First.", "Second."])
    expect(page.locator("[data-mark]")).to_have_count(0)


def test_the_phones_language_is_preselected_and_a_choice_is_remembered(join, lecture):
    lecture.write(segment(0, "Hallo.", lang="de"), segment(0, "Bonjour.", lang="fr"))
    page = join(lecture, locale="de-AT")
    expect(lines(page)).to_have_text(["Hallo."])
    assert set(page.locator("option").all_text_contents()) == {"العربية", "Deutsch", "English", "Français", "中文"}
    page.get_by_label("Sprache").select_option("fr")
    expect(lines(page)).to_have_text(["Bonjour."])
    expect(page.get_by_text("Maschinelle Übersetzung")).to_be_visible()
    page.reload()
    expect(lines(page)).to_have_text(["Bonjour."])


@pytest.mark.parametrize(("served", "shown"), [(("de", "en"), "English"), (("de", "fr"), "German")])
def test_an_unserved_language_is_named_and_taken_up_once_it_is_served(join, new_lecture, served, shown):
    lecture = new_lecture(languages=served)
    page = join(lecture, locale="ko-KR")
    expect(page.locator("#unserved")).to_have_text(f"Korean is not available in this lecture. Showing {shown}.")
    lecture.languages = (*served, "ko")
    lecture.enter("live")
    expect(page.get_by_label("Language")).to_have_value("ko")
    expect(page.locator("#unserved")).to_be_hidden()


def test_scripts_keep_their_direction_and_spacing(join, lecture):
    lecture.write(segment(0, "صباح", "الخير", lang="ar"), segment(0, "早上", "好", lang="zh"))
    page = join(lecture, "?lang=AR-eg")
    expect(page.locator("#transcript [lang=ar]")).to_have_css("direction", "rtl")
    page.get_by_label("Language").select_option("zh")
    expect(page.locator("#transcript [lang=zh]")).to_have_css("direction", "ltr")
    assert lines(page).all_text_contents() == ["早上好"]
    page.reload()
    expect(page.get_by_label("Language")).to_have_value("zh")


def test_markup_is_shown_as_text(join, new_lecture):
    lecture = new_lecture(title=MARKUP)
    lecture.write(segment(0, MARKUP), segment(1, "", MARKUP))
    page = join(lecture)
    expect(lines(page)).to_have_text([MARKUP, MARKUP])
    expect(page.locator("#title")).to_have_text(MARKUP)
    expect(page.get_by_role("log")).to_have_text(MARKUP)
    expect(page.locator("b, img[src=x]")).to_have_count(0)


def test_each_state_has_a_sign_and_the_screen_stays_awake_until_the_end(join, lecture):
    script = "locks = 0; navigator.wakeLock.request = async () => (locks++, { release: () => locks-- })"
    page = join(lecture, script=script)
    expect(page.locator("#state")).to_have_text("Live")
    assert page.evaluate("locks") == 1
    for state, sign in [("waiting", "Waiting for"), ("away", "lecturer is away"), ("ended", "has ended")]:
        lecture.enter(state)
        expect(page.locator("#sign")).to_contain_text(sign)
    assert page.evaluate("locks") == 0


def test_an_ended_lecture_can_be_read_in_each_language(join, lecture):
    lecture.write(segment(0, "Hallo.", lang="de"), segment(0, "Hello."))
    lecture.enter("ended")
    page = join(lecture)
    expect(lines(page)).to_have_text(["Hello."])
    page.get_by_label("Language").select_option("de")
    expect(lines(page)).to_have_text(["Hallo."])


def test_a_long_lecture_opens_at_its_end_and_lets_the_reader_scroll_back(join, lecture):
    lecture.write(*(segment(number, f"This is sentence {number} of a long lecture.") for number in range(1500)))
    page = join(lecture)
    expect(page.locator("[data-segment='1499']")).to_be_in_viewport()
    expect(page.get_by_role("log").locator("p").last).to_contain_text("sentence 1499")
    assert page.get_by_role("log").locator("p").count() < 10

    page.locator("[data-segment='700']").scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Back to live")).to_be_visible()
    lecture.write(segment(1500, "News."))
    expect(page.get_by_role("log")).to_contain_text("News.")
    expect(page.locator("[data-segment='700']")).to_be_in_viewport()

    page.get_by_role("button", name="Back to live").tap()
    lecture.write(segment(1501, "More", "news " * 20))
    expect(page.locator("[data-segment='1501']")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("log")).not_to_contain_text("More")


def test_text_stays_still_when_a_draft_shrinks(join, lecture):
    lecture.write(*(segment(number, "A sentence.") for number in range(30)), segment(30, "A", "long draft " * 6))
    page = join(lecture, reduced_motion="reduce")
    expect(page.locator("[data-segment='30']")).to_be_in_viewport(ratio=1)
    before = lines(page).nth(29).bounding_box()
    lecture.write(segment(30, "A short one."))
    expect(page.get_by_role("log")).to_contain_text("A short one.")
    assert lines(page).nth(29).bounding_box() == before


def test_a_dropped_connection_is_shown_and_resumed_from_its_cursor(join, lecture, display):
    lecture.write(segment(0, "Before."))
    with Relay(display) as relay:
        page = join(lecture, url=relay.url, expected_errors=["WebSocket connection"])
        expect(lines(page)).to_have_text(["Before."])
        received = []
        page.on("websocket", lambda socket: socket.on("framereceived", lambda text: received.append(json.loads(text))))
        relay.cut()
        expect(page.locator("#sign")).to_contain_text("Connection lost")
        lecture.write(segment(1, "Meanwhile."))
        relay.mend()
        expect(lines(page)).to_have_text(["Before.", "Meanwhile."])
        expect(page.locator("#sign")).to_be_hidden()
        assert [entry["event"]["committed"] for entry in received] == ["Meanwhile."]


@pytest.mark.parametrize(("target", "event"), [("document", "visibilitychange"), ("window", "online")])
def test_a_phone_that_wakes_replaces_its_dead_socket(join, lecture, display, target, event):
    lecture.write(segment(0, "Before."))
    with Relay(display) as relay:
        # Without long timers, only the event can bring the page back.
        script = "const later = setTimeout; window.setTimeout = (action, ms) => later(action, ms > 2e4 ? 1e9 : ms)"
        page = join(lecture, url=relay.url, script=script, expected_errors=["WebSocket connection"])
        expect(lines(page)).to_have_text(["Before."])
        relay.freeze()
        lecture.write(segment(1, "Asleep."))
        page.evaluate(f"{target}.dispatchEvent(new Event('{event}'))")
        expect(lines(page)).to_have_text(["Before.", "Asleep."])


def test_text_size_and_theme_are_remembered(join, lecture):
    page = join(lecture, color_scheme="light")
    page.get_by_label("Larger text").tap()
    page.get_by_label("Dark colours").tap()
    page.reload()
    expect(page.locator("#transcript")).to_have_css("font-size", "24px")
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 22, 23)")


def test_the_page_is_small_and_works_without_storage(join, lecture):
    lecture.write(segment(0, "Hello."))
    page = join(lecture, script="Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })")
    wait_for(lines(page).count)
    assert (
        0 < page.evaluate("performance.getEntries().reduce((sum, one) => sum + (one.decodedBodySize ?? 0), 0)") < 45e3
    )
