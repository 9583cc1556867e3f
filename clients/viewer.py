"""Follows a lecture in one language, from its start to its end."""

from collections.abc import Callable

from pydantic import ValidationError
from websockets.asyncio.client import ClientConnection

from protocol.dialling import dial, websocket_url
from protocol.errors import SimulectError
from protocol.events import Segment, Status
from protocol.messages import JOIN_PATH, TO_VIEWER, VIEWER_PATH, Refusal, Watch, first_fault


async def watch(join_url: str, language: str, show: Callable[[Segment], object]) -> None:
    """After a lost connection it resumes from its last event, so nothing is shown twice.

    A course's link leads to the lecture that is running, or else to the next.
    """
    server, _, code = join_url.strip().rpartition(f"{JOIN_PATH}/")
    if not server:
        raise SimulectError(f"{join_url!r} is not a join link. Give one like http://127.0.0.1:8000{JOIN_PATH}/CODE.")
    try:
        request = Watch(code=code.partition("?")[0].partition("#")[0], lang=language)
    except ValidationError as error:
        raise SimulectError(f"Check the join link and the language ({first_fault(error)}).") from None
    url = websocket_url(server, VIEWER_PATH)

    async def converse(connection: ClientConnection) -> None:
        nonlocal request
        await connection.send(request.model_dump_json())
        while True:
            entry = TO_VIEWER.parse(await connection.recv())
            if isinstance(entry, Refusal):
                raise SimulectError(entry.message)
            request = request.model_copy(update={"code": entry.lecture or request.code, "after": entry.cursor})
            if isinstance(entry.event, Segment):
                show(entry.event)
            elif isinstance(entry.event, Status) and entry.event.state == "ended":
                if entry.event.removed:
                    raise SimulectError("This lecture is no longer kept. Ask its lecturer for a copy.")
                return

    await dial(url, converse)
