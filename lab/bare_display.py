"""The baseline for `bench viewers`: a bare FastAPI send loop, with no log, no cursors and no care for slow viewers."""

import sys
from contextlib import suppress

import uvicorn
from fastapi import FastAPI, Request, WebSocket, WebSocketDisconnect

from lab.processes import LOOPBACK
from protocol.capacity import allow_many_connections
from protocol.messages import VIEWER_PATH

app = FastAPI(openapi_url=None)
viewers: dict[WebSocket, None] = {}


@app.get("/readyz")
async def ready() -> None:
    pass


@app.websocket(VIEWER_PATH)
async def watch(socket: WebSocket) -> None:
    await socket.accept()
    await socket.receive()
    await socket.send_text("{}")
    viewers[socket] = None
    await socket.receive()
    del viewers[socket]


@app.post("/send")
async def send(request: Request) -> None:
    text = (await request.body()).decode()
    for socket in list(viewers):
        with suppress(WebSocketDisconnect):
            await socket.send_text(text)


if __name__ == "__main__":
    allow_many_connections()
    uvicorn.run(
        app, host=LOOPBACK, port=int(sys.argv[1]), log_level="error", ws_per_message_deflate=False, backlog=16_384
    )
