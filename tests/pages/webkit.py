"""WebKit, the engine of every browser on an iPhone, through its own WebDriver on a virtual screen."""

import os
import signal
import subprocess
from contextlib import contextmanager, suppress

import httpx

from lab.processes import free_port
from tests.support.processes import wait_for


class WebKit:
    def __init__(self, web):
        self._web = web
        self._session = ""
        self._session = "/" + self._order("", capabilities={})["sessionId"]

    def visit(self, url):
        self._order("/url", url=url)

    def evaluate(self, expression):
        return self._order("/execute/sync", script=f"return {expression}", args=[])

    def until(self, expression):
        return wait_for(lambda: self.evaluate(expression), what=expression)

    def click(self, selector):
        self._order(f"{self._element(selector)}/click")

    def type(self, selector, text):
        self._order(f"{self._element(selector)}/value", text=text)

    def resize(self, width, height):
        self._order("/window/rect", width=width, height=height)

    def _element(self, selector):
        [name] = self._order("/element", using="css selector", value=selector).values()
        return f"/element/{name}"

    def _order(self, path, **body):
        response = self._web.post(f"/session{self._session}{path}", json=body)
        assert response.is_success, response.text
        return response.json()["value"]


@contextmanager
def webkit(home):
    port = free_port()
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(home), "LANG": "C.UTF-8"}
    environment["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"  # With no GPU it would be emulated, slowly.
    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"]
    with (
        subprocess.Popen(command, env=environment, start_new_session=True) as driver,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=120) as web,
    ):

        def is_up():
            with suppress(httpx.ConnectError):
                return web.get("/status").is_success

        try:
            wait_for(is_up, what="WebKit's driver")
            yield WebKit(web)
        finally:
            os.killpg(driver.pid, signal.SIGTERM)
