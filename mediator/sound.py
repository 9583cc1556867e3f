"""A lecture's kept audio: a WAV file that is written in place, so a replay or an erasure only overwrites."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from protocol.log import LogError
from protocol.pcm import BYTES_PER_SECOND, SAMPLE_BYTES, SAMPLE_RATE, WORKER_FORMAT

_HEADER = struct.Struct("<4sI8sIHHIIHH4sI")
_MOST_BYTES = 2**32 - _HEADER.size  # What a header can state: 37 hours.


def keep(path: Path, start: float, pcm: bytes) -> None:
    """It is on the disk when this returns. The `wave` module cannot add to a file."""
    with _opened(path) as file:
        file.seek(_HEADER.size + WORKER_FORMAT.offset(start))
        file.write(pcm)
        size = min(file.truncate() - _HEADER.size, _MOST_BYTES)
        layout = 16, 1, 1, SAMPLE_RATE, BYTES_PER_SECOND, SAMPLE_BYTES, 8 * SAMPLE_BYTES
        file.seek(0)
        file.write(_HEADER.pack(b"RIFF", size + _HEADER.size - 8, b"WAVEfmt ", *layout, b"data", size))


def silence(path: Path, start: float, end: float) -> None:
    with _opened(path) as file:
        last = min(_HEADER.size + WORKER_FORMAT.offset(end), file.seek(0, os.SEEK_END))
        first = file.seek(_HEADER.size + WORKER_FORMAT.offset(max(start, 0)))
        for at in range(first, last, BYTES_PER_SECOND):
            file.write(bytes(min(BYTES_PER_SECOND, last - at)))


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        with path.open("r+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise LogError(f"Cannot store a lecture's audio: {error.strerror}. Check the disk's space.") from None
