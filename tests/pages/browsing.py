"""Chromium, watched for what no page may do."""

import shutil
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from playwright.sync_api import Error

from lab.processes import clean_environment
from tests.pages.scripted import LECTURER_KEY, WORKER_KEY
from tests.support.processes import started

PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
LAPTOP = {"viewport": {"width": 1280, "height": 760}}
PRIVACY_URL = "https://university.test/privacy"
OTHER_MACHINE = "lecture-hall.test"  # It leads to this machine, but browsers do not trust it as they do loopback.

# A window's own parts, which no test sees, take nearly half of a new page's time. This replaces Playwright's list.
_UNWANTED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI,"
    "SpareRendererForSitePerProcess,AimEnabled,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,SuppressFullscreenFromUnfocusedView,Translate"
)


def launch(playwright, *arguments):
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"),
        args=[
            "--use-fake-device-for-media-stream",
            "--no-proxy-server",
            "--disable-gpu",
            "--disable-software-rasterizer",
            f"--disable-features={_UNWANTED_FEATURES}",
            f"--host-resolver-rules=MAP {OTHER_MACHINE} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            *arguments,
        ],
    )


@contextmanager
def watched_page(browser, *, expected_errors=(), **options):
    """Fails if the page logs an error, or asks anything of a host that it was not opened at."""
    context = browser.new_context(**{"locale": "en-GB"} | options)
    page, errors, asked, opened = context.new_page(), [], set(), set()
    page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("request", lambda one: (opened if one.is_navigation_request() else asked).add(urlsplit(one.url).netloc))
    page.on("websocket", lambda socket: asked.add(urlsplit(socket.url).netloc))
    try:
        yield page
    finally:
        logged = list(errors)
        # Chromium can hang if a tab is closed while it reloads itself. Unlike closing, going away has a time limit.
        for tab in context.pages:
            for _ in range(3):
                with suppress(Error):
                    tab.goto("about:blank", timeout=10_000)
                    break
        context.close()
    unexpected = [error for error in logged if not any(part in error for part in expected_errors)]
    assert not unexpected, unexpected
    assert asked - {""} <= opened  # A blob has no host.


def server(command, data, *arguments):
    """These outlive a test, and so the fixture that keeps the developer's settings out."""
    environment = clean_environment()
    environment |= {"SIMULECT_LECTURER_KEY": LECTURER_KEY, "SIMULECT_WORKER_KEY": WORKER_KEY}
    return started(command, "--port", 0, "--data", data, *arguments, env=environment)


def shortened(shortest, longest):
    """A script for a page, whose timers of these lengths in seconds then take a tenth of one."""
    return f"""{{
      const later = setTimeout;
      window.setTimeout = (action, ms) => later(action, {shortest * 1000} < ms && ms <= {longest * 1000} ? 100 : ms);
    }}"""


def lines(page):
    """The sentences on the students' page, without their originals."""
    return page.locator("#transcript p:not([hidden], .original)")


def switch(page, name):
    page.get_by_role("button", name="Options").click()
    page.get_by_role("switch", name=name).click()
    page.keyboard.press("Escape")


def lecturer_link(url):
    return f"{url}/lecturer/#key={LECTURER_KEY}"
