import json

import pytest
from playwright.sync_api import expect

from tests.display.logged import MARKUP
from tests.pages.accessibility import assert_accessible
from tests.pages.browsing import LAPTOP, PHONE, PRIVACY_URL, lines, shortened, switch
from tests.pages.relay import Relay
from tests.pages.scripted import segment
from tests.support.processes import wait_for

# The system's speech is played by a script: Chromium on a server has no voices.
VOICES = """
spoken = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text } };
speechSynthesis.getVoices = () => [["en-GB", false], ["en-US", true], ["fr-FR", false]]
  .map(([lang, localService]) => ({ lang, localService, default: !localService }));
speechSynthesis.speak = (one) => (spoken.push([one.text, one.voice.lang]), setTimeout(one.onend));
"""


def test_a_typed_code_leads_to_its_lecture(new_page, display, lecture):
    page = new_page(**PHONE)
    page.goto(display)
    page.get_by_role("textbox").fill("abc")
    page.get_by_role("button", name="Join").click()
    expect(page.get_by_role("alert")).to_contain_text("12 letters and digits")
    expect(page.get_by_role("link", name="Privacy")).to_have_attribute("href", PRIVACY_URL)
    assert_accessible(page)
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
    lecture.write(segment(2, "Third", "perhaps"))
    switch(page, "Show draft words")
    expect(lines(page).last).to_have_text("Third", use_inner_text=True)


def test_the_phones_language_is_preselected_and_a_choice_is_remembered(join, lecture):
    lecture.write(segment(0, "Hallo.", lang="de"), segment(0, "Bonjour.", lang="fr"))
    page = join(lecture, locale="de-AT")
    expect(lines(page)).to_have_text(["Hallo."])
    assert set(page.locator("option").all_text_contents()) == {"العربية", "Deutsch", "English", "Français", "中文"}
    page.get_by_label("Sprache").select_option("fr")
    expect(lines(page)).to_have_text(["Bonjour."])
    expect(page.get_by_text("Maschinelle Übersetzung")).to_be_visible()
    expect(page.get_by_role("link", name="Datenschutz")).to_have_attribute("href", PRIVACY_URL)
    page.reload()
    expect(lines(page)).to_have_text(["Bonjour."])


@pytest.mark.parametrize(("served", "shown"), [(("de", "en"), "English"), (("de", "fr"), "German")])
def test_an_unserved_language_is_named_and_taken_up_once_it_is_served(join, registry, served, shown):
    lecture = registry.lecture(languages=served)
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


def test_markup_is_shown_as_text(join, registry):
    lecture = registry.lecture(title=MARKUP, speaker=MARKUP)
    lecture.write(segment(0, MARKUP, corrected=True), segment(1, "", MARKUP), segment(0, MARKUP, lang="de"))
    page = join(lecture)
    switch(page, "Show the original too")
    expect(page.locator("#title, #speaker, #transcript p, #announcements")).to_have_text([MARKUP] * 6)
    page.get_by_role("button", name="Search").click()
    page.get_by_role("searchbox").fill("<B>")
    expect(page.locator("mark")).to_have_text(["<b>", "<b>"])
    expect(page.locator("b, img[src=x]")).to_have_count(0)


def test_each_state_has_a_sign_and_the_screen_stays_awake_until_the_end(join, lecture):
    script = "locks = 0; navigator.wakeLock.request = async () => (locks++, { release: () => locks-- })"
    page = join(lecture, script=script)
    expect(page.locator("#state")).to_have_text("Live")
    assert page.evaluate("locks") == 1
    signs = {"Waiting for": "waiting", "lecturer is away": "away", "has paused": "away", "has ended": "ended"}
    for sign, state in signs.items():
        lecture.enter(state, paused=sign == "has paused")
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
        assert [entry["event"]["committed"] for batch in received for entry in batch] == ["Meanwhile."]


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
    switch(page, "Dark colours")
    page.reload()
    expect(page.locator("#transcript")).to_have_css("font-size", "24px")
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 22, 23)")


def test_the_page_works_without_storage(join, lecture):
    lecture.write(segment(0, "Hello."))
    page = join(lecture, script="Object.defineProperty(window, 'localStorage', { get() { throw new Error() } })")
    expect(lines(page)).to_have_text(["Hello."])


def test_a_hundred_languages_can_come_and_go_under_the_reader(join, lecture):
    lecture.write(segment(0, "Bonjour.", lang="fr"))
    page = join(lecture, "?lang=fr")
    expect(lines(page)).to_have_text(["Bonjour."])
    lecture.languages = ("de", *(f"q{one}{other}" for one in "abcdefghij" for other in "abcdefghij"))
    lecture.enter("live")
    expect(page.locator("option")).to_have_count(102)
    expect(page.get_by_label("Language")).to_have_value("fr")


def test_a_language_that_goes_before_its_first_words_is_taken_up_again(join, lecture):
    page = join(lecture, "?lang=fr")
    expect(page.get_by_label("Language")).to_have_value("fr")
    assert wait_for(lecture.viewers) == {"fr": 1}  # The menu shows it before the display has admitted the page.
    lecture.languages = ("de", "en")
    lecture.enter("live")
    expect(page.locator("#state")).to_have_text("Waiting")
    page.reload()
    expect(page.locator("#unserved")).to_contain_text("French is not available")
    lecture.languages = ("de", "en", "fr")
    lecture.enter("live")
    expect(page.get_by_label("Language")).to_have_value("fr")


def test_the_original_stands_beside_the_translation_and_is_not_counted(join, lecture):
    lecture.write(segment(0, "Hallo.", lang="de"), segment(0, "Hello."), segment(1, "", "Heute", lang="de"))
    page = join(lecture, **LAPTOP, is_mobile=False)
    switch(page, "Show the original too")
    page.reload()
    expect(page.locator(".original")).to_have_text(["Hallo.", "Heute"])
    own, original = lines(page).bounding_box(), page.locator(".original").first.bounding_box()
    assert own["x"] + own["width"] < original["x"]
    assert wait_for(lecture.viewers) == {"en": 1}
    page.get_by_label("Language").select_option("de")
    expect(page.locator("#transcript p")).to_have_text(["Hallo.", "Heute"])


def test_search_steps_through_matches_while_the_lecture_runs(join, lecture):
    lecture.write(*(segment(n, "Die Größe wächst." if n in (5, 60) else "Other words.") for n in range(100)))
    page = join(lecture)
    page.get_by_role("button", name="Search").tap()
    page.get_by_role("searchbox").fill("grosse")
    expect(page.locator("[data-segment='60'] mark")).to_be_in_viewport()
    lecture.write(segment(100, "GRÖSSE again."))
    expect(page.locator("#found")).to_have_text("2 of 3")
    page.get_by_role("searchbox").press("Enter")
    expect(page.locator("[data-segment='5'] mark")).to_be_in_viewport()
    expect(page.locator("mark")).to_have_text(["Größe", "Größe", "GRÖSSE"])
    page.get_by_role("button", name="Back to live").tap()
    expect(page.locator("[data-segment='100']")).to_be_in_viewport()
    page.get_by_role("button", name="Close the search").tap()
    expect(page.locator("mark")).to_have_count(0)


def test_the_readers_place_holds_when_earlier_text_or_the_language_changes(join, lecture):
    lecture.write(*(segment(n, f"Line {n}.", lang=lang) for n in range(100) for lang in ("en", "fr")))
    page = join(lecture, "#50")
    expect(row := page.locator("[data-segment='50']")).to_be_in_viewport()
    page.evaluate("scroller.style.overflowAnchor = 'none'")  # As in Safari.
    expect(lines(page)).to_have_count(100)
    before = row.bounding_box()["y"]
    lecture.write(segment(3, "A much longer line. " * 9))
    expect(lines(page).nth(3)).to_contain_text("longer")
    assert row.bounding_box()["y"] == pytest.approx(before, abs=1)
    page.get_by_label("Language").select_option("fr")
    expect(row.locator("[lang=fr]")).to_be_in_viewport()


def test_the_current_slide_is_shown_and_each_is_marked_where_it_appeared(join, lecture):
    lecture.write(segment(0, "One."), segment(1, "Two."))
    first = lecture.show_slide(0, 0)
    page = join(lecture)
    current = page.locator("#slide-picture")
    expect(current).to_have_js_property("naturalWidth", 640)
    lecture.show_slide(1, 1, start=65)
    expect(current).to_have_attribute("alt", "Slide 2")
    expect(page.locator(".slide-mark, .own")).to_have_text(["Slide 1 0:00", "One.", "Slide 2 1:05", "Two."])
    page.get_by_role("button", name="Slide 2 1:05").tap()
    expect(page.get_by_role("dialog").get_by_alt_text("Slide 2")).to_be_visible()
    lecture.erase_slide(1, 1)
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("img[src*=slides]")).to_have_count(2)
    expect(current).to_have_attribute("src", f"{lecture.code}/slides/{first}")


def test_a_slide_that_did_not_arrive_is_fetched_again(join, lecture):
    page = join(lecture, script=shortened(2, 4), expected_errors=["ERR_FAILED"])
    page.route("**/slides/*", lambda route: route.abort(), times=2)
    lecture.show_slide(0, 0)
    for picture in "#slide-picture", ".slide-mark img":
        expect(page.locator(picture)).to_have_js_property("naturalWidth", 640)


def test_final_sentences_are_read_aloud_only_by_a_voice_on_the_device(join, lecture):
    page = join(lecture, script=VOICES)
    expect(page.get_by_label("Language")).to_have_value("en")
    switch(page, "Read aloud")
    lecture.write(segment(0, "Hello."), segment(1, "Not", "yet"))
    wait_for(lambda: page.evaluate("spoken")[1:])
    assert page.evaluate("spoken")[1:] == [["Hello.", "en-US"]]
    page.get_by_label("Language").select_option("fr")
    lecture.write(segment(0, "Bonjour.", lang="fr"))
    expect(page.get_by_role("log")).to_have_text("Bonjour.")
    page.get_by_role("button", name="Options").click()
    expect(page.get_by_role("switch", name="no voice for French")).to_be_disabled()
    assert len(page.evaluate("spoken")) == 2


@pytest.mark.parametrize("options", [{"locale": "de-DE"}, {"color_scheme": "dark", "locale": "ko", **LAPTOP}])
def test_axe_finds_nothing_serious(join, registry, options):
    lecture = registry.lecture(speaker="Ada", keeps_audio=True)
    lecture.record_silence(1)
    lecture.show_slide(0, 1)
    for lang in ("ar", "en"):
        lecture.write(segment(0, "Eins.", lang="de"), segment(1, "Two", "more", lang, corrected=True), channel=lang)
    lecture.write(segment(1, "Zwei", "mehr", lang="de"))
    lecture.enter("away")
    page = join(
        lecture, "?lang=ar" * ("viewport" not in options), script="localStorage['simulect.beside'] = true", **options
    )
    page.locator("#find").click()
    page.locator("#phrase").fill("two")
    expect(page.locator(".current .original")).to_be_visible()
    assert_accessible(page)
    page.locator("#stop-finding").click()
    lecture.enter("ended")
    expect(page.locator("#audio")).to_be_visible()
    assert_accessible(page)
    page.locator("#ending button").click()
    assert_accessible(page)
