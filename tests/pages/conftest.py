import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.display.logged import Registry
from tests.pages.browsing import PHONE, PRIVACY_URL, launch, server, watched_page

PATIENCE_SECONDS = 45  # It only ends a test that hangs.


@pytest.fixture(scope="package")
def playwright():
    """Its event loop counts as running while it lives, so no test in this folder may be async."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def browser(playwright):
    with launch(playwright) as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(watched_page(browser, **options))


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    with Registry.open(tmp_path_factory.mktemp("students")) as registry:
        yield registry


@pytest.fixture(scope="session")
def display(registry):
    with server("display", registry.data, "--privacy-url", PRIVACY_URL) as running:
        yield running.url
        assert "Traceback" not in running.err


@pytest.fixture
def lecture(registry):
    return registry.lecture()


@pytest.fixture
def join(new_page, display):
    """Opens a lecture's or a course's link, on a phone unless the options say otherwise."""

    def join(lecture, query="", url=display, script="", **options):
        page = new_page(**PHONE | options)
        page.add_init_script(script)
        page.goto(f"{url}/join/{lecture.code}{query}")
        return page

    return join
