"""A lecturer's present connection."""

from typing import Literal

from mediator.microphone import Microphone
from mediator.outbox import Outbox
from protocol.audio import Converter, to_channels
from protocol.messages import Notice
from protocol.pcm import AudioFormat


class Lecturer:
    def __init__(self, outbox: Outbox, audio_format: AudioFormat) -> None:
        self.outbox = outbox
        self._format, self._converter = audio_format, Converter(audio_format.rate, audio_format.channels)
        self._microphone = Microphone()
        self._notices: dict[str, str] = {}

    def convert(self, data: bytes) -> bytes:
        """An audio message in the workers' format. The lecturer is told what is wrong with its sound."""
        pcm = self._converter.convert(to_channels(data, self._format))
        self._microphone.hear(pcm)
        self.notify("microphone", self._microphone.advice)
        return pcm

    def notify(self, topic: Literal["waiting", "microphone"], message: str) -> None:
        """Sent only if it is news."""
        if message != self._notices.get(topic, ""):
            self._notices[topic] = message
            self.outbox.send(Notice(topic=topic, message=message))
