"""The audio that the mediator has not acknowledged."""

from protocol.pcm import AudioFormat

_MESSAGE_BYTES = 1 << 18


class Backlog:
    def __init__(self, audio_format: AudioFormat) -> None:
        self.format = audio_format
        self._audio = bytearray()
        self._first = self._sent = 0  # Byte offsets in the whole lecture.

    @property
    def seconds(self) -> float:
        return self.format.seconds(len(self._audio))

    @property
    def all_sent(self) -> bool:
        return self._first + len(self._audio) - self._sent < self.format.frame_bytes

    def add(self, pcm: bytes) -> None:
        self._audio += pcm

    def acknowledge(self, until: float) -> None:
        first = max(self._first, self.format.offset(until))
        del self._audio[: first - self._first]
        self._first, self._sent = first, max(self._sent, first)

    def rewind(self, to: float) -> None:
        self._sent = max(self._first, self.format.offset(to))

    def take(self, ahead_seconds: float) -> bytes:
        """The next message: whole samples, and none further past the acknowledgement than allowed."""
        start = self._sent - self._first
        size = max(0, min(len(self._audio), self.format.offset(ahead_seconds), start + _MESSAGE_BYTES) - start)
        size -= size % self.format.frame_bytes
        self._sent += size
        return bytes(self._audio[start : start + size])
