"""Real processes die in mid-sentence, and every viewer still gets every sentence once, in order.

With `-s`, each test prints how soon the first new text came.
"""

import json
import signal
import time
from contextlib import ExitStack

import psutil
import pytest
from websockets.sync.client import connect

from protocol.dialling import websocket_url
from protocol.messages import WORKER_PATH
from tests.pages.relay import Relay
from tests.support.commands import events, free_port, scripted_worker
from tests.support.processes import started, wait_for
from tests.support.redis import RedisServer
from tests.support.scripted import said, speech, write_speech


class Cluster:
    def __init__(self, stack, folder, redis):
        self._stack, self._folder = stack, folder
        self._log = ["--data", folder, *(["--redis", redis.url] if redis else [])]
        self._ports = {name: free_port() for name in ("mediator", "display", "other display")}
        self.redis, self.parts = redis, {}
        for name in self._ports:
            self.start(name, wait=False)
        self.urls = {name: part.url for name, part in self.parts.items()}

    def start(self, name, wait=True):
        command = [name.split()[-1], "--port", self._ports[name], *self._log]
        self.parts[name] = self._stack.enter_context(started(*command))
        assert not wait or self.parts[name].url

    def kill(self, name):
        self.parts[name].process.kill()
        self.parts[name].wait()

    def add_worker(self):
        joined = self.parts["mediator"].err.count("joined")
        worker = self._stack.enter_context(scripted_worker(self.urls["mediator"]))
        wait_for(lambda: self.parts["mediator"].err.count("joined") > joined, what="a worker")
        return worker

    def lecture(self, mediator=None, display=None):
        """It has a viewer on each display, and is in its third sentence."""
        audio = write_speech(self._folder / "lecture.wav", speech(*range(1, 600)))
        server = mediator or self.urls["mediator"]
        self.record = self._stack.enter_context(
            started("record", "--server", server, "--from", "de", "--to", "en", "--file", audio)
        )
        path = self.record.expect(r"(/join/\S+)\n")[1]
        self.viewers = [
            self._stack.enter_context(started("watch", url + path, "--lang", "en", "--format", "jsonl"))
            for url in (display or self.urls["display"], self.urls["other display"])
        ]
        self.goes_on("the start", sentences=2)

    def goes_on(self, after, sentences=1, viewers=None):
        """Until each viewer has more sentences, and a draft of the next."""
        began, viewers = time.monotonic(), viewers or self.viewers
        seen = {viewer: (len(events(viewer.out)), len(finals(viewer))) for viewer in viewers}
        wait_for(lambda: all(any(map(text, events(one.out)[seen[one][0] :])) for one in viewers), what="new text")
        print(f"\nNew text {time.monotonic() - began:.2f} s after {after}.")
        for viewer in viewers:
            wait_for(lambda: len(finals(viewer)) >= seen[viewer][1] + sentences and events(viewer.out)[-1]["draft"])  # noqa: B023

    def assert_whole(self):
        assert self.record.interrupt() == 0
        assert [viewer.wait(60) for viewer in self.viewers] == [0, 0]
        first, second = map(finals, self.viewers)
        assert first == second == said("en", *range(1, len(first) + 1))
        assert not any("Traceback" in part.err for part in self.parts.values())


def text(event):
    return event["committed"] + event["draft"]


def finals(viewer):
    return [one["committed"] for one in events(viewer.out) if one["final"]]


@pytest.fixture(params=["sqlite", "redis"])
def cluster(request, tmp_path):
    with ExitStack() as stack:
        redis = stack.enter_context(RedisServer(tmp_path / "redis")) if request.param == "redis" else None
        yield Cluster(stack, tmp_path / "data", redis)


on_redis = pytest.mark.parametrize("cluster", ["redis"], indirect=True)
on_sqlite = pytest.mark.parametrize("cluster", ["sqlite"], indirect=True)


@on_sqlite
@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_another_worker_takes_over(cluster, fault):
    worker = cluster.add_worker()
    cluster.lecture()
    cluster.add_worker()
    worker.send_signal(fault)
    wait_for(lambda: fault == signal.SIGSTOP or worker.poll())
    time.sleep(0.2)  # For what was under way.
    cluster.goes_on(f"{fault.name} and 0.2 s")
    cluster.assert_whole()


def test_the_only_worker_the_mediator_a_display_and_redis_are_killed_and_started_again(cluster):
    worker = cluster.add_worker()
    cluster.lecture()
    worker.kill()
    cluster.add_worker()
    cluster.goes_on("the worker was ready")
    for name in "mediator", "display":
        cluster.kill(name)
        cluster.start(name)
        cluster.goes_on(f"the {name} was ready")
    if cluster.redis:
        cluster.redis.kill()
        cluster.record.expect("cannot store")
        cluster.redis.start()
        cluster.goes_on("Redis was ready")
    cluster.assert_whole()


@on_redis
def test_the_lecturers_and_a_viewers_connections_drop_for_a_minute(cluster):
    cluster.add_worker()
    with Relay(cluster.urls["mediator"]) as hall, Relay(cluster.urls["display"]) as phone:
        cluster.lecture(hall.url, phone.url)
        for relay in hall, phone:
            relay.freeze()
            relay.cut()
        time.sleep(60)
        hall.mend()
        cluster.goes_on("the lecturer's return", viewers=cluster.viewers[1:])
        phone.mend()
        cluster.goes_on("the viewer's return", viewers=cluster.viewers[:1])
        wait_for(lambda: len(finals(cluster.viewers[0])) > 60)
        cluster.assert_whole()


@on_sqlite
def test_a_stuck_viewer_nonsense_from_a_worker_and_a_full_disk(cluster, tmp_path):
    worker = cluster.add_worker()
    cluster.lecture()
    cluster.viewers[0].process.send_signal(signal.SIGSTOP)
    cluster.goes_on("a viewer stopped", viewers=cluster.viewers[1:])
    cluster.viewers[0].process.send_signal(signal.SIGCONT)

    services = [{"media": "audio", "source": "de", "target": ["de", "en"]}]
    key = (tmp_path / "data" / "worker.key").read_text()
    with connect(websocket_url(cluster.urls["mediator"], WORKER_PATH), proxy=None, close_timeout=0.1) as broken:
        broken.send(json.dumps({"type": "register", "key": key, "name": "broken", "slots": 1, "services": services}))
        broken.recv(60)
        worker.kill()
        stream = json.loads(broken.recv(60))["stream"]
        broken.send(json.dumps({"type": "results", "stream": stream, "finished": 9999}))
        broken.send("nonsense")
        cluster.add_worker()
    cluster.goes_on("a sound worker was ready")

    mediator = psutil.Process(cluster.parts["mediator"].process.pid)
    roomy = mediator.rlimit(psutil.RLIMIT_FSIZE)
    mediator.rlimit(psutil.RLIMIT_FSIZE, (4096, roomy[1]))
    cluster.record.expect("disk may be full")
    cluster.parts["mediator"].expect("Cannot use .*disk")
    cluster.kill("mediator")  # Whatever it acknowledged without storing would now be lost.
    cluster.start("mediator")
    cluster.goes_on("the disk had room")
    cluster.assert_whole()
