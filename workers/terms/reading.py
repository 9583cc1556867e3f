"""Has a document read in a child process, which has a memory cap and time limits."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from protocol.errors import SimulectError
from protocol.files import read_bytes
from protocol.messages import FROM_WORKER, DocumentTask, Failed, Found, Open
from protocol.terms import MOST_DOCUMENT_BYTES, Term
from workers.terms import limits


class Reading:
    """One document. `stop` may be called from another thread, at any time."""

    def __init__(self, order: Open) -> None:
        self.name = "".join(filter(str.isprintable, order.name))[-200:] or "The file"
        self._order = order.model_copy(update={"name": self.name})
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._stopped = False

    def results(self, data: bytes | bytearray) -> Iterator[Found]:
        """Blocks, and raises SimulectError for a document that is refused."""
        if len(data) > MOST_DOCUMENT_BYTES:
            raise limits.too_large(self.name)
        with self._lock:
            if self._stopped:
                return
            process = self._process = _start_child()
        assert process.stdin
        assert process.stdout
        deadline = threading.Timer(limits.CLOCK_SECONDS, self.stop)
        deadline.daemon = True
        deadline.start()
        try:
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.writelines([self._order.model_dump_json().encode(), b"\n", data])
            for line in process.stdout:
                message = FROM_WORKER.parse(line) if line.endswith(b"\n") else None
                if isinstance(message, Failed):
                    raise SimulectError(message.reason)
                if isinstance(message, Found):
                    yield message
            if status := process.wait():
                raise self._why(status)
        finally:
            deadline.cancel()
            self.stop()
            process.wait()
            process.stdout.close()

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            if self._process and self._process.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    child = psutil.Process(self._process.pid)
                    child.suspend()  # So that it starts no other Tesseract.
                    for process in child.children():
                        process.kill()
                self._process.kill()

    def _why(self, status: int) -> SimulectError:
        if status == -signal.SIGPROF or self._stopped:
            cause = "takes too long to read"
        elif status < 0:
            cause = f"is damaged, or needs more than {limits.MEMORY_BYTES >> 30} GiB of memory to read"
        else:
            cause = "is damaged, or holds something that cannot be read"
        remedy = "Save it again as CSV" if self._order.task == "glossary" else "Export it again as PDF, or split it"
        return SimulectError(f"{self.name} {cause}. {remedy}.")


def read_terms(path: Path, language: str, task: DocumentTask = "terms") -> list[Term]:
    """For commands, which have no worker."""
    data = read_bytes(path, MOST_DOCUMENT_BYTES + 1)
    order = Open(stream=0, media="document", source=language, targets=[], task=task, name=path.name)
    return [term for found in Reading(order).results(data) for term in found.terms]


def _start_child() -> subprocess.Popen[bytes]:
    # It parses other people's files, so it gets no keys, and its tracebacks, which may quote them, go nowhere.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SIMULECT_", "HF_"))}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "workers.terms.child"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )
