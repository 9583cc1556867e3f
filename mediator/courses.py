"""Lecturers' courses. Each has one join link from week to week."""

import asyncio
import secrets

from protocol.catalogue import Catalogue
from protocol.codes import new_code
from protocol.errors import NotFound, SimulectError
from protocol.records import Course

_MOST_COURSES = 500  # For one lecturer.


class Courses:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._changing = catalogue, asyncio.Lock()

    async def of(self, owner: str) -> list[Course]:
        return [course for course in await self._catalogue.courses(owner) if not course.closed]

    async def named(self, owner: str, name: str) -> Course:
        """The course with this name, which is made if there is none."""
        return await self._find(owner, name) or await self.add(owner, name, None)

    async def add(self, owner: str, name: str, keep_days: int | None) -> Course:
        async with self._changing:
            if len(await self.of(owner)) >= _MOST_COURSES:
                raise SimulectError(f"A lecturer may have {_MOST_COURSES} courses. Delete one first.")
            return await self._put(
                Course(id=secrets.token_hex(8), code=new_code(), owner=owner, name=name, keep_days=keep_days)
            )

    async def change(self, owner: str, course_id: str, **fields: object) -> Course:
        async with self._changing:
            course = await self._catalogue.course(course_id)
            if not course or course.owner != owner or course.closed:
                raise NotFound("You have no such course.")
            return await self._put(course.model_copy(update=fields))

    async def _find(self, owner: str, name: str) -> Course | None:
        wanted = name.casefold().split()
        return next((course for course in await self.of(owner) if course.name.casefold().split() == wanted), None)

    async def _put(self, course: Course) -> Course:
        if (namesake := await self._find(course.owner, course.name)) and namesake.id != course.id:
            raise SimulectError("You have a course with this name already. Choose another name.")
        await self._catalogue.put_course(course)
        return course
