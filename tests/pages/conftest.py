import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.pages.browsing import launch, watched_page

PATIENCE_SECONDS = 45  # It only ends a test that hangs.


@pytest.fixture(scope="module")
def playwright():
    """Its event loop counts as running while it lives, which no async test in a later module could bear."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def browser(playwright):
    with launch(playwright) as browser:
        yield browser


@pytest.fixture
def new_page(browser):
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(watched_page(browser, **options))
