"""What the mediator's and the display's web servers have in common."""

from collections.abc import AsyncIterator
from pathlib import Path

from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope
from starlette.websockets import WebSocket, WebSocketDisconnect

GREETING_SECONDS = 10  # How long a new connection may stay silent.
Incoming = AsyncIterator[str | bytes]

PAGE_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",  # A page's address holds the join code.
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Pages(StaticFiles):
    """A folder of pages that may load nothing from other hosts. The files in `assets` appear in every such folder."""

    def __init__(self, folder: Path) -> None:
        super().__init__(directory=folder, html=True)
        self.all_directories.append(Path(__file__).with_name("assets"))

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(PAGE_HEADERS)
        return response


async def incoming(socket: WebSocket) -> Incoming:
    """Text and binary messages alike, until the peer hangs up, which raises."""
    while (message := await socket.receive())["type"] == "websocket.receive":
        yield message["bytes"] if message.get("text") is None else message["text"]
    raise WebSocketDisconnect
