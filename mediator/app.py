"""The mediator's web interface: a thin shell of sockets around the hub."""

import asyncio
import io
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import segno
from fastapi import FastAPI, Response, WebSocket, WebSocketDisconnect
from fastapi import Path as PathPart
from fastapi.responses import PlainTextResponse, RedirectResponse
from pydantic import BaseModel

from mediator.admission import NoWorkerYet, WrongKey
from mediator.api import lecturer_api
from mediator.hub import Hub
from mediator.lecturer import Lecturer
from mediator.outbox import Outbox
from protocol.errors import SimulectError
from protocol.events import LanguageName
from protocol.log import LogError
from protocol.messages import (
    FROM_LECTURER,
    FROM_WORKER,
    LECTURER_API,
    LECTURER_PAGE,
    LECTURER_PATH,
    WORKER_PATH,
    Cause,
    End,
    Malformed,
    Notice,
    Pause,
    Refusal,
    Register,
    Start,
    Typed,
    language_name,
)
from protocol.tasks import first_to_end
from protocol.web import GREETING_SECONDS, Incoming, Pages, incoming


class Served(BaseModel):
    languages: list[LanguageName]
    targets: dict[str, list[str]]  # For each language that can be spoken, those it can be translated into.


def add_mediator(app: FastAPI, hub: Hub, lecturer_pages: Path) -> None:
    @app.get("/readyz", response_class=PlainTextResponse)
    async def ready(response: Response) -> str:
        if hub.sources() and not hub.starting:
            return "Ready.\n"
        response.status_code = 503
        return "The workers have not registered yet.\n"

    @app.get("/api/languages")
    async def languages() -> Served:
        targets = {source: sorted(hub.targets(source) - {source}) for source in sorted(hub.sources())}
        codes = sorted(set(targets).union(*targets.values()))
        return Served(languages=list(map(language_name, codes)), targets=targets)

    @app.get("/api/qr/{code}.svg")
    def qr_code(code: Annotated[str, PathPart(pattern=r"^[0-9A-Z-]{1,20}$")]) -> Response:
        picture = io.BytesIO()
        segno.make_qr(hub.join_url(code), error="m").save(picture, kind="svg", light="white", omitsize=True)
        return Response(picture.getvalue(), media_type="image/svg+xml")

    @app.websocket(LECTURER_PATH)
    async def lecturer(socket: WebSocket) -> None:
        await _converse(socket, hub, _serve_lecturer)

    @app.websocket(WORKER_PATH)
    async def worker(socket: WebSocket) -> None:
        await _converse(socket, hub, _serve_worker)

    @app.get(LECTURER_PAGE)
    async def lecturer_page() -> Response:
        return RedirectResponse(f".{LECTURER_PAGE}/")

    app.router.add_websocket_route(LECTURER_PAGE + "/{path:path}", WebSocket.close)  # Pages take only HTTP.
    app.mount(LECTURER_API, lecturer_api(hub))
    app.mount(LECTURER_PAGE, Pages(lecturer_pages))


async def _serve_lecturer(hub: Hub, greeting: str | bytes, messages: Incoming, outbox: Outbox) -> None:
    start = FROM_LECTURER.parse(greeting)
    if not isinstance(start, Start):
        raise SimulectError("The first message must be `start`. See docs/protocol.md.")
    lecturer = Lecturer(outbox, start)
    if not (lecture := await hub.admit_lecturer(lecturer)):
        return
    try:
        async for data in messages:
            if lecture.lecturer is not lecturer:
                return
            if isinstance(data, bytes):
                lecture.hear(lecturer.convert(data))
                continue
            match message := FROM_LECTURER.parse(data):
                case Typed():
                    lecture.type(message)
                case Pause():
                    lecture.pause()
                case End():
                    lecture.end()
                case Start():
                    raise SimulectError("`start` came twice. Open a connection for each lecture.")
    finally:
        lecture.detach(lecturer)


async def _serve_worker(hub: Hub, greeting: str | bytes, messages: Incoming, outbox: Outbox) -> None:
    registration = FROM_WORKER.parse(greeting)
    if not isinstance(registration, Register):
        raise SimulectError("The first message must be `register`. See docs/protocol.md.")
    worker = hub.admit_worker(registration, outbox)
    try:
        async for data in messages:
            try:
                reply = FROM_WORKER.parse(data)
            except Malformed as error:
                if error.stream is None:
                    raise
                worker.reject(error.stream, str(error))
                continue
            if isinstance(reply, Register):
                raise SimulectError("`register` came twice. Connect again to change a worker's services.")
            worker.receive(reply)
    finally:
        hub.dismiss_worker(worker)


async def _converse(
    socket: WebSocket, hub: Hub, serve: Callable[[Hub, str | bytes, Incoming, Outbox], Awaitable[None]]
) -> None:
    outbox = Outbox()

    async def listen() -> None:
        messages = incoming(socket)
        try:
            await serve(hub, await asyncio.wait_for(anext(messages), GREETING_SECONDS), messages, outbox)
        except (NoWorkerYet, LogError) as error:  # These pass, so the client is left to try again.
            cause: Cause = "not-stored" if isinstance(error, LogError) else "no-worker"
            outbox.send(Notice(topic="waiting", message=str(error), cause=cause))
        except SimulectError as error:
            outbox.send(Refusal(message=str(error), cause="wrong-key" if isinstance(error, WrongKey) else ""))
        except TimeoutError:
            pass
        outbox.close()
        await asyncio.sleep(GREETING_SECONDS)  # For the last messages to leave.

    async def speak() -> None:
        async for message in outbox:
            await (
                socket.send_bytes(message)
                if isinstance(message, bytes)
                else socket.send_text(message.model_dump_json())
            )
        await socket.close()

    await socket.accept()
    with suppress(WebSocketDisconnect):
        await first_to_end(listen(), speak())
