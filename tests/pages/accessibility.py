"""axe-core's verdict on a page as it is now."""

from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    """Nothing serious or critical. The browser's debugger runs axe, so the page's own policy stays in force."""
    violations = Axe().run(page).response["violations"]
    serious = [one for one in violations if one["impact"] in ("serious", "critical")]
    faults = [(one["id"], node["target"], node["failureSummary"]) for one in serious for node in one["nodes"]]
    assert not faults, faults
