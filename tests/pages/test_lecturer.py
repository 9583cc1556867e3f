import json
from array import array

import pytest
from playwright.sync_api import expect

from tests.pages.browsing import LAPTOP, OTHER_MACHINE, lecturer_link, server
from tests.pages.relay import Relay
from tests.pages.scripted import LECTURER_KEY, ScriptedWorker, segment
from tests.support.processes import wait_for

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"

# Notes every sample that leaves the worklet, every track that is opened, and every message but audio.
WITNESS = """
captured = [], tracks = [], sent = [];
AudioWorkletNode = class extends AudioWorkletNode {
  constructor(...all) {
    super(...all);
    this.port.addEventListener("message", ({ data }) => captured.push(...data.samples));
  }
};
const request = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wish) => {
  if (window.microphoneFault) throw new DOMException("", microphoneFault);
  const stream = await request(wish);
  tracks.push(...stream.getTracks());
  return stream;
};
const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
  if (typeof data === "string") sent.push(JSON.parse(data));
  send.call(this, data);
};
"""
LIKE_SAFARI = "AudioContext = class extends AudioContext { constructor() { super({ sampleRate: 44100 }) } }"


@pytest.fixture(scope="module")
def mediator(browser, tmp_path_factory):
    with server("mediator", tmp_path_factory.mktemp("lecturer")) as running:
        yield running.url


@pytest.fixture
def worker(mediator):
    with ScriptedWorker(mediator) as worker:
        yield worker


@pytest.fixture
def visit(new_page, mediator):
    def visit(url=None, script="", **options):
        page = new_page(**LAPTOP | {"permissions": ["microphone", "clipboard-read", "clipboard-write"]} | options)
        page.add_init_script(WITNESS + script)
        page.goto(url or lecturer_link(mediator))
        return page

    return visit


def start(page):
    page.get_by_role("button", name="Start the lecture").click()
    expect(page.locator("#state")).to_have_text("Live")
    return page


def ask_to_end(page):
    page.get_by_role("button", name="End the lecture").click()
    page.get_by_role("button", name="End it").click()


def end(page):
    ask_to_end(page)
    expect(page.locator("#state")).to_have_text("Ended")


def hear_more(worker, seconds=1):
    goal = worker.seconds + seconds
    wait_for(lambda: worker.seconds > goal, what="audio")


def captured(page):
    return array("h", json.loads(page.evaluate("JSON.stringify(captured)"))).tobytes()


def test_the_form_waits_for_a_worker_and_remembers_its_choices(visit, mediator):
    page = visit()
    expect(page.get_by_text("No worker is ready yet")).to_be_visible()
    expect(page.get_by_role("button", name="Start the lecture")).to_be_disabled()
    assert page.url == f"{mediator}/lecturer/"
    with ScriptedWorker(mediator) as worker:
        page.get_by_label("Title").fill("Graphs")
        page.get_by_label("Spoken language").select_option("en")
        page.get_by_label("Français").check()
        page.get_by_label("Microphone", exact=True).select_option(label="Fake Audio Input 2")
        page.reload()
        start(page)
        expect(page.locator("#heading")).to_have_text("Graphs")
        assert page.evaluate("tracks.at(-1).label") == "Fake Audio Input 2"
        hear_more(worker, 0)
        assert (worker.opened.source, worker.opened.targets) == ("en", ["en", "fr"])
        end(page)


def test_a_lecture_shows_its_invitation_level_and_words(visit, worker):
    page = visit()
    page.get_by_label("Title").fill(MARKUP)
    start(page)
    expect(page.get_by_role("meter")).not_to_have_attribute("aria-valuenow", "0")
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").endswith("/join/" + page.locator("#code").inner_text())
    page.get_by_role("button", name="Show large").click()
    wait_for(lambda: page.locator("#poster-qr").evaluate("picture => picture.naturalWidth"))
    assert page.locator("#poster-qr").bounding_box()["width"] > 400
    page.keyboard.press("Escape")

    hear_more(worker, 0)
    worker.say(segment(0, MARKUP), segment(1, "A graph", "has"))
    expect(page.locator("#transcript p")).to_have_text([MARKUP, "A graph has"])
    expect(page.locator("b, img[src=x]")).to_have_count(0)
    worker.say(segment(1, "A graph has nodes."))
    end(page)
    assert page.evaluate("tracks.every((track) => track.readyState === 'ended')")

    first_code = page.locator("#code").inner_text()
    page.get_by_role("button", name="New lecture").click()
    expect(start(page).locator("#code")).not_to_have_text(first_code)
    expect(page.locator("#transcript p")).to_have_count(0)
    end(page)


def test_dropped_connections_lose_and_double_no_sample(visit, worker, mediator):
    with Relay(mediator) as relay:
        page = start(visit(lecturer_link(relay.url), expected_errors=["WebSocket connection"]))
        hear_more(worker, 2)
        relay.freeze()  # What is sent now never arrives.
        page.wait_for_timeout(300)
        relay.cut()
        expect(page.locator("#sign")).to_contain_text("your audio is kept")
        relay.mend()
        expect(page.locator("#state")).to_have_text("Live")
        hear_more(worker)

        relay.freeze()
        ask_to_end(page)
        wait_for(lambda: page.evaluate("sent.at(-1).type") == "end")
        relay.cut()
        expect(page.locator("#state")).to_have_text("Offline")
        relay.mend()
        expect(page.locator("#state")).to_have_text("Ended")

    assert any(worker.audio)
    assert captured(page).endswith(worker.audio)
    assert len(captured(page)) - len(worker.audio) < 32_000  # The meter may run a moment before the lecture does.
    assert page.evaluate("sent.findLast(({ type }) => type === 'start').acknowledged") > 0


def test_the_rate_that_the_browser_really_has_is_stated(visit, worker):
    page = start(visit(script=LIKE_SAFARI))
    hear_more(worker, 2)
    end(page)
    assert page.evaluate("sent[0].audio.rate") == 44_100
    assert worker.seconds == pytest.approx(page.evaluate("captured.length") / 44_100, rel=0.2)


def test_a_reload_asks_first_and_resumes_the_lecture(visit, worker):
    page, questions = start(visit()), []
    page.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.accept()))
    hear_more(worker)
    code, opened = page.locator("#code").inner_text(), worker.opened
    page.reload()
    expect(page.locator("#state")).to_have_text("Live")
    hear_more(worker)
    end(page)
    assert (questions, page.locator("#code").inner_text(), worker.opened) == (["beforeunload"], code, opened)
    assert worker.audio.endswith(captured(page))


def test_a_reload_while_ending_still_ends_the_lecture(visit, worker, mediator):
    with Relay(mediator) as relay:
        page = start(visit(lecturer_link(relay.url), expected_errors=["WebSocket connection"]))
        page.on("dialog", lambda dialog: dialog.accept())
        relay.freeze()
        ask_to_end(page)
        expect(page.locator("#state")).to_have_text("Finishing")
        page.evaluate("WebSocket.prototype.send = () => {}")  # Only the reloaded page can end it.
        relay.cut()
        relay.mend()
        page.reload()
        expect(page.locator("#state")).to_have_text("Ended")
        assert page.evaluate("tracks") == []


def test_a_lecturer_is_told_why_subtitles_wait(visit, worker):
    first, second = start(visit()), visit()
    hear_more(worker, 0)
    second.get_by_role("button", name="Start the lecture").click()
    expect(second.get_by_text("Every worker is busy")).to_be_visible()
    end(first)
    expect(second.locator("#state")).to_have_text("Live")
    end(second)


def test_a_wrong_key_is_named_and_can_be_corrected(visit, worker, mediator):
    page = visit(f"{mediator}/lecturer/#key=wrong")
    page.get_by_role("button", name="Start the lecture").click()
    expect(page.locator("#fault")).to_contain_text("The lecturer key is wrong")
    assert page.evaluate("sent.length") == 1
    page.get_by_label("Lecturer key").fill(LECTURER_KEY)
    end(start(page))


@pytest.mark.parametrize(
    ("fault", "line"),
    [("NotAllowedError", "blocked. Allow it"), ("NotFoundError", "Plug one in"), ("NotReadableError", "Close other")],
)
def test_a_microphone_that_cannot_be_opened_gives_cause_and_remedy(visit, worker, fault, line):
    page = visit(script=f"microphoneFault = '{fault}'")
    page.get_by_role("button", name="Start the lecture").click()
    expect(page.get_by_role("alert")).to_contain_text(line)
    assert page.evaluate("sent") == []


def test_an_unplugged_microphone_is_named_and_taken_up_again(visit, worker):
    page = start(visit())
    page.evaluate("tracks[0].dispatchEvent(new Event('ended'))")
    expect(page.get_by_role("alert")).to_contain_text("unplugged. Plug it in again")
    page.evaluate("navigator.mediaDevices.dispatchEvent(new Event('devicechange'))")
    expect(page.locator("#state")).to_have_text("Live")
    hear_more(worker)
    end(page)


def test_plain_http_from_another_machine_explains_https(new_page, mediator):
    page = new_page(**LAPTOP)
    page.goto(lecturer_link(mediator.replace("127.0.0.1", OTHER_MACHINE)))
    for words in ["This page needs HTTPS", "--tls-certificate", f"{mediator}/lecturer/"]:
        expect(page.get_by_text(words)).to_be_visible()


def test_the_backlog_keeps_its_limits_and_follows_a_server_that_went_back(visit):
    steps = """async () => {
      const { Backlog } = await import("./backlog.js");
      const backlog = new Backlog(1), taken = [];
      backlog.add(Int16Array.of(1, 2, 3));
      backlog.add(Int16Array.of(4, 5, 6));
      backlog.resumeAt(100);
      taken.push([...backlog.take(104)], [...backlog.take(104)]);
      backlog.acknowledge(101);
      backlog.resumeAt(102);
      taken.push([...backlog.take(200)]);
      backlog.resumeAt(90);
      taken.push([...backlog.take(93)]);
      return [taken, backlog.add(new Int16Array(1795)), backlog.add(new Int16Array(1))];
    }"""
    assert visit().evaluate(steps) == [[[1, 2, 3, 4], [], [3, 4, 5, 6], [2, 3, 4]], True, False]
