"""The lecture log on SQLite: written by the mediator, read by displays, in one process or several."""

import asyncio
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self, TypeVar
from weakref import WeakValueDictionary

from filelock import FileLock

from protocol.errors import SimulectError
from protocol.events import Segment, Slide, Status
from protocol.records import LectureRecord
from protocol.tasks import alongside

FORMAT_VERSION = 2
_POLL_SECONDS = 0.02  # How soon another process's writes are noticed.
_STATUS_PLACE, _FIRST_SLIDE = ("", -1), -2
_OWNER, _COURSE = (f"coalesce(json_extract(record, '$.{field}'), '')" for field in ("owner", "course"))
_KEPT = "NOT coalesce(json_extract(record, '$.removed'), FALSE)"

# Each format has only added to the last, so this also brings an earlier one up to date.
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS lectures (
    code TEXT PRIMARY KEY, token_hash TEXT NOT NULL UNIQUE, ended INTEGER NOT NULL, record TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS running_lectures ON lectures (code) WHERE NOT ended;
CREATE INDEX IF NOT EXISTS lectures_by_owner ON lectures ({_OWNER});
CREATE INDEX IF NOT EXISTS lectures_by_course ON lectures ({_COURSE});
CREATE TABLE IF NOT EXISTS shelves (
    shelf TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (shelf, key));
CREATE TABLE IF NOT EXISTS events (
    cursor INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT NOT NULL, channel TEXT NOT NULL, segment INTEGER NOT NULL,
    final INTEGER NOT NULL, event TEXT NOT NULL, UNIQUE (code, channel, segment));
CREATE INDEX IF NOT EXISTS events_in_order ON events (code, channel, cursor);
CREATE TABLE IF NOT EXISTS viewers (
    code TEXT NOT NULL, channel TEXT NOT NULL, display TEXT NOT NULL, count INTEGER NOT NULL, expires REAL NOT NULL,
    PRIMARY KEY (code, channel, display));
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""

Result = TypeVar("Result")


class LogError(SimulectError):
    """The log cannot be read or written just now."""


class Filed(NamedTuple):
    """A segment in the channel of one viewers' language. An untranslated one is itself in the spoken language."""

    channel: str
    segment: Segment


class Stored(NamedTuple):
    cursor: int
    segment: int | None  # None for the status, and negative for a slide.
    event: str  # As JSON, to be sent on without parsing.


class LectureLog:
    """An event replaces the last with its channel and number, and takes a new cursor, greater than all before."""

    def __init__(self, path: Path, thread: ThreadPoolExecutor) -> None:
        self._path, self._thread = path, thread
        self._changes: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()
        self._database: sqlite3.Connection

    @classmethod
    @asynccontextmanager
    async def open(cls, path: Path) -> AsyncIterator[Self]:
        with ThreadPoolExecutor(1, "lecture-log") as thread:
            log = cls(path, thread)
            await log._run(log._connect)
            try:
                await log._run(log._check_format)
                async with alongside(log._watch_other_processes()):
                    yield log
            finally:
                await log._run(log._database.close)

    async def write(
        self,
        code: str,
        segments: Sequence[Filed] = (),
        record: LectureRecord | None = None,
        status: Status | None = None,
        slides: Sequence[Slide] = (),
        *,
        afresh: bool = False,
    ) -> None:
        """Store all of this or none. With a record or a final segment it is on the disk when this returns.

        `afresh` deletes the lecture's earlier events and its record first.
        """
        rows = [(code, channel, one.segment, one.final, one.model_dump_json()) for channel, one in segments]
        rows += [(code, "", _FIRST_SLIDE - one.number, True, one.model_dump_json()) for one in slides]
        if status:
            rows.append((code, *_STATUS_PLACE, False, status.model_dump_json()))
        durable = afresh or record is not None or any(one.final for _, one in segments)

        def transaction() -> None:
            self._database.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            with self._database:
                for table in ("events", "lectures") if afresh else ():
                    self._database.execute(f"DELETE FROM {table} WHERE code = ?", [code])
                self._database.executemany("REPLACE INTO events VALUES (NULL, ?, ?, ?, ?, ?)", rows)
                if record:
                    values = (code, record.token_hash, record.ended, record.model_dump_json())
                    self._database.execute("REPLACE INTO lectures VALUES (?, ?, ?, ?)", values)

        await self._run(transaction)
        self._announce([code])

    async def find(self, token_hash: str) -> LectureRecord | None:
        return next(iter(await self._records("token_hash = ?", token_hash)), None)

    async def record(self, code: str) -> LectureRecord | None:
        return next(iter(await self._records("code = ?", code)), None)

    async def running(self) -> list[LectureRecord]:
        return await self._records("NOT ended")

    async def lectures(
        self, *, owner: str | None = None, course: str | None = None, kept: bool = False
    ) -> list[LectureRecord]:
        """A lecturer's, a course's or all, the oldest first. With `kept`, only those that still have their text."""
        given = {field: value for field, value in {_OWNER: owner, _COURSE: course}.items() if value is not None}
        conditions = [*(f"{field} = ?" for field in given), _KEPT if kept else "TRUE"]
        return await self._records(" AND ".join(conditions), *given.values())

    async def _records(self, condition: str, *values: object) -> list[LectureRecord]:
        rows = await self._select(f"SELECT record FROM lectures WHERE {condition}", *values)
        return sorted((LectureRecord.model_validate_json(row["record"]) for row in rows), key=lambda one: one.started)

    async def finals(self, code: str) -> dict[str, set[int]]:
        """The numbers of the final segments of each channel that has any segment."""
        found: dict[str, set[int]] = {}
        query = "SELECT channel, segment, final FROM events WHERE code = ? AND segment >= 0"
        for channel, segment, final in await self._select(query, code):
            found.setdefault(channel, set()).update([segment] if final else [])
        return found

    async def segments(self, code: str, channel: str, numbers: Iterable[int]) -> list[Segment]:
        """Those of the numbered segments that the channel has, in order."""
        query = """SELECT event FROM events WHERE code = ? AND channel = ?
            AND segment IN (SELECT value FROM json_each(?)) ORDER BY segment"""
        rows = await self._select(query, code, channel, str(list(numbers)))
        return [Segment.model_validate_json(row["event"]) for row in rows]

    async def transcript(self, code: str, channel: str) -> list[Segment]:
        """A channel's final segments, in order."""
        query = "SELECT event FROM events WHERE code = ? AND channel = ? AND segment >= 0 AND final ORDER BY segment"
        return [Segment.model_validate_json(row["event"]) for row in await self._select(query, code, channel)]

    async def status(self, code: str) -> Status | None:
        query = "SELECT event FROM events WHERE code = ? AND channel = ? AND segment = ?"
        rows = await self._select(query, code, *_STATUS_PLACE)
        return Status.model_validate_json(rows[0]["event"]) if rows else None

    async def channels(self, code: str) -> list[str]:
        """The languages that have text."""
        query = "SELECT DISTINCT channel FROM events WHERE code = ? AND segment >= 0 ORDER BY channel"
        return [row["channel"] for row in await self._select(query, code)]

    async def slides(self, code: str, first: int = 0) -> list[Slide]:
        query = "SELECT event FROM events WHERE code = ? AND channel = '' AND segment <= ? ORDER BY segment DESC"
        rows = await self._select(query, code, _FIRST_SLIDE - max(first, 0))
        return [Slide.model_validate_json(row["event"]) for row in rows]

    async def read(self, code: str, channel: str, after: int = 0) -> list[Stored]:
        """A channel's events, the slides and the status, as far as they changed after a cursor, in that order."""
        query = """SELECT cursor, nullif(segment, -1), event FROM events
            WHERE code = ? AND channel IN (?, '') AND cursor > ? ORDER BY cursor"""
        return [Stored(*row) for row in await self._select(query, code, channel, after)]

    def next_change(self, code: str) -> asyncio.Event:
        """Set at the lecture's next write. Take it before reading, so that no write falls in between."""
        return self._changes.setdefault(code, asyncio.Event())

    async def report_viewers(self, display: str, counts: Mapping[tuple[str, str], int], valid_seconds: float) -> None:
        """Store how many viewers one display has for each lecture and channel."""
        now = time.time()
        rows = [(code, channel, display, count, now + valid_seconds) for (code, channel), count in counts.items()]

        def transaction() -> None:
            self._database.execute("PRAGMA synchronous = NORMAL")
            with self._database:
                self._database.execute("DELETE FROM viewers WHERE expires < ?", [now])
                self._database.executemany("REPLACE INTO viewers VALUES (?, ?, ?, ?, ?)", rows)

        await self._run(transaction)

    async def viewers(self) -> dict[str, dict[str, int]]:
        """The counts that have not expired, by lecture and channel, over all displays."""
        query = "SELECT code, channel, sum(count) FROM viewers WHERE expires >= ? GROUP BY code, channel"
        found: dict[str, dict[str, int]] = {}
        for code, channel, count in await self._select(query, time.time()):
            found.setdefault(code, {})[channel] = count
        return found

    async def put(self, shelf: str, key: str, value: str) -> None:
        """Shelves hold what is neither a lecture nor an event. See `Catalogue`."""
        await self._change("REPLACE INTO shelves VALUES (?, ?, ?)", shelf, key, value)

    async def get(self, shelf: str, key: str) -> str | None:
        rows = await self._select("SELECT value FROM shelves WHERE shelf = ? AND key = ?", shelf, key)
        return str(rows[0]["value"]) if rows else None

    async def shelf(self, shelf: str) -> dict[str, str]:
        rows = await self._select("SELECT key, value FROM shelves WHERE shelf = ?", shelf)
        return {row["key"]: row["value"] for row in rows}

    async def count(self, shelf: str) -> int:
        return int((await self._select("SELECT count(*) FROM shelves WHERE shelf = ?", shelf))[0][0])

    async def drop(self, shelf: str, key: str | None = None) -> None:
        """One value, or the whole shelf."""
        await self._change("DELETE FROM shelves WHERE shelf = ? AND key = coalesce(?, key)", shelf, key)

    async def scrub(self) -> None:
        """Take what has been replaced or deleted off the disk. Until then the journal has it."""
        if (await self._select("PRAGMA wal_checkpoint(TRUNCATE)"))[0][0]:
            raise LogError(f"Another program keeps {self._path} busy. Close it, and try again.")

    async def _change(self, query: str, *values: object) -> None:
        def transaction() -> None:
            self._database.execute("PRAGMA synchronous = FULL")
            with self._database:
                self._database.execute(query, values)

        await self._run(transaction)

    def _connect(self) -> None:
        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.touch(mode=0o600)
        self._database = sqlite3.connect(self._path, isolation_level="IMMEDIATE")
        self._database.row_factory = sqlite3.Row
        self._database.execute("PRAGMA secure_delete = ON")

    def _check_format(self) -> None:
        version = self._database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise SimulectError(f"{self._path} has format {version}, from a later Simulect. Upgrade this one.")
        if version < FORMAT_VERSION:
            # SQLite does not wait for another process that is changing the journal mode too.
            with FileLock(self._path.with_suffix(".lock")):
                self._database.execute("PRAGMA journal_mode = WAL")
                self._database.executescript(_SCHEMA)

    async def _watch_other_processes(self) -> None:
        query, newest = "SELECT cursor, code FROM events WHERE cursor > ? ORDER BY cursor", None
        while True:
            with suppress(LogError):  # Readers meet the same fault themselves, and report it.
                if newest is None:
                    newest = (await self._select("SELECT coalesce(max(cursor), 0) FROM events"))[0][0]
                    self._announce(list(self._changes))
                elif self._changes and (rows := await self._select(query, newest)):
                    newest = rows[-1]["cursor"]
                    self._announce({row["code"] for row in rows})
            await asyncio.sleep(_POLL_SECONDS)

    def _announce(self, codes: Iterable[str]) -> None:
        for code in codes:
            if change := self._changes.pop(code, None):
                change.set()

    async def _select(self, query: str, *values: object) -> list[sqlite3.Row]:
        return await self._run(lambda: self._database.execute(query, values).fetchall())

    async def _run(self, work: Callable[[], Result]) -> Result:
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        except (sqlite3.Error, OSError) as error:
            raise LogError(f"Cannot use {self._path}: {error}. Check the file, the disk's space and --data.") from None
