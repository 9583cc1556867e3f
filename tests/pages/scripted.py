"""Stand-ins for what lies behind the pages."""

import threading
import time
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from protocol.codes import new_code
from protocol.dialling import websocket_url
from protocol.events import Segment, Status
from protocol.log import Filed
from protocol.messages import (
    TO_WORKER,
    WORKER_PATH,
    Done,
    Finish,
    Open,
    Register,
    Results,
    Service,
    language_name,
    unpack_audio,
)
from protocol.pcm import WORKER_FORMAT
from protocol.records import LectureRecord

LECTURER_KEY, WORKER_KEY = "a+lecturer/key-for-tests", "a-worker-key-for-tests"


def segment(number, committed, draft="", lang="en", final=None):
    final = not draft if final is None else final
    return Segment(lang=lang, segment=number, committed=committed, draft=draft, final=final, start=0, end=0)


class LoggedLecture:
    """A lecture that a test writes straight into the log."""

    def __init__(self, portal, log, title="Graphs", source="de", languages=("ar", "de", "en", "fr", "zh")):
        self._portal, self._log, self.code = portal, log, new_code()
        self._record = LectureRecord(
            code=self.code, token_hash=self.code, title=title, source=source, targets=[], started=time.time()
        )
        self.languages = languages
        self.enter("live")

    def enter(self, state):
        record, names = self._record, [language_name(code) for code in self.languages]
        status = Status(title=record.title, source=record.source, languages=names, state=state)
        self._portal.call(self._log.write, self.code, [], record, status)

    def write(self, *segments, channel=None):
        filed = [Filed(channel or one.lang, one) for one in segments]
        self._portal.call(self._log.write, self.code, filed, None, None)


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
