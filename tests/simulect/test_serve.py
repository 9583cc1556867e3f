"""Whole services as processes, with a real but tiny model."""

import os
import signal
import ssl
import subprocess

import httpx
import psutil
import pytest
import trustme

from protocol.settings import Settings
from tests.support.commands import events, free_port, refusal, sample
from tests.support.processes import TINY_MODEL, run, started, wait_for
from tests.support.scripted import write_speech

TINY = ["--speech", TINY_MODEL]
JOIN_URL = r"^(http\S+/join/\S+)\n"


def worker_of(command):
    def workers():
        return [one for one in psutil.Process(command.process.pid).children() if "speech" in one.cmdline()]

    return wait_for(workers, what="a worker")[0]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def press_ctrl_c(command):
    """A terminal signals the whole process group."""
    os.killpg(command.process.pid, signal.SIGINT)
    return command.wait(60)


def final_text(output):
    finals = [one for one in events(output) if one.get("final")]
    assert [one["segment"] for one in finals] == list(range(len(finals)))
    return " ".join(one["committed"] for one in finals).lower()


def test_a_lecture_outlives_ctrl_c_on_serve_and_serve_leaves_no_worker_however_it_ends(tmp_path):
    serve = ["serve", "--port", free_port(), *TINY]
    file = write_speech(tmp_path / "lecture.wav", sample(9))
    with (
        started(*serve, start_new_session=True) as first,
        started("record", "--server", first.url, "--from", "en", "--file", file) as record,
        started("watch", record.expect(JOIN_URL)[1], "--lang", "en", "--format", "jsonl") as watch,
    ):
        worker = worker_of(first)
        watch.expect("(?i)morning")
        assert press_ctrl_c(first) == 0
        assert is_gone(worker)
        wait_for(lambda: "morning" in final_text(watch.out), what="the last words")
        with started(*serve) as second:
            assert (record.wait(), watch.wait()) == (0, 0)
            worker = worker_of(second)
            second.process.kill()
            wait_for(lambda: is_gone(worker), what="the worker to exit")
            logs = first.out + first.err + second.out + second.err
        text = final_text(watch.out)
        assert events(watch.out)[-1]["end"] > 8
    assert text.count("morning") == 1
    for unwanted in ("Traceback", "morning", *(path.read_text().strip() for path in Settings().data.glob("*.key"))):
        assert unwanted not in logs


def test_serve_speaks_tls_and_replaces_a_worker_that_dies(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "server.pem")
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    file = write_speech(tmp_path / "lecture.wav", sample(2))
    with started("serve", "--port", 0, "--tls-certificate", tmp_path / "server.pem", *TINY) as serve:
        trust = ssl.create_default_context(cafile=tmp_path / "authority.pem")
        assert httpx.get(f"{serve.url}/readyz", verify=trust, trust_env=False).status_code == 200
        worker_of(serve).kill()
        record = ["record", "--server", serve.url, "--from", "English", "--file", file]
        assert "SSL_CERT_FILE" in refusal(run(*record))
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
        url = run(*record, text=True).stdout
        assert url.startswith("https://127.0.0.1:")
        assert b"morning" in run("watch", url, "--lang", "en").stdout.lower()
        assert serve.interrupt() == 0
        assert "Traceback" not in serve.err


@pytest.mark.parametrize(
    "command", [["serve", "--port", 0], ["translate", "-", "--from", "en"]], ids=["serve", "translate"]
)
def test_ctrl_c_while_the_model_loads_leaves_nothing(command):
    with started(*command, *TINY, start_new_session=True) as loading:
        worker = worker_of(loading)
        worker.suspend()
        assert press_ctrl_c(loading) == 0
        assert is_gone(worker)
        assert loading.out + loading.err == ""


def test_ctrl_c_on_live_translation_keeps_the_last_words_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    command = ["translate", "-", "--from", "en-GB", "--to", "eng", "--format", "jsonl", *TINY]
    with started(*command, stdin=subprocess.PIPE, start_new_session=True) as translate:
        translate.expect('^{"type":"ready"}\n')
        worker = worker_of(translate)
        translate.process.stdin.write(sample(2.5))
        translate.process.stdin.flush()
        translate.expect("(?i)morning")
        assert press_ctrl_c(translate) == 0
        assert is_gone(worker)
        assert "welcome" in final_text(translate.out)
    assert not list(tmp_path.glob("simulect-*"))
    assert not Settings().data.exists()


def test_translate_turns_a_file_into_subtitles(tmp_path):
    file = write_speech(tmp_path / "lecture.wav", sample(4))
    result = run("translate", file, "--from", "EN", "--format", "vtt", *TINY, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.startswith("WEBVTT\n")
    assert "morning" in result.stdout.lower()


def test_ctrl_c_stops_a_file_where_it_is_and_the_status_says_so(tmp_path):
    file = write_speech(tmp_path / "lecture.wav", sample(60) * 30)
    with started("translate", file, "--from", "en", *TINY, start_new_session=True) as translate:
        translate.expect("(?i)morning")
        worker = worker_of(translate)
        assert press_ctrl_c(translate) == 130
        assert is_gone(worker)
        assert "Traceback" not in translate.err


def test_a_closed_standard_input_is_an_empty_one():
    result = run("translate", "-", "--from", "en", *TINY, preexec_fn=lambda: os.close(0))
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


def test_a_speech_worker_joins_a_mediator_and_leaves_on_ctrl_c(parts, tmp_path):
    file = write_speech(tmp_path / "lecture.wav", sample(2))
    with started("worker", "speech", *TINY) as worker:
        parts.mediator.expect("whisper-tiny.* joined")
        url = run("record", "--from", "en", "--file", file, text=True).stdout
        assert b"morning" in run("watch", url, "--lang", "en").stdout.lower()
        worker.interrupt()
        assert "Traceback" not in worker.err
