import stat
from pathlib import Path

import pytest

from protocol.errors import SimulectError
from protocol.keys import find_key, key_path
from protocol.settings import Settings


def test_an_option_wins_over_a_variable_and_that_over_the_default(monkeypatch):
    for name, value in {"PORT": "1", "SLOTS": "2", "LAN": "true", "PACE": "", "DATA": "~/lectures"}.items():
        monkeypatch.setenv(f"SIMULECT_{name}", value)
    settings = Settings.load(port=0, slots=None)
    assert (settings.port_or(8000), settings.slots, settings.lan, settings.pace) == (0, 2, True, "balanced")
    assert settings.data == Path.home() / "lectures"


@pytest.mark.parametrize(
    ("name", "value"),
    [("PORT", "high"), ("PORT", "70000"), ("SLOTS", "0"), ("LAN", "perhaps"), ("PUBLIC_URL", "example.test")]
    + [("SERVER", url) for url in ("ws://a", "http://", "http://a:x", "http://a..b", "http://u@a", "http://a/?{q}")],
)
def test_a_bad_value_is_named_by_option_and_variable(monkeypatch, name, value):
    monkeypatch.setenv(f"SIMULECT_{name}", value)
    with pytest.raises(SimulectError, match=f"--{name.lower().replace('_', '-')} or SIMULECT_{name}"):
        Settings.load()


def test_a_tls_key_needs_its_certificate():
    with pytest.raises(SimulectError, match="Add --tls-certificate"):
        Settings.load(tls_key="key.pem")


def test_keys_are_made_once_and_for_their_owner_only():
    settings = Settings()
    key = find_key(settings, "lecturer", create=True)
    assert len(key) >= 32
    assert key == find_key(settings, "lecturer", create=True) != find_key(settings, "worker", create=True)
    assert stat.S_IMODE(key_path(settings, "lecturer").stat().st_mode) == 0o600
    assert stat.S_IMODE(settings.data.stat().st_mode) == 0o700


def test_a_key_from_the_environment_is_neither_written_nor_shown(monkeypatch):
    monkeypatch.setenv("SIMULECT_WORKER_KEY", " sesame\n")
    settings = Settings()
    assert find_key(settings, "worker", create=True) == "sesame"
    assert not settings.data.exists()
    assert "sesame" not in repr(settings)


@pytest.mark.parametrize("content", [None, "\n", "two\nlines", "k" * 1001], ids=["none", "empty", "lines", "long"])
def test_an_unusable_key_names_the_variable(content):
    settings = Settings()
    if content:
        settings.data.mkdir()
        key_path(settings, "worker").write_text(content)
    with pytest.raises(SimulectError, match="Set SIMULECT_WORKER_KEY"):
        find_key(settings, "worker")
