"""The compose file, as docker-compose reads it, with its own commands and variables run as local processes."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import yaml
from websockets.sync.client import connect

from tests.support.commands import free_port, sample
from tests.support.processes import TINY_MODEL, run, started, wait_for
from tests.support.scripted import write_speech

DEPLOY = Path(__file__).parents[1] / "deploy"
REQUIRED = {
    "SIMULECT_HOST": "localhost",
    "SIMULECT_LECTURER_KEY": "a",
    "SIMULECT_WORKER_KEY": "b",
    "REDIS_PASSWORD": "c",
}


def configure(variables, *files):
    if missing := [one for one in ("docker-compose", "caddy", "redis-server", "curl") if not shutil.which(one)]:
        pytest.skip(f"needs {', '.join(missing)}")
    options = [part for file in ["compose.yaml", *files] for part in ("--file", file)]
    command = ["docker-compose", "--env-file", "example.env", *options, "config"]
    environment = variables | {"PATH": os.environ["PATH"]}
    return subprocess.run(command, cwd=DEPLOY, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("name", REQUIRED)
def test_no_key_has_a_default(name):
    result = configure({other: value for other, value in REQUIRED.items() if other != name})
    assert result.returncode != 0
    assert "Set it in .env" in result.stderr


def test_only_caddy_is_published_everything_is_checked_and_the_models_get_a_gpu():
    services = yaml.safe_load(configure(REQUIRED, "compose.gpu.yaml").stdout)["services"]
    assert [name for name, one in services.items() if "ports" in one or "container_name" in one] == ["caddy"]
    assert all("healthcheck" in one for one in services.values())
    with_gpu = {name for name, one in services.items() if "nvidia" in str(one.get("deploy"))}
    assert (
        with_gpu
        == {name for name, one in services.items() if one["image"] == "simulect:cuda"}
        == {"speech", "asr", "mt"}
    )


def test_a_lecture_passes_through_the_compose_files_services_behind_caddy(tmp_path, monkeypatch):
    ports = {port: str(free_port()) for port in ("6379", "8000", "8001", "443")}
    url = f"https://localhost:{ports['443']}"
    models = {"SIMULECT_SPEECH": TINY_MODEL, "SIMULECT_ASR": TINY_MODEL, "SIMULECT_MT": "google-t5/t5-small"}
    config = configure(REQUIRED | models | {"SIMULECT_HOST": url.removeprefix("https://"), "SPEECH_SLOTS": "1"}).stdout

    def local(text):
        """Hosts become loopback, and ports free ones. With `--lan` the test would listen beyond this machine."""
        text = re.sub(r"\b(redis|mediator|display)(?=[: ]\d{4})", "127.0.0.1", text).replace("- --lan", "")
        return re.sub(r"\b(6379|800[01]|443)\b", lambda found: ports[found[0]], text)

    services = yaml.safe_load(local(config))["services"]
    for name in "speech", "asr", "text", "mt":
        services[name] = json.loads(json.dumps(services[name]).replace("8002", str(free_port())))
    options = "admin off\n\tdefault_bind 127.0.0.1\n\tauto_https disable_redirects"
    (tmp_path / "Caddyfile").write_text(local((DEPLOY / "Caddyfile").read_text()).replace("admin off", options))
    services["caddy"]["command"] = ["caddy", "run", "--config", "Caddyfile"]
    services["caddy"]["environment"] |= dict.fromkeys(["XDG_DATA_HOME", "XDG_CONFIG_HOME"], str(tmp_path))
    services["redis"]["command"] += ["--bind", "127.0.0.1"]
    environments = {name: os.environ | {"OMP_NUM_THREADS": "1"} | one["environment"] for name, one in services.items()}

    def is_healthy(name):
        check = services[name]["healthcheck"]["test"][1:]
        return subprocess.run(check, env=environments[name] | {"no_proxy": "*"}, capture_output=True).returncode == 0

    with ExitStack() as stack:
        for name in "redis", "caddy":
            process = subprocess.Popen(
                services[name]["command"], env=environments[name], cwd=tmp_path, stdout=subprocess.DEVNULL
            )
            stack.callback(stack.enter_context(process).kill)
        wait_for(lambda: is_healthy("redis"))
        running = {
            name: stack.enter_context(started(*one["command"], env=environments[name]))
            for name, one in services.items()
            if name not in ("redis", "caddy")
        }
        for name in running:
            wait_for(lambda: is_healthy(name), 600, name)  # noqa: B023

        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "caddy/pki/authorities/local/root.crt"))
        for name, value in REQUIRED.items():
            monkeypatch.setenv(name, value)
        workers = json.loads(run("status", "--server", url, "--json").stdout)["workers"]
        assert sorted(one["kind"] for one in workers) == ["asr", "documents", "mt", "speech", "text"]
        audio = write_speech(tmp_path / "lecture.wav", sample(4))
        link = run("record", "--server", url, "--from", "en", "--to", "de", "--file", audio).stdout.decode().strip()
        assert link.startswith(f"{url}/join/")
        assert "Morgen" in run("watch", link, "--lang", "de").stdout.decode()
        with httpx.Client(mounts={"all://": None}) as client:
            pages = [f"{url}/lecturer/", f"{url}/status/", f"{link}/export.txt?lang=de", f"{url}/metrics"]
            assert [client.get(page).status_code for page in pages] == [200, 200, 200, 404]
        cookies = {"Cookie": "campus=" + "x" * 10_000}
        with connect(url.replace("https", "wss") + "/ws/viewer", additional_headers=cookies, proxy=None) as viewer:
            assert viewer.response.status_code == 101

        for name in reversed(running):
            running[name].process.send_signal(signal.SIGTERM)
        assert {part.wait(60) for part in running.values()} == {0}
        lines = [json.loads(line) for name in ("mediator", "display") for line in running[name].err.splitlines()]
        assert {frozenset(line) for line in lines} == {frozenset({"time", "level", "part", "message"})}
