"""A lecturer's present connection."""

from collections.abc import Mapping
from typing import Literal

from mediator.microphone import Microphone
from mediator.outbox import Outbox
from protocol.audio import Converter, to_channels
from protocol.errors import SimulectError
from protocol.messages import Cause, Notice, Report, Start
from protocol.pcm import SAMPLE_BYTES, WORKER_FORMAT

_REPORT_SECONDS = 2

NOTICES: dict[Cause, str] = {
    "": "",
    "no-slot": "Every worker is busy. Your audio is kept, and subtitles begin when one is free.",
    "no-worker": "No worker for your language is connected. Your audio is kept until one is.",
    "worker-failed": "The worker failed on this lecture. Your audio is kept, and is being tried again.",
    "not-stored": "The server cannot store the text; its disk may be full. Your audio is kept. Tell the operator.",
    "no-signal": "The microphone gives no signal. Check that it is the right one, plugged in and not muted.",
    "too-quiet": "The microphone is too quiet. Move it closer, or turn its level up.",
    "clipping": "The microphone is too loud and distorts. Move it away, or turn its level down.",
    "noisy": "The microphone picks up a lot of noise. Move it closer to your mouth, and away from fans.",
}


class Lecturer:
    def __init__(self, outbox: Outbox, start: Start) -> None:
        self.outbox, self.start = outbox, start
        stated = start.audio or WORKER_FORMAT
        self._converter, self._microphone = Converter(stated.rate, stated.channels), Microphone()
        self._notices: dict[str, Cause] = {}
        self._report_at = 0.0

    def convert(self, data: bytes) -> bytes:
        """An audio message in the workers' format. The lecturer is told what is wrong with its sound."""
        if not self.start.audio:
            raise SimulectError("Audio came for a lecture that was started without. Give `audio` in `start`.")
        ready = self.start.audio == WORKER_FORMAT and not len(data) % SAMPLE_BYTES
        pcm = data if ready else self._converter.convert(to_channels(data, self.start.audio))
        self._microphone.hear(pcm)
        self.notify("microphone", self._microphone.fault)
        return pcm

    def notify(self, topic: Literal["waiting", "microphone"], cause: Cause) -> None:
        """Sent only if it is news."""
        if cause != self._notices.get(topic, ""):
            self._notices[topic] = cause
            self.outbox.send(Notice(topic=topic, message=NOTICES[cause], cause=cause))

    def report(self, now: float, viewers: Mapping[str, int], lag: float) -> None:
        """Sent only if it was asked for, and is due."""
        if self.start.reports and now >= self._report_at:
            self._report_at = now + _REPORT_SECONDS
            self.outbox.send(Report(viewers=dict(viewers), lag=round(lag, 2)))
