from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.support.commands import free_port, scripted_worker
from tests.support.processes import started


@pytest.fixture(autouse=True)
def _one_thread(monkeypatch):
    """A tiny model gains nothing from more, and the other processes need the cores."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="module")
def _parts(tmp_path_factory):
    data, port = tmp_path_factory.mktemp("parts"), free_port()
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        for name, value in {"DATA": data, "LECTURER_KEY": "", "WORKER_KEY": ""}.items():
            patch.setenv(f"SIMULECT_{name}", str(value))
        display = stack.enter_context(started("display", "--port", port))
        mediator = stack.enter_context(started("mediator", "--port", 0, "--public-url", f"http://127.0.0.1:{port}/"))
        stack.enter_context(scripted_worker(mediator.url))
        mediator.expect("joined")
        parts = SimpleNamespace(data=data, mediator=mediator, display=display, display_url=display.url)
        patch.undo()
        yield parts
        assert (mediator.interrupt(), display.interrupt()) == (0, 0)
        logs = mediator.err + display.err
        assert mediator.out + display.out == ""
        for unwanted in ("Traceback", "de7", "sesame", *(path.read_text().strip() for path in data.glob("*.key"))):
            assert unwanted not in logs


@pytest.fixture
def parts(_parts, monkeypatch):
    """A mediator, a display and a scripted worker as three processes, which the test's commands use by default."""
    monkeypatch.setenv("SIMULECT_DATA", str(_parts.data))
    monkeypatch.setenv("SIMULECT_SERVER", _parts.mediator.url)
    return _parts
