"""A hub with its workers and lecturers joined in memory, on a clock that the test moves."""

import asyncio
import json
import secrets
from contextlib import AsyncExitStack, asynccontextmanager
from unittest.mock import patch

import httpx

from mediator.admission import Keys
from mediator.api import lecturer_api
from mediator.hub import Hub
from mediator.lecturer import Lecturer
from mediator.outbox import Outbox
from protocol.log import LectureLog
from protocol.messages import Acknowledge, Ended, Notice, Register, Start, Started, Typed, unpack_audio
from protocol.pcm import WORKER_FORMAT
from workers.runtime import Audio

KEYS = Keys(lecturer="lecturer-secret", worker="worker-secret")


async def until(condition):
    """Return the first true value of a function, which may be async. The limit only ends a test that hangs."""
    async with asyncio.timeout(30):
        while True:
            value = condition()
            if value := (await value if asyncio.iscoroutine(value) else value):
                return value
            await asyncio.sleep(0.002)


class Tap(Outbox):
    def __init__(self, deliver):
        super().__init__()
        self._deliver = deliver

    def send(self, message):
        if not self.closed:
            self._deliver(message)


class Link:
    """A worker's connection. While it is frozen, orders wait."""

    def __init__(self, hub, engine):
        self.engine, self._hub, self._waiting, self._frozen = engine, hub, [], False
        self.tamper = lambda reply: reply
        engine.reset()
        registration = Register(
            key=KEYS.worker, name="scripted", services=engine.services, slots=engine.slots, adapts=True
        )
        self.worker = hub.admit_worker(registration, Tap(self._deliver))

    def freeze(self):
        self._frozen = True

    def thaw(self):
        self._frozen = False
        self._turn()

    def crash(self):
        self.freeze()
        self._hub.dismiss_worker(self.worker)

    def _deliver(self, message):
        if isinstance(message, bytes) or message.type != "registered":
            self._waiting.append(Audio(*unpack_audio(message)) if isinstance(message, bytes) else message)
            asyncio.get_running_loop().call_soon(self._turn)

    def _turn(self):
        if not self._frozen:
            orders, self._waiting = self._waiting, []
            self.engine.turn(orders, lambda reply: self.worker.receive(self.tamper(reply)))


class Speaker:
    """A lecturer's client. It forgets audio as soon as it may, so an early acknowledgement loses words."""

    def __init__(self, campus, **start):
        self._campus, self._start = campus, {"key": KEYS.lecturer, "token": secrets.token_hex(16)} | start
        self.messages, self.acknowledged = [], 0
        self._audio, self._ending = b"", False
        self._lecture = self._lecturer = None

    async def connect(self):
        self._lecturer = Lecturer(Tap(self._receive), Start(**self._start, acknowledged=self.acknowledged))
        self._lecture = await self._campus.hub.admit_lecturer(self._lecturer)
        if self._lecture:
            self._lecture.hear(self._audio[WORKER_FORMAT.offset(self.got(Started)[-1].resume_at - self.acknowledged) :])
            if self._ending:
                self._lecture.end()
        return self

    def drop(self):
        if self._lecture:
            self._lecturer.outbox.close()
            self._lecture.detach(self._lecturer)
        self._lecture = None

    def say(self, pcm):
        self._audio += pcm
        if self._lecture:
            self._lecture.hear(pcm)

    def type(self, number, text):
        self._lecture.type(Typed(number=number, text=text))

    def pause(self):
        self._lecture.pause()

    def end(self):
        self._ending = True
        if self._lecture:
            self._lecture.end()

    async def finish(self):
        self.end()
        await until(lambda: self.got(Ended))

    async def heard(self, seconds):
        await until(lambda: self.acknowledged >= seconds)

    def got(self, kind):
        return [message for message in self.messages if isinstance(message, kind)]

    @property
    def waiting(self):
        return next((one.cause for one in self.got(Notice)[::-1] if one.topic == "waiting"), "")

    @property
    def code(self):
        return self.got(Started)[0].code

    async def events(self, language):
        return [json.loads(one.event) for one in await self._campus.log.read(self.code, language)]

    async def texts(self, language):
        """The stored final segments, by number."""
        segments = await self._campus.log.segments(self.code, language, range(1000))
        return [one.text for one in segments if one.final]

    async def shows(self, language, texts):
        async def equal():
            return await self.texts(language) == texts

        try:
            await until(equal)
        finally:
            assert await self.texts(language) == texts

    async def status(self):
        return (await self.events(""))[-1]

    async def is_in_state(self, state):
        return (await self.status())["state"] == state

    def _receive(self, message):
        self.messages.append(message)
        if isinstance(message, Acknowledge | Started | Ended):
            seconds = message.until if isinstance(message, Acknowledge) else message.acknowledged
            assert seconds >= self.acknowledged
            self._audio = self._audio[WORKER_FORMAT.offset(seconds - self.acknowledged) :]
            self.acknowledged = seconds


class Campus:
    def __init__(self, path, redis):
        self.redis = redis
        self._path, self._stack, self.now = path, AsyncExitStack(), 1.0
        self.links, self._speakers = [], []

    @classmethod
    @asynccontextmanager
    async def open(cls, path, redis=None):
        campus = cls(path, redis)
        with (
            patch("mediator.hub._TICK_SECONDS", 0.005),
            patch("mediator.hub._SWEEP_SECONDS", 0.02),
            patch("mediator.lecture._RETRY_SECONDS", 0.01),
        ):
            async with campus._stack:
                await campus.restart()
                yield campus

    async def restart(self):
        """As after a kill: every connection is gone, and only the log is left."""
        for link in self.links:
            link.freeze()
        await self._stack.aclose()
        for speaker in self._speakers:
            speaker.drop()
        self.links = []
        self.log = await self._stack.enter_async_context(LectureLog.open(self._path, self.redis and self.redis.url))
        self.hub = Hub(self.log, self._path.parent, KEYS, "https://example.test", lambda: self.now)
        await self._stack.enter_async_context(self.hub.running())

    def add(self, engine):
        self.links.append(Link(self.hub, engine))
        return self.links[-1]

    async def lecture(self, *targets, source="de", **start):
        self._speakers.append(Speaker(self, source=source, targets=targets, **start))
        return await self._speakers[-1].connect()

    def api(self, key=KEYS.lecturer):
        transport, headers = httpx.ASGITransport(lecturer_api(self.hub)), {"Authorization": f"Bearer {key}"}
        return httpx.AsyncClient(transport=transport, base_url="http://mediator", headers=headers)

    async def watch(self, speaker, language, valid_seconds=1000):
        await self.log.report_viewers("display", {(speaker.code, language): 1}, valid_seconds)

    async def settle(self):
        """Let all parts take many turns, before a test asserts that something has not happened."""
        for _ in range(20):
            await self.log.viewers()
            await asyncio.sleep(0.001)
