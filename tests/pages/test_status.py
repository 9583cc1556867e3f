from playwright.sync_api import expect

from tests.pages.accessibility import assert_accessible
from tests.support.commands import scripted_worker
from tests.support.processes import started


def test_the_status_page_takes_the_worker_key_and_follows_the_workers(new_page, monkeypatch):
    monkeypatch.setenv("SIMULECT_WORKER_KEY", "sesam öffne")
    with started("mediator", "--port", 0) as mediator:
        page = new_page(expected_errors=["401"])
        page.goto(f"{mediator.url}/status")
        for key, shown in [("wrong", "This is not the worker key."), ("sesam öffne", "No worker is connected.")]:
            page.get_by_label("Worker key").fill(key)
            page.get_by_role("button", name="Show").click()
            expect(page.get_by_text(shown)).to_be_visible()
        with scripted_worker(mediator.url):
            expect(page.get_by_role("row").last).to_contain_text("(scripted)0 of 8")
            assert_accessible(page)
