"""Each fault gives one line with its cause and remedy, a non-zero status and no traceback."""

import re

import pytest

from simulect.demo import SAMPLE
from simulect.network import listen
from tests.support.commands import free_port, refusal
from tests.support.processes import TINY_MODEL, run

RECORD = ["record", "--file", SAMPLE, "--from"]
TINY = ["--speech", TINY_MODEL]


@pytest.mark.parametrize(
    ("arguments", "line"),
    [
        ([*RECORD, "Elvish"], r"'elvish' is not served\. Choose from: de\."),
        ([*RECORD, "de", "--to", "French"], r"into 'fr' with no MT.*Choose from: de, en\."),
        ([*RECORD, "de", "--title", "x" * 300], "Check the lecture's title"),
        ([*RECORD, "de", "--server", "localhost:8000"], "--server.*Write it like"),
        (["record", "--from", "de", "--file", __file__], "is not audio.*Give"),
        (["record", "--from", "de", "--microphone", "no such thing"], "microphone.*(--file|--microphone)"),
        (["watch", "ABCD-EFGH-JK01", "--lang", "de"], "not a join link.*Give one like"),
        (["translate", __file__, "--from", "de", *TINY], "is not audio.*Give"),
        (["translate", "-", "--from", "de", "--to", "en", "--to", "DE", "--format", "srt", *TINY], "Give one --to"),
        (
            ["translate", "-", "--from", "Elvish", "--format", "vtt", *TINY],
            "'elvish' is not served.*Choose from:.* de,",
        ),
        (["mediator", "--port", "0"], "Another server is using.*--data"),
        (["display", "--port", "0", "--tls-certificate", __file__], "not PEM.*--tls-certificate"),
        (["display", "--port", "0", "--data", __file__], "Cannot use.*--data"),
    ],
)
def test_bad_arguments(parts, arguments, line):
    assert re.search(line, refusal(run(*arguments)))


def test_a_wrong_key(parts, monkeypatch):
    monkeypatch.setenv("SIMULECT_LECTURER_KEY", "sesame")
    assert re.search("key is wrong.*SIMULECT_LECTURER_KEY", refusal(run(*RECORD, "de")))


@pytest.mark.parametrize("arguments", [[*RECORD, "de"], ["worker", "speech", *TINY]], ids=["record", "worker"])
def test_no_key(arguments):
    assert re.search(
        "No .* key.*Set SIMULECT_", refusal(run(*arguments, "--server", f"http://127.0.0.1:{free_port()}"))
    )


def test_an_unknown_join_code(parts):
    assert "No lecture has this code" in refusal(run("watch", f"{parts.display_url}/join/AAAA", "--lang", "de"))


def test_the_displays_address_for_the_mediators(parts):
    assert "right address" in refusal(run(*RECORD, "de", "--server", parts.display_url))


def test_no_server():
    assert "Start `simulect serve`" in refusal(run("watch", f"http://127.0.0.1:{free_port()}/join/A", "--lang", "de"))


@pytest.mark.parametrize("command", [["serve", *TINY], ["mediator"], ["display"]], ids=lambda command: command[0])
def test_a_port_in_use(command):
    with listen(0) as taken:
        assert re.search("is in use.*--port", refusal(run(*command, "--port", taken.getsockname()[1])))


def test_a_model_that_cannot_be_downloaded(monkeypatch, tmp_path):
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "models"))
    assert re.search("Cannot download the model.*connection", refusal(run("serve", "--port", 0, *TINY)))
