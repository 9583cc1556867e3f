"""An engine fed with audio in steps of a fixed size, so that results do not depend on the machine's speed."""

from collections import defaultdict

import numpy as np

from lab.screen import Screen
from protocol.audio import Recording, to_samples
from protocol.messages import Done, Finish, Open, Results
from protocol.pcm import WORKER_FORMAT
from workers.runtime import Audio

AT_ONCE = 1e6


class Heard:
    """One stream's replies, checked against the protocol's rules as they come."""

    def __init__(self, first_segment=0):
        self.events, self.finished, self.done, self.now = [], 0, False, 0
        self.screens = defaultdict(Screen)
        self._committed, self._next = {}, first_segment

    def __call__(self, reply):
        assert not self.done
        self.done = isinstance(reply, Done)
        if self.done:
            return
        assert isinstance(reply, Results), reply
        for segment in reply.segments:
            key = segment.lang, segment.segment
            assert segment.segment == self._next
            assert segment.committed.startswith(self._committed.get(key, ""))
            assert not (segment.final and segment.draft)
            assert segment.final == (reply.finished is not None)
            assert self.finished - 0.001 <= segment.start <= segment.end
            self._committed[key] = segment.committed
            self.events.append(segment)
            self.screens[segment.lang].show(segment.segment, segment.text, self.now)
        self._next += any(segment.final for segment in reply.segments)
        if reply.finished is not None:
            assert reply.finished >= self.finished
            self.finished = reply.finished

    def finals(self, language):
        return [one for one in self.events if one.final and one.lang == language and one.text]

    def text(self, language):
        return " ".join(one.text for one in self.finals(language))


def listen(engine, pcm, source, targets=(), step_seconds=0.48):
    heard, size = Heard(), WORKER_FORMAT.offset(step_seconds)
    engine.reset()
    engine.turn([Open(stream=0, media="audio", source=source, targets=list(targets))], heard)
    for at in range(0, len(pcm), size):
        heard.now = WORKER_FORMAT.seconds(min(at + size, len(pcm)))
        orders = [Audio(0, pcm[at : at + size]), *[Finish(stream=0)] * (at + size >= len(pcm))]
        while engine.turn(orders, heard):
            orders = []
    assert heard.done
    return heard


def clip(audio, start=0, end=None):
    """Some seconds of a file, or of PCM."""
    pcm = audio if isinstance(audio, bytes) else b"".join(Recording(audio))
    return pcm[WORKER_FORMAT.offset(start) : end and WORKER_FORMAT.offset(end)]


def amplified(pcm, decibels):
    return (to_samples(pcm) * 10 ** (decibels / 20) * 32768).clip(-32768, 32767).astype("<i2").tobytes()


def room(seconds, decibels=-60):
    noise = np.random.default_rng(0).normal(0, 32768 * 10 ** (decibels / 20), round(seconds * WORKER_FORMAT.rate))
    return noise.astype("<i2").tobytes()


def lines(shared, name, language, start=0, end=None):
    return (shared / "speech" / f"{name}.{language}.txt").read_text("utf-8").splitlines()[start:end]


def line_audio(shared, name, start, end):
    """The audio of some reference lines."""
    times = [line.split() for line in (shared / "speech" / f"{name}.times.tsv").read_text().splitlines()]
    path = next(one for one in (shared / "speech").glob(f"{name}.*") if one.suffix in (".flac", ".opus"))
    return clip(path, float(times[start][0]), float(times[end - 1][1]))
