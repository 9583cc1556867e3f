"""Reads one document, in a process that a hostile file can only kill. `reading.py` starts it.

The document comes on standard input, and each line of standard output is a `Found` or a `Failed` message.
"""

import os
import resource
import signal
import sys
from collections.abc import Iterator, Sequence

from protocol.errors import SimulectError
from protocol.messages import MAX_MESSAGE_BYTES, Failed, Found, Open
from protocol.terms import Term
from workers.terms import limits
from workers.terms.material import is_pdf, read_material

_NICENESS = 5  # Below any live lecture's work.


def main() -> None:
    order, parent = Open.model_validate_json(sys.stdin.buffer.readline()), os.getppid()
    os.nice(_NICENESS)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (limits.MEMORY_BYTES, limits.MEMORY_BYTES))
    try:
        for found in _read(order, sys.stdin.buffer.read()):
            if os.getppid() != parent:
                return
            if found:
                _send(found)
    except SimulectError as error:
        _send(Failed(stream=order.stream, reason=str(error)[:1000]))


def _read(order: Open, data: bytes) -> Iterator[Found | None]:
    """Yields after every step, with or without something to send."""
    name, language = order.name, order.source
    if not data:
        raise SimulectError(f"{name} is empty. Check that it was saved.")
    if order.task == "glossary":
        from workers.terms.glossary import read_glossary

        _allow(limits.GLOSSARY_SECONDS)
        yield from _batches(order.stream, read_glossary(data, name, language))
    elif order.task == "pages":
        from workers.terms.pdfs import slide_pictures

        if not is_pdf(data):
            raise SimulectError(f"{name} is not a PDF, and only a PDF can be shown as slides. Export it as one.")
        _allow(limits.STEP_SECONDS)
        for picture in slide_pictures(data, name):
            _allow(limits.STEP_SECONDS)
            yield Found(stream=order.stream, pages=[picture])
    else:
        from workers.terms.extraction import pick_terms

        pages = []
        _allow(limits.STEP_SECONDS)
        for page in read_material(data, name, language):
            _allow(limits.STEP_SECONDS)
            pages.append(page)
            yield None
        _allow(limits.PICKING_SECONDS)
        yield from _batches(order.stream, pick_terms(pages, language))


def _allow(seconds: float) -> None:
    """Ends the process after this much more processor time, even inside a library's native code."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def _batches(stream: int, terms: Sequence[Term]) -> Iterator[Found]:
    batch: list[Term] = []
    size = 0
    for term in terms:
        length = len(term.model_dump_json().encode()) + 1
        if batch and size + length > MAX_MESSAGE_BYTES // 2:
            yield Found(stream=stream, terms=batch)
            batch, size = [], 0
        batch.append(term)
        size += length
    if batch:
        yield Found(stream=stream, terms=batch)


def _send(message: Found | Failed) -> None:
    sys.stdout.buffer.write(message.model_dump_json().encode() + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    try:
        main()
    except MemoryError:
        os.abort()  # As a native library would.
