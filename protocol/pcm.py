"""How raw audio is described. This is apart from `audio` so that a client can start without loading FFmpeg."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

SAMPLE_RATE = 16_000
SAMPLE_BYTES = 2
BYTES_PER_SECOND = SAMPLE_RATE * SAMPLE_BYTES


class AudioFormat(BaseModel):
    """Interleaved little-endian PCM. The default is what workers hear."""

    model_config = ConfigDict(frozen=True)

    rate: int = Field(default=SAMPLE_RATE, ge=8_000, le=192_000)
    channels: int = Field(default=1, ge=1, le=8)
    encoding: Literal["s16le", "f32le"] = "s16le"

    @property
    def frame_bytes(self) -> int:
        """The size of one sample of every channel."""
        return self.channels * (2 if self.encoding == "s16le" else 4)

    def offset(self, seconds: float) -> int:
        """The byte at which the audio from `seconds` on begins."""
        return round(seconds * self.rate) * self.frame_bytes

    def seconds(self, byte_count: int) -> float:
        return byte_count / self.frame_bytes / self.rate


WORKER_FORMAT = AudioFormat()
