import json
import re
import shutil
import sys
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest
from fastapi import FastAPI, WebSocket
from starlette.routing import Mount, WebSocketRoute
from typer.main import get_command

from display.app import _site
from lab.interfaces import groups, recordings
from lab.interfaces.inputs import SIZES
from lab.interfaces.meter import Meter, Timing
from lab.interfaces.trial import Trial
from lab.live import live_service
from lab.measures import Reference
from lab.processes import clean_environment
from lab.samples import Sample
from protocol.audio import Recording
from protocol.errors import SimulectError
from protocol.messages import JOIN_PATH
from protocol.pcm import WORKER_FORMAT
from protocol.settings import Settings
from protocol.web import Pages
from simulect.cli import app
from simulect.demo import SAMPLE
from simulect.servers import Parts
from tests.support.processes import TINY_MODEL, run


@pytest.fixture(scope="module")
def small():
    """The groups with no model."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    result = run("bench", "interfaces", "--size", "small", "--json", text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["results"]


@pytest.fixture(scope="module")
def sample():
    times = [(0, 4), (4, 10)]
    references = {"en": Reference(["Good morning.", "We begin."], times), "de": Reference(["Hallo.", "Los."], times)}
    return Sample("en-talk", "en", "de", b"".join(Recording(SAMPLE))[: WORKER_FORMAT.offset(10)], references)


class Rehearsal:
    """In place of a meter. It has each command's arguments parsed, and runs nothing."""

    def __init__(self):
        self.timings = []

    async def command(self, name, _case, *arguments):
        commands()[f"simulect {name}"].make_context(name, list(map(str, arguments)))
        self.timings.append(f"simulect {name}")

    @asynccontextmanager
    async def server(self, name, case, *arguments, ready=""):
        await self.command(name, case, *arguments)
        yield SimpleNamespace(url="http://127.0.0.1:1")


def commands(command=None, name="simulect"):
    command = command or get_command(app)
    if not hasattr(command, "commands"):
        return {name: command}
    return {
        full: one for part, own in command.commands.items() for full, one in commands(own, f"{name} {part}").items()
    }


def routes(site, prefix=""):
    yield from (
        f"{method.upper()} {prefix}{path}"
        for path, methods in site.openapi()["paths"].items()
        for method in methods
        if method != "head"  # It is the same handler as GET.
    )
    for route in site.routes:
        if isinstance(route, WebSocketRoute) and route.endpoint is not WebSocket.close:
            yield f"WS {prefix}{route.path}"
        elif isinstance(route, Mount) and isinstance(route.app, FastAPI):
            yield from routes(route.app, prefix + route.path)
        elif isinstance(route, Mount) and isinstance(route.app, Pages):
            yield f"page {prefix}{route.path}/"
        elif "GET" in (getattr(route, "methods", None) or ()):
            yield f"GET {prefix}{route.path}"


def test_every_group_with_no_model_gives_times_and_memory(small):
    assert list(dict.fromkeys(row["group"] for row in small)) == list(groups.WITHOUT_MODELS)
    assert [row for row in small if not (row["small_ms"] > 0 and row["small_MB"] > 10)] == []
    assert [row for row in small if row["interface"].startswith("simulect") and not row["small_cpu_ms"]] == []


@pytest.mark.filterwarnings("ignore:Duplicate Operation ID")
async def test_every_route_and_command_is_timed_or_listed_with_the_reason(small, sample, tmp_path):
    settings, rehearsal = Settings(mt=["any"]), Rehearsal()
    for name, group in groups.WITH_MODELS.items():
        (tmp_path / name).mkdir()
        await group(Trial(SIZES["small"], rehearsal, tmp_path / name, None, settings, [sample]))
    async with Parts.open(settings) as parts:
        await parts.add_mediator("")
        await parts.add_display()
        offered = {*commands(), *routes(parts._app), *routes(_site(None, None, settings))}  # That one is wrapped.
    assert {"WS /ws/viewer", f"POST {JOIN_PATH}/{{code}}/rating", "page /status/", "simulect keys add"} < offered
    untimed = offered - {row["interface"] for row in small} - set(rehearsal.timings)
    assert [one for one in sorted(untimed) if not one.startswith(tuple(groups.UNTIMED))] == []
    assert all(any(one.startswith(listed) for one in untimed) for listed in groups.UNTIMED)


def test_a_video_repeats_its_clip_for_as_long_as_its_size_says(sample, tmp_path):
    size = SimpleNamespace(seconds=2 * SIZES["small"].seconds)
    video = recordings.write_video(Trial(size, None, tmp_path, None, None, [sample]))
    assert WORKER_FORMAT.seconds(sum(map(len, Recording(video)))) == pytest.approx(size.seconds, abs=0.1)


async def test_the_meter_counts_a_passing_peak_of_a_grandchild_and_not_this_process(monkeypatch):
    child = "import time; held = b'x' * 200_000_000; time.sleep(0.5)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    monkeypatch.setattr("lab.interfaces.meter.SIMULECT", [sys.executable, "-c", parent])
    meter = Meter(clean_environment(), lambda _: None)
    await meter.command("any", "")
    assert 200 < meter.timings[0].megabytes < 260


async def test_the_meter_counts_the_workers_of_a_service_that_has_stopped():
    meter = Meter(clean_environment(), lambda _: None)
    with meter.timing("any", ""):
        async with live_service(Settings(speech=TINY_MODEL, slots=1)) as service:
            used = sum(sum(one.cpu_times()[:2]) for one in service.server.process.children())
    assert meter.timings[0].cpu_seconds > used > 1


async def test_a_command_that_fails_is_not_timed():
    meter = Meter(clean_environment() | {"SIMULECT_PORT": "none"}, lambda _: None)
    with pytest.raises(SimulectError, match="`simulect keys list` failed: Check --port"):
        await meter.command("keys list", "")
    assert meter.timings == []


def test_growth_is_the_large_median_over_the_usual():
    usual = [Timing("", "", seconds, 0, megabytes) for seconds, megabytes in [(9, 80), (1, 100), (2, 90)]]
    row = groups.figures({"usual": usual, "large": [Timing("", "", 30, 0, 150)]})
    assert (row["usual_ms"], row["time_growth"], row["memory_growth"]) == (2000, 15, 1.5)


@pytest.mark.parametrize(
    ("group", "cause"), [("call", "Choose from: calls"), ("text", "--mt"), ("translate", "need recordings")]
)
async def test_what_a_group_lacks_is_told_before_any_work(group, cause):
    with pytest.raises(SimulectError, match=cause):
        await groups.time_interfaces(["calls", group], [], Settings(), [])


def test_the_help_names_every_group():
    (option,) = (one for one in commands()["simulect bench interfaces"].params if one.name == "only")
    assert set(groups.GROUPS) <= set(re.findall(r"\w+", option.help))
