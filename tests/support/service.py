"""A mediator and a display on a real socket, in the test's own process."""

import asyncio
import json
from contextlib import AsyncExitStack, asynccontextmanager

from websockets.asyncio.client import connect

from protocol.dialling import websocket_url
from protocol.keys import find_key
from protocol.messages import LECTURER_PATH, VIEWER_PATH
from protocol.settings import Settings
from protocol.tasks import alongside
from simulect.network import listen
from simulect.servers import Parts
from tests.support.campus import until
from workers.runtime import work


class Peer:
    """A connection that speaks plain JSON."""

    def __init__(self, connection):
        self.connection = connection

    async def send(self, message):
        await self.connection.send(json.dumps(message) if isinstance(message, dict) else message)

    async def next(self):
        data = await asyncio.wait_for(self.connection.recv(), 30)
        return data if isinstance(data, bytes) else json.loads(data)

    async def expect(self, kind):
        while isinstance(message := await self.next(), bytes) or message["type"] != kind:
            assert isinstance(message, bytes) or message["type"] != "error", message
        return message


class Service:
    def __init__(self, stack):
        self._stack, self._server, self._port = stack, AsyncExitStack(), 0
        self.settings = Settings()

    @classmethod
    @asynccontextmanager
    async def open(cls):
        async with AsyncExitStack() as stack:
            service = cls(stack)
            await stack.enter_async_context(service._server)
            await service.start()
            yield service

    async def start(self):
        listener = self._server.enter_context(listen(self._port))
        self._port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"
        parts = await self._server.enter_async_context(Parts.open(self.settings))
        self.hub = await parts.add_mediator(self.url)
        await parts.add_display()
        await parts.serve(listener)

    async def stop(self):
        await self._server.aclose()

    def key(self, role):
        return find_key(self.settings, role)

    async def add(self, engine):
        before = set(self.hub.workers)
        await self._stack.enter_async_context(alongside(work(lambda: engine, self.url, self.key("worker"))))
        await until(lambda: set(self.hub.workers) - before)
        return engine

    async def dial(self, path, greeting):
        connection = connect(websocket_url(self.url, path), proxy=None, close_timeout=0.1)
        peer = Peer(await self._stack.enter_async_context(connection))
        await peer.send(greeting)
        return peer

    async def lecturer(self, token="a", **fields):
        start = {"type": "start", "key": self.key("lecturer"), "token": token * 22, "source": "de", "targets": ["en"]}
        return await self.dial(LECTURER_PATH, start | fields)

    async def viewer(self, code, lang, **fields):
        return await self.dial(VIEWER_PATH, {"type": "watch", "code": code, "lang": lang} | fields)
