"""One viewer's websocket."""

import asyncio
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from display.audience import Audience
from display.channel import Channel
from display.courses import Courses
from display.refusals import UnknownCode
from protocol.codes import normal_code
from protocol.errors import SimulectError
from protocol.log import LogError
from protocol.messages import FROM_VIEWER, Refusal, Watch
from protocol.tasks import first_to_end
from protocol.web import GREETING_SECONDS, incoming

_BATCH_ENTRIES = 500  # A weak signal gets through this many before a page takes the line for dead.


async def serve_viewer(socket: WebSocket, audience: Audience, courses: Courses) -> None:
    await socket.accept()
    messages = incoming(socket)

    async def listen() -> None:
        await anext(messages)
        raise SimulectError("A viewer sends one message only. Connect again to change the language.")

    async def show(watch: Watch) -> None:
        code = await courses.wait_for_lecture(given := normal_code(watch.code))
        async with audience.join(code, watch.lang, counted=not watch.beside) as channel:
            await _send(socket, channel, watch, "" if code == given else f',"lecture":"{code}"')

    with suppress(WebSocketDisconnect, TimeoutError):
        try:
            watch = FROM_VIEWER.parse(await asyncio.wait_for(anext(messages), GREETING_SECONDS))
            await first_to_end(listen(), show(watch))
        except LogError:
            pass  # It is no refusal: the viewer connects again.
        except SimulectError as error:
            refusal = Refusal(message=str(error), cause="unknown-code" if isinstance(error, UnknownCode) else "")
            await socket.send_text(refusal.model_dump_json())
        await socket.close()


async def _send(socket: WebSocket, channel: Channel, watch: Watch, further_fields: str) -> None:
    cursor, size = watch.after, _BATCH_ENTRIES if watch.batches else 1
    while True:
        changed, last = channel.changed, channel.removed or (channel.ended and not watch.stay)
        # The end is repeated for one who has seen it, who would otherwise take the close for a fault.
        events, cursor = channel.after(min(cursor, channel.cursor - last), slides=watch.slides), channel.cursor
        for at in range(0, len(events), size):
            # What was replaced while a slow viewer waited may have been erased. Its successor comes in the next round.
            entries = ",".join(
                f'{{"type":"entry","cursor":{one.cursor},"event":{one.event}{further_fields}}}'
                for one in events[at : at + size]
                if channel.holds(one)
            )
            if entries:
                await socket.send_text(f"[{entries}]" if watch.batches else entries)
        if last and not changed.is_set():
            return
        await changed.wait()
