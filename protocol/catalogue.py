"""Lecturers' keys, courses, terms and ratings, on the log's shelves."""

import hashlib
import secrets
from collections.abc import Iterable

from pydantic import TypeAdapter

from protocol.errors import SimulectError
from protocol.log import LectureLog
from protocol.messages import MAX_TERMS_BYTES
from protocol.records import Course, Rating
from protocol.terms import Term

_TERMS = TypeAdapter(list[Term])
_MOST_RATINGS = 20_000


def fingerprint(secret: str) -> str:
    """Keys and tokens are random and long, so a fast hash hides them."""
    return hashlib.sha256(secret.encode()).hexdigest()


class Catalogue:
    def __init__(self, log: LectureLog) -> None:
        self._log = log

    async def add_key(self, name: str) -> str:
        """Only the key's hash is kept."""
        if name in await self.key_names():
            raise SimulectError(f"{name} has a key already. To replace it, revoke it first.")
        key = secrets.token_hex(16)
        await self._log.put("keys", fingerprint(key), name)
        return key

    async def key_names(self) -> list[str]:
        return sorted((await self._log.shelf("keys")).values())

    async def key_owner(self, key: str) -> str | None:
        return await self._log.get("keys", fingerprint(key))

    async def revoke_key(self, name: str) -> None:
        """The lectures stay, and belong to the next key with this name."""
        hashes = [hashed for hashed, owner in (await self._log.shelf("keys")).items() if owner == name]
        if not hashes:
            raise SimulectError(f"Nobody called {name} has a key. See `simulect keys list`.")
        await self._log.put("revoked", hashes[0], "")  # So that no backup brings it back.
        await self._log.drop("keys", hashes[0])

    async def courses(self, owner: str | None = None) -> list[Course]:
        courses = map(Course.model_validate_json, (await self._log.shelf("courses")).values())
        return sorted((one for one in courses if owner in (None, one.owner)), key=lambda one: one.name.casefold())

    async def course(self, course_id: str) -> Course | None:
        found = course_id and await self._log.get("courses", course_id)
        return Course.model_validate_json(found) if found else None

    async def linked_course(self, code: str) -> Course | None:
        """A link that has been replaced leads nowhere."""
        course = await self.course(await self._log.get("links", code) or "")
        return course if course and course.code == code and not course.closed else None

    async def put_course(self, course: Course) -> None:
        before = await self.course(course.id)
        await self._log.put("links", course.code, course.id)
        await self._log.put("courses", course.id, course.model_dump_json())
        if before and before.code != course.code:
            await self._log.drop("links", before.code)

    async def forget_course(self, course: Course) -> None:
        await self.forget_terms(course.id)
        await self._log.drop("links", course.code)
        await self._log.drop("courses", course.id)

    async def terms(self, holder: str, language: str) -> list[Term]:
        """The holder is a course's id or a lecture's code."""
        return _TERMS.validate_json(await self._log.get(f"terms/{holder}", language) or "[]")

    async def put_terms(self, holder: str, language: str, terms: list[Term]) -> None:
        stored = _TERMS.dump_json(terms, exclude_defaults=True)
        if len(stored) > MAX_TERMS_BYTES // 2:  # A worker is sent them with every field.
            raise SimulectError(f"The terms take more than {MAX_TERMS_BYTES >> 21} MiB. Use a shorter glossary.")
        await self._log.put(f"terms/{holder}", language, stored.decode())

    async def unwanted(self, holder: str) -> set[str]:
        """The fingerprints of what must not become a term again."""
        return set((await self._log.get(f"terms/{holder}", "unwanted") or "").split())

    async def add_unwanted(self, holder: str, texts: Iterable[str]) -> None:
        unwanted = await self.unwanted(holder) | set(map(fingerprint, texts))
        await self._log.put(f"terms/{holder}", "unwanted", " ".join(unwanted))

    async def forget_terms(self, holder: str) -> None:
        await self._log.drop(f"terms/{holder}")

    async def rate(self, code: str, token: str, rating: Rating) -> None:
        """A page picks the token at random, so that answering again replaces its answer."""
        if await self._log.count(f"ratings/{code}") < _MOST_RATINGS:
            await self._log.put(f"ratings/{code}", fingerprint(token), rating.model_dump_json())

    async def ratings(self, code: str) -> list[Rating]:
        return [Rating.model_validate_json(one) for one in (await self._log.shelf(f"ratings/{code}")).values()]

    async def forget_ratings(self, code: str) -> None:
        await self._log.drop(f"ratings/{code}")
