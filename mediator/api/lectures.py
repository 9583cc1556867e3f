"""A lecturer's lectures and their text."""

from statistics import fmean
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import AfterValidator, BaseModel, Field

from mediator import corrections
from mediator.api.access import Owner, OwnLecture, TheHub
from mediator.hub import Hub
from protocol.events import Language, Segment, Text
from protocol.records import LectureRecord

_PAGE = 50

router = APIRouter()


class Ratings(BaseModel):
    count: int
    quality: float | None
    understood: float | None


class Summary(BaseModel):
    code: str
    title: str
    speaker: str
    source: str
    languages: list[str]  # Those that have text.
    started: float
    seconds: float
    ended: bool
    removed: bool
    course: str
    keeps_audio: bool
    expires: float | None
    url: str
    ratings: Ratings


class Listing(BaseModel):
    total: int
    lectures: list[Summary]


class Correction(BaseModel):
    lang: Language
    text: Annotated[Text, AfterValidator(lambda text: " ".join(text.split())), Field(min_length=1)]


@router.get("/me")
async def me(owner: Owner) -> dict[str, str]:
    return {"name": owner}


@router.get("/lectures")
async def lectures(hub: TheHub, owner: Owner, offset: Annotated[int, Query(ge=0)] = 0) -> Listing:
    records = (await hub.log.lectures(owner=owner))[::-1]
    return Listing(total=len(records), lectures=[await summary(one, hub) for one in records[offset : offset + _PAGE]])


@router.get("/lectures/{code}")
async def summary(record: OwnLecture, hub: TheHub) -> Summary:
    course = await hub.catalogue.course(record.course)
    return Summary(
        **record.model_dump(include={*Summary.model_fields} - {"course"}),
        languages=await hub.log.channels(record.code),
        seconds=record.finished,
        course=course.name if course and not course.closed else "",
        expires=hub.retention.expiry(record, course),
        url=hub.join_url(record.code),
        ratings=await _ratings(hub, record),
    )


async def _ratings(hub: Hub, record: LectureRecord) -> Ratings:
    ratings = await hub.catalogue.ratings(record.code)
    quality, understood = (
        [*filter(None, (getattr(one, name) for one in ratings))] for name in ("quality", "understood")
    )
    return Ratings(
        count=len(ratings),
        quality=fmean(quality) if quality else None,
        understood=fmean(understood) if understood else None,
    )


@router.delete("/lectures/{code}", status_code=204)
async def delete(record: OwnLecture, hub: TheHub) -> None:
    await hub.delete(record.code)


@router.get("/lectures/{code}/segments")
async def segments(record: OwnLecture, hub: TheHub, lang: Language | None = None) -> list[Segment]:
    return await hub.log.transcript(record.code, lang or record.source)


@router.put("/lectures/{code}/segments/{number}")
async def correct(record: OwnLecture, hub: TheHub, number: int, correction: Correction) -> dict[str, list[str]]:
    return (await corrections.correct(hub, record.code, number, correction.lang, correction.text))._asdict()


@router.delete("/lectures/{code}/segments/{number}", status_code=204)
async def erase(record: OwnLecture, hub: TheHub, number: int) -> None:
    await corrections.erase(hub, record.code, number)
