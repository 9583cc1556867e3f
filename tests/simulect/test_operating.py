"""What an operator's scripts rely on: models fetched ahead, health checks, and a log of nothing but JSON."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
import torch
import transformers
from safetensors.torch import save_file

from tests.support.commands import free_port, refusal
from tests.support.processes import TINY_MODEL, run, started
from tests.xstnet.support import letters

JSON = ("--log-format", "json")
SPEECH = ("speech", "--speech", TINY_MODEL, "--slots", 1)


def log_of(result):
    return [json.loads(line) for line in result.stderr.splitlines()]


@pytest.mark.parametrize("worker", [SPEECH, ("text",)], ids=lambda worker: worker[0])
def test_a_model_is_fetched_ahead(worker, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    assert log_of(run("worker", *worker, "--fetch", *JSON))[-1]["message"].startswith("Ready to run")
    assert any(tmp_path.glob("*/snapshots/*/model.safetensors"))


def test_the_hubs_warning_is_logged_once(tmp_path, monkeypatch):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(404)
            self.send_header("X-HF-Warning", "unauthenticated; Please log in.")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
        log = log_of(run("worker", "mt", "--mt", "some/model", "--fetch", *JSON))
        hub.shutdown()
    assert sum("Please log in." in line["message"] for line in log) == 1


def test_a_punctuation_model_needs_all_its_weights_and_may_have_more(tmp_path):
    shape = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=letters().get_vocab_size(), **shape))
    model.save_pretrained(tmp_path)
    transformers.PreTrainedTokenizerFast(tokenizer_object=letters(), bos_token="<s>").save_pretrained(tmp_path)
    weights = model.state_dict() | {"spare": torch.ones(1)}

    def last_message():
        save_file(weights, tmp_path / "model.safetensors")
        return log_of(run("worker", "text", "--fetch", "--punctuation", tmp_path, *JSON))[-1]["message"]

    assert last_message().startswith("Ready to run")
    del weights["lm_head.weight"]
    assert last_message().endswith("did not load. Check --punctuation. weights are missing")


def test_a_refused_setting_is_logged_as_json(monkeypatch):
    monkeypatch.setenv("SIMULECT_LOG_FORMAT", "json")
    monkeypatch.setenv("SIMULECT_KEEP_DAYS", "long")
    assert json.loads(refusal(run("mediator")))["message"].startswith("Check --keep-days")


def test_crashes_are_logged_as_json():
    script = (
        "import threading; from simulect.running import *; start_logging(); log_as_json();"
        "(thread := threading.Thread(target=[].pop)).start(); thread.join(); 1 / 0"
    )
    log = log_of(subprocess.run([sys.executable, "-c", script], capture_output=True, check=False))
    assert [line["exc_info"].splitlines()[-1].partition(":")[0] for line in log] == ["IndexError", "ZeroDivisionError"]


def test_a_workers_health_port_answers_head_quietly_and_is_named_when_it_is_taken(monkeypatch):
    monkeypatch.setenv("SIMULECT_WORKER_KEY", "key")
    port = free_port()
    command = ("worker", "text", "--server", f"http://127.0.0.1:{free_port()}", "--health-port", port, *JSON)
    with started(*command) as worker, httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client:
        worker.expect("No connection")
        assert [client.request(method, "/healthz").status_code for method in ("HEAD", "POST")] == [200, 501]
        assert "another with --health-port" in refusal(run(*command))
        assert {json.loads(line)["level"] for line in worker.err.splitlines()} == {"WARNING"}
