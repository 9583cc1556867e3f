"""A real mediator and display for the lecturer's page, and the pages on them."""

from pathlib import Path
from typing import NamedTuple

import pytest

from tests.pages.browsing import LAPTOP, PHONE, server
from tests.pages.lecturing import Teacher
from tests.pages.scripted import ScriptedWorker

# Notes every sample that leaves the worklet, every track that is opened, every message but audio, and every tone.
WITNESS = """
captured = [], tracks = [], sent = [], tones = [];
if (isSecureContext) {
  AudioWorkletNode = class extends AudioWorkletNode {
    constructor(...all) {
      super(...all);
      window.capture = this;
      this.port.addEventListener("message", ({ data }) => captured.push(...data.samples));
    }
  };
  const request = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
  navigator.mediaDevices.getUserMedia = async (wish) => {
    if (window.microphoneFault) throw new DOMException("", microphoneFault);
    if (window.chosenIsGone && wish.audio.deviceId) throw new DOMException("", "OverconstrainedError");
    const stream = await request(wish);
    tracks.push(...stream.getTracks());
    return stream;
  };
}
// So many pulses come at once, as if their time had passed.
hurried = 0;
const { postMessage: post } = Worker.prototype;
Worker.prototype.postMessage = function (seconds) {
  post.call(this, hurried-- > 0 ? 0 : seconds);
};
const { start } = OscillatorNode.prototype, { send } = WebSocket.prototype;
OscillatorNode.prototype.start = function (when) {
  tones.push(this.frequency.value);
  start.call(this, when);
};
WebSocket.prototype.send = function (data) {
  if (typeof data === "string") sent.push(JSON.parse(data));
  send.call(this, data);
};
"""


class Hall(NamedTuple):
    mediator: str
    display: str
    data: Path


@pytest.fixture(scope="session")
def hall(tmp_path_factory):
    data = tmp_path_factory.mktemp("lecturer")
    with server("display", data) as display, server("mediator", data, "--public-url", display.url) as mediator:
        yield Hall(mediator.url, display.url, data)


@pytest.fixture
def teacher(hall):
    teacher = Teacher(hall)
    yield teacher
    teacher.leave()


@pytest.fixture
def hearer(hall):
    with ScriptedWorker(hall.mediator) as worker:
        yield worker


@pytest.fixture
def lectern(teacher, new_page, hall):
    """Opens the lecturer's page by the teacher's link."""

    def lectern(url=hall.mediator, script="", key=teacher.key, **options):
        page = new_page(**LAPTOP | {"permissions": ["microphone", "clipboard-read", "clipboard-write"]} | options)
        page.add_init_script(WITNESS + script)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{url}/lecturer/#key={key}")
        return page

    return lectern


@pytest.fixture
def seat(new_page):
    """Opens the students' page of the lecture that a lecturer's page shows."""

    def seat(page, **options):
        student = new_page(**PHONE | options)
        student.goto(page.locator("#link").get_attribute("href"))
        return student

    return seat
