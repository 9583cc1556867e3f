"""The mediator and the display as web servers, apart or together."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager

import uvicorn
from fastapi import FastAPI
from filelock import FileLock, Timeout

from clients import LECTURER_PAGES
from display.app import add_display
from display.audience import Audience
from mediator.admission import Keys
from mediator.app import add_mediator
from mediator.hub import Hub
from protocol.dialling import PING_SECONDS, PONG_SECONDS
from protocol.errors import SimulectError
from protocol.keys import find_key
from protocol.log import LectureLog
from protocol.messages import MAX_MESSAGE_BYTES
from protocol.settings import Settings


class Parts:
    """The parts that one process serves, on one log."""

    def __init__(self, settings: Settings, log: LectureLog, stack: AsyncExitStack) -> None:
        self._settings, self._log, self._stack = settings, log, stack
        self._app = FastAPI(openapi_url=None)  # Its pages of documentation would load from other hosts.

    @classmethod
    @asynccontextmanager
    async def open(cls, settings: Settings) -> AsyncIterator["Parts"]:
        async with LectureLog.open(settings.log_path) as log, AsyncExitStack() as stack:
            yield cls(settings, log, stack)

    async def add_mediator(self, public_url: str) -> Hub:
        self._stack.enter_context(_only_mediator(self._settings))
        keys = Keys(*(find_key(self._settings, role, create=True) for role in ("lecturer", "worker")))
        hub = Hub(self._log, self._settings.data, keys, public_url)
        await self._stack.enter_async_context(hub.running())
        add_mediator(self._app, hub, LECTURER_PAGES)
        return hub

    async def add_display(self) -> None:
        audience = Audience(self._log)
        await self._stack.enter_async_context(audience.running())
        add_display(self._app, audience, self._log, self._settings)

    async def serve(self, listener: socket.socket, *, public: bool = True) -> None:
        """Only a public socket uses the certificate, which would not name the loopback address."""
        settings = self._settings
        config = uvicorn.Config(
            self._app,
            lifespan="off",
            log_config=None,
            access_log=False,  # It would hold viewers' addresses and join codes.
            server_header=False,
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_ping_interval=PING_SECONDS,
            ws_ping_timeout=PONG_SECONDS,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=2,
            ssl_certfile=settings.tls_certificate if public else None,
            ssl_keyfile=settings.tls_key if public else None,
        )
        try:
            config.load()
        except OSError as error:
            cause = (
                "it is not PEM, or its key is missing or another's"
                if isinstance(error, ssl.SSLError)
                else error.strerror
            )
            raise SimulectError(
                f"Cannot use the certificate {settings.tls_certificate}: {cause}. "
                "Check --tls-certificate and --tls-key."
            ) from None
        await self._stack.enter_async_context(_Server(config).running(listener))


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The commands handle signals themselves, to keep a lecture's last words."""
        yield

    @asynccontextmanager
    async def running(self, listener: socket.socket) -> AsyncIterator[None]:
        task = asyncio.create_task(self.serve([listener]))
        try:
            yield
        finally:
            self.should_exit = True
            await task


@contextmanager
def _only_mediator(settings: Settings) -> Iterator[None]:
    """A second one would take the first one's lectures for abandoned, and end them."""
    try:
        with FileLock(settings.data / "mediator.lock", blocking=False):
            yield
    except Timeout:
        raise SimulectError(f"Another server is using {settings.data}. Stop it, or choose another --data.") from None
