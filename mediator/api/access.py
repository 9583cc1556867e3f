"""Who is asking, and what they may reach."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Request

from mediator.hub import Hub
from mediator.slides import MOST_PICTURE_BYTES, Slides
from protocol.codes import normal_code
from protocol.errors import NotFound, SimulectError
from protocol.records import LectureRecord
from protocol.terms import MOST_DOCUMENT_BYTES

_MOST_JSON_BYTES = 4 << 20
_MOST_BYTES = {"slides": MOST_PICTURE_BYTES} | dict.fromkeys(["deck", "material", "glossary"], MOST_DOCUMENT_BYTES)


class TooLarge(SimulectError):
    """A request's body is past its limit."""


def bearer_key(request: Request) -> str:
    return unquote(request.headers.get("Authorization", "").partition(" ")[2])


async def admit(request: Request, hub: Hub) -> None:
    async with hub.keys.attempt(request, key := bearer_key(request)):
        request.state.owner = await hub.owner(key)
    if "Transfer-Encoding" in request.headers:
        raise SimulectError("The request does not state its size. Send it with Content-Length.")
    limit = _MOST_BYTES.get(request.url.path.rpartition("/")[2], _MOST_JSON_BYTES)
    if int(request.headers.get("Content-Length", 0)) > limit:
        raise TooLarge(f"It is larger than {limit >> 20} MiB. Send a smaller one.")


async def _hub(request: Request) -> Hub:
    hub: Hub = request.app.state.hub
    return hub


async def _slides(request: Request) -> Slides:
    slides: Slides = request.app.state.slides
    return slides


async def _owner(request: Request) -> str:
    return str(request.state.owner)


async def _body(request: Request) -> bytes:
    return await request.body()


TheHub = Annotated[Hub, Depends(_hub)]
TheSlides = Annotated[Slides, Depends(_slides)]
Owner = Annotated[str, Depends(_owner)]
Upload = Annotated[bytes, Depends(_body)]


async def _own_lecture(code: str, hub: TheHub, owner: Owner) -> LectureRecord:
    """Another's lecture looks like none."""
    record = await hub.log.record(normal_code(code))
    if not record or record.owner != owner:
        raise NotFound("You have no such lecture.")
    return record


OwnLecture = Annotated[LectureRecord, Depends(_own_lecture)]
