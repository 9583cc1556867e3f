"""Engines with no model. Each second of their audio is one constant sample, which they write as a numbered word.

Audio that is lost, doubled or shifted therefore shows in the text. Run this module for a worker process.
"""

import asyncio
import sys
import wave

import numpy as np

from protocol.events import Segment
from protocol.keys import find_key
from protocol.messages import (
    Adapt,
    Cancel,
    Done,
    Failed,
    Finish,
    Found,
    Open,
    Piece,
    Results,
    Retarget,
    Service,
    Translate,
)
from protocol.pcm import BYTES_PER_SECOND, SAMPLE_RATE, WORKER_FORMAT
from protocol.settings import Settings
from protocol.terms import Term
from workers.runtime import Audio, work


def speech(*words, seconds=1):
    """Word 0 is silence."""
    return np.repeat(words, round(SAMPLE_RATE * seconds)).astype("<i2").tobytes()


def write_speech(path, pcm):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes(pcm)
    return path


def said(language, *words):
    return [f"{language}{word}" for word in words]


def segment(number, committed="", lang="de", **fields):
    return Segment(**{"lang": lang, "segment": number, "committed": committed, "start": 0, "end": 1} | fields)


class _Scripted:
    description = "scripted"

    def __init__(self, media, pairs, slots, cost):
        self.slots, self.orders, self.streams = slots, [], {}
        pairs = [pair.split(">") for pair in pairs]
        self.services = [Service(media=media, source=source, target=target, cost=cost) for source, target in pairs]

    def reset(self):
        self.streams.clear()

    def turn(self, orders, reply):
        for order in orders:
            self.orders.append(order)
            match order:
                case Open():
                    self.streams[order.stream] = _Stream(order)
                    assert len(self.streams) <= self.slots
                case _ if order.stream not in self.streams:
                    pass
                case Cancel():
                    del self.streams[order.stream]
                case Retarget():
                    self.streams[order.stream].targets = order.targets
                case Adapt():
                    self.streams[order.stream].terms = [term.text for term in order.terms]
                case _:
                    self.obey(order, self.streams[order.stream], reply)
        return False

    def got(self, kind):
        return [order for order in self.orders if isinstance(order, kind)]


class _Stream:
    def __init__(self, order):
        self.targets, self.time, self.number, self.pcm = order.targets, order.offset, order.first_segment, b""
        self.order, self.terms = order, []


class Hearer(_Scripted):
    """Writes `de7` for a second of sevens, and a draft while the second is incomplete."""

    def __init__(self, *pairs, slots=1, cost=1):
        super().__init__("audio", pairs or ["de>de", "de>en"], slots, cost)

    def obey(self, order, stream, reply):
        if isinstance(order, Audio):
            stream.pcm += order.pcm
        while len(stream.pcm) >= BYTES_PER_SECOND:
            reply(self._write(order.stream, stream, final=True))
        if stream.pcm:
            reply(self._write(order.stream, stream, final=isinstance(order, Finish)))
        if isinstance(order, Finish):
            del self.streams[order.stream]
            reply(Done(stream=order.stream))

    def _write(self, number, stream, final):
        pcm = stream.pcm[:BYTES_PER_SECOND]
        word = "+".join(map(str, np.unique(np.frombuffer(pcm, "<i2"))))
        times = {"start": stream.time, "end": stream.time + WORKER_FORMAT.seconds(len(pcm))}
        segments = [
            segment(stream.number, lang=one, final=final, **times, **{"committed" if final else "draft": one + word})
            for one in (stream.targets if word != "0" else [])
        ]
        if final:
            stream.time, stream.pcm = times["end"], stream.pcm[BYTES_PER_SECOND:]
            stream.number += bool(segments)
        return Results(stream=number, segments=segments, finished=stream.time if final else None)


class Reader(_Scripted):
    """Writes `fr(de7)` for `de7`."""

    def __init__(self, *pairs, slots=4, cost=1):
        super().__init__("text", pairs, slots, cost)

    def obey(self, order, stream, reply):
        assert isinstance(order, Translate)
        given = order.segment
        segments = [
            given.model_copy(update={"lang": one, "committed": f"{one}({given.text})", "draft": ""})
            for one in stream.targets
        ]
        reply(Results(stream=order.stream, segments=segments))


class Polisher(_Scripted):
    """Writes `DE7` for `de7`."""

    def __init__(self, change=str.upper):
        super().__init__("spoken", ["de>de"], 8, 1)
        self._change = change

    def obey(self, order, stream, reply):
        if isinstance(order, Finish):
            del self.streams[order.stream]
            return reply(Done(stream=order.stream))
        segments = [
            one.model_copy(update={"committed": self._change(one.committed), "draft": self._change(one.draft)})
            for one in order.segments
        ]
        return reply(Results(stream=order.stream, segments=segments, finished=order.finished))


class DocumentReader(_Scripted):
    """Each word of a document is a term, or a page. The word `corrupt` makes it unreadable."""

    def __init__(self):
        super().__init__("document", ["mul>mul"], 2, 1)

    def obey(self, order, stream, reply):
        if isinstance(order, Piece):
            stream.pcm += order.data
            return
        del self.streams[order.stream]
        words, task = stream.pcm.decode(errors="ignore").split(), stream.order.task
        if "corrupt" in words:
            reply(Failed(stream=order.stream, reason="The file is corrupt."))
            return
        terms = [Term(text=word, origin="lecturer" if task == "glossary" else "material") for word in words]
        pages = {"pages": [picture(word) for word in words]}
        reply(Found(stream=order.stream, **(pages if task == "pages" else {"terms": terms})))
        reply(Done(stream=order.stream))


def picture(word):
    return b"\xff\xd8\xff" + word.encode()


if __name__ == "__main__":
    asyncio.run(work(lambda: Hearer(slots=8), sys.argv[1], find_key(Settings(), "worker")))
