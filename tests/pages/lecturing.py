"""The people, workers and steps that tests of the lecturer's page share."""

import asyncio
import json
import secrets
import threading
from array import array
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from protocol.catalogue import Catalogue
from protocol.dialling import websocket_url
from protocol.log import LectureLog
from protocol.messages import (
    TO_WORKER,
    WORKER_PATH,
    Done,
    Finish,
    Open,
    Register,
    Results,
    Retarget,
    Service,
    Translate,
)
from tests.pages.scripted import WORKER_KEY
from tests.support.processes import wait_for

OFFLINE = ["WebSocket connection", "net::ERR_"]

# Playwright's pages are always in front. This is a hidden tab at its worst: no timer and no frame ever comes.
HIDE = """() => {
  for (let timer = setTimeout(() => {}); timer > 0; timer--) clearTimeout(timer);
  window.unthrottled = { setTimeout, setInterval, requestAnimationFrame };
  setTimeout = setInterval = requestAnimationFrame = () => 0;
  Object.defineProperty(document, "hidden", { value: true, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


class Teacher:
    """Someone with a key of their own, so that no test sees another's lectures."""

    def __init__(self, hall):
        self.name = f"Lecturer {secrets.token_hex(4)}"
        with ThreadPoolExecutor() as thread:  # Playwright's event loop has this one.
            self.key = thread.submit(asyncio.run, self._add_key(hall.data)).result()
        headers = {"Authorization": f"Bearer {self.key}"}
        self._http = httpx.Client(
            base_url=f"{hall.mediator}/api/lecturer", headers=headers, trust_env=False, timeout=60
        )

    async def _add_key(self, data):
        async with LectureLog.open(data / "lectures.sqlite") as log:
            return await Catalogue(log).add_key(self.name)

    def ask(self, path, method="GET", **options):
        response = self._http.request(method, path, **options).raise_for_status()
        return response.json() if "json" in response.headers.get("Content-Type", "") and response.content else response

    @property
    def latest(self):
        """The path of the newest lecture."""
        return f"/lectures/{self.ask('/lectures')['lectures'][0]['code']}"

    def text(self, lang="en"):
        return [one["committed"] for one in self.ask(f"{self.latest}/segments", params={"lang": lang})]

    def leave(self):
        """A lecture that went on would take the next test's worker."""
        for lecture in self.ask("/lectures")["lectures"]:
            self.ask(f"/lectures/{lecture['code']}", "DELETE")
        self._http.close()


@contextmanager
def translator(hall, targets=("de",)):
    """A worker that translates English text by writing it in capitals."""

    def translate(connection):
        wanted = {}
        with suppress(ConnectionClosed):
            for message in map(TO_WORKER.parse, connection):
                if isinstance(message, Open | Retarget):
                    wanted[message.stream] = message.targets
                elif isinstance(message, Translate):
                    loud = {"committed": message.segment.committed.upper(), "corrected": False}
                    made = [message.segment.model_copy(update=loud | {"lang": one}) for one in wanted[message.stream]]
                    connection.send(Results(stream=message.stream, segments=made).model_dump_json())
                elif isinstance(message, Finish):
                    connection.send(Done(stream=message.stream).model_dump_json())

    with connect(websocket_url(hall.mediator, WORKER_PATH), proxy=None) as connection:
        services = [Service(media="text", source="en", target=list(targets))]
        connection.send(Register(key=WORKER_KEY, name="capitals", services=services, slots=8).model_dump_json())
        connection.recv()
        thread = threading.Thread(target=translate, args=[connection])
        thread.start()
        try:
            yield
        finally:
            connection.close()
            thread.join()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def start(page):
    page.locator("#start").click()
    expect(page.locator("#state")).to_have_text("Live")
    return page


def ask_to_end(page):
    page.locator("#stop").click()
    page.locator("#confirm").click()


def end(page):
    ask_to_end(page)
    expect(page.locator("#state")).to_have_text("Ended")


def send(page, text):
    page.locator("#typed").fill(text)
    page.keyboard.press("Enter")


def sentences(page):
    return page.locator("#transcript p:not([hidden])")


def hear_more(worker, seconds=0.5):
    goal = worker.seconds + seconds
    wait_for(lambda: worker.seconds > goal, what="audio")


def captured(page):
    return array("h", json.loads(page.evaluate("JSON.stringify(captured)"))).tobytes()


def assert_no_markup(page):
    expect(page.locator("b, img[src=x]")).to_have_count(0)
