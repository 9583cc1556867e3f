"""Stand-ins for what lies behind the pages."""

import threading
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from protocol.dialling import websocket_url
from protocol.events import Segment
from protocol.messages import (
    TO_WORKER,
    WORKER_PATH,
    Done,
    Finish,
    Open,
    Register,
    Results,
    Service,
    unpack_audio,
)
from protocol.pcm import WORKER_FORMAT

LECTURER_KEY, WORKER_KEY = "a+lecturer/key-for-tests", "a-worker-key-for-tests"


def segment(number, committed, draft="", lang="en", final=None, **fields):
    fields = {"final": not draft if final is None else final, "start": 0, "end": 0} | fields
    return Segment(lang=lang, segment=number, committed=committed, draft=draft, **fields)


class ScriptedWorker:
    """Hears one lecture at a time. It keeps the audio, and reports all but the last half second as silence."""

    def __init__(self, mediator_url, pairs=(("de", "de"), ("de", "en"), ("en", "en"), ("en", "de"), ("en", "fr"))):
        self._url = websocket_url(mediator_url, WORKER_PATH)
        self._services = [Service(media="audio", source=source, target=target) for source, target in pairs]
        self._thread = threading.Thread(target=self._run)
        self.opened, self.audio, self.acknowledging = None, bytearray(), True

    def __enter__(self):
        self._connection = connect(self._url, proxy=None).__enter__()
        self._send(Register(key=WORKER_KEY, name="scripted", services=self._services, slots=1))
        self._connection.recv()
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._connection.close()
        self._thread.join()

    @property
    def seconds(self):
        return WORKER_FORMAT.seconds(len(self.audio))

    def say(self, *segments):
        """From here on nothing more is reported as silence, so that the times stay in order."""
        self.acknowledging = False
        self._send(Results(stream=self.opened.stream, segments=segments, finished=self.opened.offset + self.seconds))

    def _send(self, message):
        self._connection.send(message.model_dump_json())

    def _run(self):
        with suppress(ConnectionClosed):
            for data in self._connection:
                if isinstance(data, bytes):
                    self._hear(*unpack_audio(data))
                elif isinstance(message := TO_WORKER.parse(data), Open):
                    self.opened, self.audio = message, bytearray()
                elif isinstance(message, Finish):
                    self._send(Done(stream=message.stream))

    def _hear(self, stream, pcm):
        before = int(self.seconds * 2)
        self.audio += pcm
        if self.acknowledging and int(self.seconds * 2) > before > 0:
            self._send(Results(stream=stream, finished=self.opened.offset + self.seconds - 0.49))
