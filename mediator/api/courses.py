"""A lecturer's courses."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field, StringConstraints

from mediator.api.access import Owner, TheHub
from mediator.hub import Hub
from protocol.codes import new_code
from protocol.records import Course

router = APIRouter(prefix="/courses")


class Choices(BaseModel):
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
    keep_days: Annotated[int, Field(ge=0, le=36_500)] | None = None


class Shown(Choices):
    id: str
    code: str
    join_url: str


def _shown(hub: Hub, course: Course) -> Shown:
    return Shown(**course.model_dump(), join_url=hub.join_url(course.code))


@router.get("")
async def courses(hub: TheHub, owner: Owner) -> list[Shown]:
    return [_shown(hub, course) for course in await hub.courses.of(owner)]


@router.post("")
async def add(hub: TheHub, owner: Owner, choices: Choices) -> Shown:
    return _shown(hub, await hub.courses.add(owner, choices.name, choices.keep_days))


@router.put("/{course_id}")
async def change(hub: TheHub, owner: Owner, course_id: str, choices: Choices) -> Shown:
    return _shown(hub, await hub.courses.change(owner, course_id, **choices.model_dump(exclude_unset=True)))


@router.post("/{course_id}/link")
async def replace_link(hub: TheHub, owner: Owner, course_id: str) -> Shown:
    return _shown(hub, await hub.courses.change(owner, course_id, code=new_code()))


@router.delete("/{course_id}", status_code=204)
async def close(hub: TheHub, owner: Owner, course_id: str) -> None:
    await hub.courses.change(owner, course_id, closed=True)
    await hub.catalogue.forget_terms(course_id)
