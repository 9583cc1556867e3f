"""The display's web interface."""

import asyncio
from contextlib import suppress
from pathlib import Path

from fastapi import FastAPI, Request, Response, WebSocket, WebSocketDisconnect

from display.audience import Audience
from display.channel import Channel
from protocol.codes import normal_code
from protocol.errors import SimulectError
from protocol.log import LectureLog
from protocol.messages import FROM_VIEWER, JOIN_PATH, VIEWER_PATH, Refusal
from protocol.settings import Settings
from protocol.tasks import first_to_end
from protocol.web import GREETING_SECONDS, Pages, incoming


def add_display(app: FastAPI, audience: Audience, log: LectureLog, settings: Settings) -> None:
    """This takes every path that is left, so add it last."""
    pages = Pages(Path(__file__).with_name("pages"))

    @app.get(JOIN_PATH + "/{code}")
    async def lecture_page(request: Request) -> Response:
        return await pages.get_response("lecture.html", request.scope)

    @app.websocket(VIEWER_PATH)
    async def viewer(socket: WebSocket) -> None:
        await socket.accept()
        with suppress(WebSocketDisconnect, TimeoutError):
            try:
                await _serve(socket, audience)
            except SimulectError as error:
                await socket.send_text(Refusal(message=str(error)).model_dump_json())
            await socket.close()

    app.router.add_websocket_route("/{path:path}", WebSocket.close)  # Pages would answer with a traceback.
    app.mount("/", pages)


async def _serve(socket: WebSocket, audience: Audience) -> None:
    messages = incoming(socket)
    watch = FROM_VIEWER.parse(await asyncio.wait_for(anext(messages), GREETING_SECONDS))

    async def listen() -> None:
        await anext(messages)
        raise SimulectError("A viewer sends one message only. Connect again to change the language.")

    async with audience.join(normal_code(watch.code), watch.lang) as channel:
        await first_to_end(listen(), _send(socket, channel, watch.after))


async def _send(socket: WebSocket, channel: Channel, cursor: int) -> None:
    while True:
        changed, ended = channel.changed, channel.ended
        # The end is repeated for one who has seen it, who would otherwise take the close for a fault.
        messages, cursor = channel.after(min(cursor, channel.cursor - ended)), channel.cursor
        for message in messages:
            await socket.send_text(message)
        if ended:
            return
        await changed.wait()
