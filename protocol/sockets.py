"""The servers' end of every websocket: who may open one, how a dead one is noticed, and a quick way to write."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame, Opcode

from protocol.messages import VIEWER_PATH, WORKER_PATH

MOST_CONNECTIONS = 50_000
_VIEWER_MESSAGE_BYTES = 4096
_VIEWER_PING_SECONDS = 20  # Pinging thousands of phones as often as a worker would take a quarter of a core.
_WORKER_PONG_SECONDS = 5  # Lectures wait this long for a frozen worker, and for the ping before it.
_UNREAD_MESSAGES = 4
_LINE = "simulect.line"


class Line(WebSocketsSansIOProtocol):
    """A handler finds its own with `line_of`."""

    heartbeat = b""  # A frame to go with each ping, for a page, which cannot see pings.

    async def run_asgi(self) -> None:
        self.scope["extensions"][_LINE] = {_LINE: self}
        if self.scope["path"] == VIEWER_PATH:
            self.ping_interval = self.ping_timeout = _VIEWER_PING_SECONDS
            self.conn.max_message_size = _VIEWER_MESSAGE_BYTES
        elif self.scope["path"] == WORKER_PATH:
            self.ping_timeout = _WORKER_PONG_SECONDS
        await super().run_asgi()

    def send_receive_event_to_app(self) -> None:
        """Reading pauses only for a handler that is behind. Pausing at each message costs two system calls."""
        paused, keep_reading = self.read_paused, self.queue.qsize() < _UNREAD_MESSAGES
        self.read_paused |= keep_reading
        super().send_receive_event_to_app()
        if keep_reading:
            self.read_paused = paused

    def send_keepalive_ping(self) -> None:
        if self.heartbeat:
            self.push(self.heartbeat)
        super().send_keepalive_ping()

    def keepalive_timeout(self) -> None:
        """An orderly close would wait for ever for a peer that has stopped reading."""
        super().keepalive_timeout()
        self.transport.abort()

    def push(self, frames: bytes) -> bool:
        """Send what `frame` has made, unless the peer is behind or gone."""
        if not self.writable.is_set() or self.close_sent or self.transport.is_closing():
            return False
        self.transport.write(frames)
        return True

    async def write(self, frames: bytes) -> None:
        """Like `push`, but it waits for a peer that is behind."""
        await self.writable.wait()
        if not self.push(frames):
            raise WebSocketDisconnect


def line_of(socket: WebSocket) -> Line:
    line: Line = socket.scope["extensions"][_LINE][_LINE]
    return line


def frame(message: str | bytes) -> bytes:
    """The same bytes serve every peer, since a server neither masks nor compresses."""
    kind, data = (Opcode.TEXT, message.encode()) if isinstance(message, str) else (Opcode.BINARY, message)
    return Frame(kind, data).serialize(mask=False)


class Gate:
    """Turns away websockets from other sites' pages, and those past the limit."""

    def __init__(self, app: ASGIApp, public_url: str | None) -> None:
        self._app, self._public_host = app, urlsplit(public_url or "").netloc
        self._open = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "websocket":
            await self._app(scope, receive, send)
        elif not self._is_own(Headers(scope=scope)):
            await send({"type": "websocket.close"})
        elif self._open >= MOST_CONNECTIONS:  # Clients take a 503 as a reason to try again.
            await send({"type": "websocket.http.response.start", "status": 503})
            await send({"type": "websocket.http.response.body", "body": b"This server is full.\n"})
        else:
            self._open += 1
            try:
                await self._app(scope, receive, send)
            finally:
                self._open -= 1

    def _is_own(self, headers: Headers) -> bool:
        """Only browsers name an origin, and no page can set these headers."""
        hosts = filter(None, [headers.get("host"), headers.get("x-forwarded-host"), self._public_host])
        return "origin" not in headers or headers["origin"].partition("://")[2].lower() in map(str.lower, hosts)
