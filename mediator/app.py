"""The mediator's web interface: a thin shell of sockets around the hub."""

import asyncio
import io
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import segno
from fastapi import FastAPI, HTTPException, Request, Response, WebSocket, WebSocketDisconnect
from fastapi import Path as PathPart
from fastapi.responses import RedirectResponse
from pydantic import BaseModel
from starlette.types import ASGIApp

from mediator.admission import NoWorkerYet, WrongKey
from mediator.api import lecturer_api
from mediator.api.access import bearer_key
from mediator.hub import Hub
from mediator.lecturer import Lecturer
from mediator.monitoring import State, state
from mediator.outbox import AT_ONCE, Outbox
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
    Leave,
    Malformed,
    Notice,
    Pause,
    Refusal,
    Register,
    Start,
    Typed,
    language_name,
)
from protocol.sockets import frame, line_of
from protocol.tasks import first_to_end
from protocol.web import GREETING_SECONDS, Incoming, Pages, incoming

_STATUS_PAGE = "/status"
_GATHER_SECONDS = 0.002


class Served(BaseModel):
    languages: list[LanguageName]
    targets: dict[str, list[str]]  # For each language that can be spoken, those it can be translated into.


def add_mediator(app: FastAPI, hub: Hub, lecturer_pages: Path) -> None:
    @app.get("/api/status")
    async def status(request: Request, response: Response) -> State:
        try:
            async with hub.keys.attempt(request, key := bearer_key(request)):
                hub.keys.check_worker(key)
        except WrongKey as error:
            raise HTTPException(401, str(error)) from None
        response.headers["Cache-Control"] = "no-store"
        return state(hub)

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

    _mount(app, LECTURER_API, lecturer_api(hub))
    _mount(app, LECTURER_PAGE, Pages(lecturer_pages))
    _mount(app, _STATUS_PAGE, Pages(Path(__file__).with_name("pages")))


def _mount(app: FastAPI, path: str, site: ASGIApp) -> None:
    app.add_route(path, lambda _: RedirectResponse(f"./{path.rpartition('/')[2]}/"))
    app.router.add_websocket_route(path + "/{path:path}", WebSocket.close)  # Pages take only HTTP.
    app.mount(path, site)


async def _serve_lecturer(
    hub: Hub, socket: WebSocket, greeting: str | bytes, messages: Incoming, outbox: Outbox
) -> None:
    start = FROM_LECTURER.parse(greeting)
    if not isinstance(start, Start):
        raise SimulectError("The first message must be `start`. See docs/protocol.md.")
    lecturer = Lecturer(outbox, start)
    async with hub.keys.attempt(socket, start.key):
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


async def _serve_worker(hub: Hub, socket: WebSocket, greeting: str | bytes, messages: Incoming, outbox: Outbox) -> None:
    registration = FROM_WORKER.parse(greeting)
    if not isinstance(registration, Register):
        raise SimulectError("The first message must be `register`. See docs/protocol.md.")
    async with hub.keys.attempt(socket, registration.key):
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
            if isinstance(reply, Leave):
                hub.retire_worker(worker)
            else:
                worker.receive(reply)
    finally:
        hub.dismiss_worker(worker)


async def _converse(
    socket: WebSocket, hub: Hub, serve: Callable[[Hub, WebSocket, str | bytes, Incoming, Outbox], Awaitable[None]]
) -> None:
    outbox, line = Outbox(), line_of(socket)

    async def listen() -> None:
        messages = incoming(socket)
        try:
            await serve(hub, socket, await asyncio.wait_for(anext(messages), GREETING_SECONDS), messages, outbox)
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
        async for messages in outbox:
            await line.write(
                b"".join(frame(one if isinstance(one, bytes) else one.model_dump_json()) for one in messages)
            )
            if len(messages) < AT_ONCE:  # Hundreds of lectures' audio then shares each write to a worker.
                await asyncio.sleep(_GATHER_SECONDS)
        await socket.close()

    await socket.accept()
    with suppress(WebSocketDisconnect):
        await first_to_end(listen(), speak())
