"""Simulect's commands as real processes."""

import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

TINY_MODEL = "openai/whisper-tiny"
COMMAND = [sys.executable, "-m", "simulect"]


def wait_for(condition, seconds=60, what="a condition"):
    """Return the condition's first true value. The limit only ends a test that hangs: it measures nothing."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return value


class Running:
    def __init__(self, process, folder):
        self.process, self._folder = process, folder

    @property
    def out(self):
        return (self._folder / "out").read_text("utf-8", "replace")

    @property
    def err(self):
        return (self._folder / "err").read_text("utf-8", "replace")

    def expect(self, pattern, seconds=300):
        """Wait for a match in either output."""

        def found():
            alive = self.process.poll() is None
            match = re.search(pattern, self.out + self.err)
            assert match or alive, f"It ended without printing {pattern!r}:\n{self.err}"
            return match

        return wait_for(found, seconds, pattern)

    @property
    def url(self):
        """A server's address, once it is ready."""
        return self.expect(r"Ready at (\S+)\n")[1]

    def wait(self, seconds=300):
        return self.process.wait(seconds)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.wait(60)


@contextmanager
def started(*arguments, **options):
    with TemporaryDirectory() as name:
        folder = Path(name)
        with open(folder / "out", "wb") as out, open(folder / "err", "wb") as err:
            options = {"stdin": subprocess.DEVNULL} | options
            process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=out, stderr=err, **options)
        with process:
            try:
                yield Running(process, folder)
            finally:
                if process.poll() is None:
                    children = psutil.Process(process.pid).children(recursive=True)
                    process.kill()
                    psutil.wait_procs(children, 10)


def run(*arguments, **options):
    """Run a command to its end."""
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, timeout=600, check=False, **options)
