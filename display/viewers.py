"""One viewer's websocket."""

import asyncio
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from display.audience import Audience
from display.channel import Channel, Taste
from display.courses import Courses
from display.refusals import UnknownCode
from protocol.codes import normal_code
from protocol.errors import SimulectError
from protocol.log import LogError
from protocol.messages import FROM_VIEWER, Refusal, Watch
from protocol.sockets import frame, line_of
from protocol.tasks import first_to_end
from protocol.throttle import Throttle
from protocol.web import GREETING_SECONDS, incoming


async def serve_viewer(socket: WebSocket, audience: Audience, courses: Courses, throttle: Throttle) -> None:
    await socket.accept()
    messages = incoming(socket)

    async def listen() -> None:
        await anext(messages)
        raise SimulectError("A viewer sends one message only. Connect again to change the language.")

    async def show(watch: Watch) -> None:
        attempt = await throttle.attempt(socket, given := normal_code(watch.code))
        try:
            code = given if audience.knows(given) else await courses.wait_for_lecture(given)
            async with audience.join(code, watch.lang, counted=not watch.beside) as channel:
                attempt.was_right()
                await _send(socket, channel, watch, Taste(watch.slides, watch.batches, "" if code == given else code))
        except UnknownCode:
            attempt.was_wrong()
            raise

    with suppress(WebSocketDisconnect, TimeoutError):
        try:
            async with asyncio.timeout(GREETING_SECONDS):
                watch = FROM_VIEWER.parse(await anext(messages))
            line_of(socket).heartbeat = frame("[]") if watch.batches else b""
            await first_to_end(listen(), show(watch))
        except LogError:
            pass  # It is no refusal: the viewer connects again.
        except SimulectError as error:
            refusal = Refusal(message=str(error), cause="unknown-code" if isinstance(error, UnknownCode) else "")
            await socket.send_text(refusal.model_dump_json())
        await socket.close()


async def _send(socket: WebSocket, channel: Channel, watch: Watch, taste: Taste) -> None:
    cursor, push = watch.after, line_of(socket).push
    while True:
        last = channel.removed or (channel.ended and not watch.stay)
        # The end is repeated for one who has seen it, who would otherwise take the close for a fault.
        after, cursor = min(cursor, channel.cursor - last), channel.cursor
        for message in channel.messages(after, taste):
            await socket.send_text(message)
        if cursor == channel.cursor:
            if last:
                return
            cursor = await channel.follow(push, taste)
