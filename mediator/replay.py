"""The audio that may have to be heard again."""

from collections.abc import Iterator

from protocol.errors import SimulectError
from protocol.messages import AHEAD_SECONDS
from protocol.pcm import BYTES_PER_SECOND, WORKER_FORMAT

_PIECE_BYTES = 10 * BYTES_PER_SECOND


class Replay:
    """A lecture's audio, from the end of its last stored text to the newest sample."""

    def __init__(self, finished: float) -> None:
        self._offset = WORKER_FORMAT.offset(finished)
        self._audio = bytearray()

    def __bool__(self) -> bool:
        return bool(self._audio)

    @property
    def received(self) -> float:
        return WORKER_FORMAT.seconds(self._offset + len(self._audio))

    def add(self, pcm: bytes) -> None:
        if WORKER_FORMAT.seconds(len(self._audio) + len(pcm)) > AHEAD_SECONDS + 1:
            raise SimulectError(f"Audio came more than {AHEAD_SECONDS} s ahead of its acknowledgement. Wait for that.")
        self._audio += pcm

    def until(self, seconds: float) -> bytes:
        return bytes(self._audio[: WORKER_FORMAT.offset(seconds) - self._offset])

    def forget(self, until: float) -> None:
        offset = max(self._offset, WORKER_FORMAT.offset(until))
        del self._audio[: offset - self._offset]
        self._offset = offset

    def __iter__(self) -> Iterator[bytes]:
        """In pieces that each fit a message."""
        return (bytes(self._audio[at : at + _PIECE_BYTES]) for at in range(0, len(self._audio), _PIECE_BYTES))
