"""What the tests of commands have in common."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from protocol.audio import Recording
from protocol.pcm import WORKER_FORMAT
from simulect.demo import SAMPLE
from simulect.network import listen


def sample(seconds):
    """The beginning of the demo's lecture: "Good morning, and welcome to the first lecture on graph theory"."""
    return b"".join(Recording(SAMPLE))[: WORKER_FORMAT.offset(seconds)]


def free_port():
    with listen(0) as listener:
        return listener.getsockname()[1]


def events(output):
    """The last line may still be incomplete."""
    return [json.loads(line) for line in output.split("\n")[:-1]]


def refusal(result):
    """The one line that a failed command leaves."""
    assert (result.returncode != 0, result.stdout) == (True, b""), result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr.decode()
    return result.stderr.decode()


@contextmanager
def scripted_worker(url):
    with subprocess.Popen(
        [sys.executable, "-m", "tests.support.scripted", url], cwd=Path(__file__).parents[2]
    ) as worker:
        try:
            yield worker
        finally:
            worker.kill()
