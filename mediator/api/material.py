"""A lecture's slides, deck and terms."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel

from mediator.api.access import OwnLecture, TheHub, TheSlides, Upload
from protocol.events import Slide
from protocol.terms import Term, Terms

FileName = Annotated[str, Query(min_length=1, max_length=300)]

router = APIRouter(prefix="/lectures/{code}")


class Change(BaseModel):
    add: Terms = []
    remove: list[str] = []


@router.get("/slides")
async def shown(record: OwnLecture, hub: TheHub) -> list[Slide]:
    return await hub.log.slides(record.code)


@router.post("/slides")
async def show(record: OwnLecture, slides: TheSlides, picture: Upload) -> Slide:
    slide = await slides.show(record.code, picture)
    slides.read_in_passing(record, picture)
    return slide


@router.get("/slides/{number}")
async def picture(record: OwnLecture, slides: TheSlides, number: int) -> Response:
    return FileResponse(await slides.picture(record.code, number), media_type="image/jpeg")


@router.delete("/slides/{number}", status_code=204)
async def erase(record: OwnLecture, slides: TheSlides, number: int) -> None:
    await slides.erase(record.code, number)


@router.put("/deck")
async def load_deck(record: OwnLecture, slides: TheSlides, name: FileName, data: Upload) -> dict[str, int]:
    return {"pages": await slides.load_deck(record.code, name, data)}


@router.get("/deck")
def deck(record: OwnLecture, slides: TheSlides) -> dict[str, int]:
    return {"pages": slides.count_pages(record.code)}


@router.get("/deck/{number}")
def page(record: OwnLecture, slides: TheSlides, number: int) -> Response:
    return Response(slides.page(record.code, number), media_type="image/jpeg")


@router.post("/deck/{number}/show")
async def show_page(record: OwnLecture, slides: TheSlides, number: int) -> Slide:
    return await slides.show(record.code, slides.page(record.code, number))


@router.post("/material")
async def material(record: OwnLecture, hub: TheHub, name: FileName, data: Upload) -> dict[str, int]:
    return {"found": await hub.vocabulary.learn(record, "terms", name, data)}


@router.post("/glossary")
async def glossary(record: OwnLecture, hub: TheHub, name: FileName, data: Upload) -> dict[str, int]:
    return {"found": await hub.vocabulary.learn(record, "glossary", name, data)}


@router.get("/terms")
async def terms(record: OwnLecture, hub: TheHub) -> list[Term]:
    return await hub.catalogue.terms(record.code, record.source)


@router.patch("/terms")
async def change_terms(record: OwnLecture, hub: TheHub, change: Change) -> list[Term]:
    return await hub.vocabulary.edit(record, change.add, change.remove)
