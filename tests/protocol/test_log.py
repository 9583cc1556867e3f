import asyncio
import sqlite3
import stat
import sys
from contextlib import closing
from pathlib import Path

import pytest

from protocol.errors import SimulectError
from protocol.events import Status
from protocol.log import Filed, LectureLog, LogError
from protocol.log.sqlite import FORMAT_VERSION
from protocol.records import LectureRecord
from tests.support.scripted import segment

RECORD = LectureRecord(code="A", token_hash="a", title="", source="de", targets=[], started=0)
FORMAT_1 = Path(__file__).with_name("log_format_1.sql").read_text("utf-8")
WRITER = """
import asyncio, pathlib, sys
from protocol.events import Segment
from protocol.log import Filed, LectureLog
async def main():
    async with LectureLog.open(pathlib.Path(sys.argv[1]), sys.argv[3]) as log:
        for number in range(20):
            segment = Segment(lang="de", segment=number, committed="", start=0, end=0)
            await log.write(sys.argv[2], [Filed("de", segment)])
asyncio.run(main())
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "lectures.sqlite"


@pytest.fixture
def url(either_redis):
    return either_redis and either_redis.url


@pytest.fixture
async def log(path, url):
    async with LectureLog.open(path, url) as log:
        yield log


def filed(*segments):
    return [Filed(one.lang, one) for one in segments]


async def test_an_event_replaces_the_last_with_its_number_and_takes_a_later_cursor(log):
    await log.write("A", filed(segment(0, "a"), segment(1, "b"), segment(0, "x", lang="en")))
    await log.write("B", filed(segment(0, "other")))
    cursor = (await log.read("A", "de"))[-1].cursor
    await log.write("A", filed(segment(0, "a c", final=True)))
    assert [one.segment for one in await log.read("A", "de")] == [1, 0]
    assert [one.event for one in await log.read("A", "de", cursor)] == [segment(0, "a c", final=True).model_dump_json()]
    assert await log.finals("A") == {"de": {0}, "en": set()}


on_sqlite = pytest.mark.parametrize("either_redis", ["sqlite"], indirect=True)


@on_sqlite
async def test_a_write_is_all_or_nothing(log, path):
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TRIGGER full BEFORE INSERT ON lectures BEGIN SELECT raise(ABORT, 'disk full'); END")
    with pytest.raises(LogError, match="disk full"):
        await log.write("A", filed(segment(0, "a", final=True)), RECORD)
    assert await log.read("A", "de") == []


async def test_lectures_and_cursors_survive_a_restart(path, url):
    async with LectureLog.open(path, url) as log:
        await log.write("A", filed(segment(0, "a")), RECORD)
        await log.write("B", record=RECORD.model_copy(update={"code": "B", "token_hash": "b", "ended": True}))
        (before,) = await log.read("A", "de")
    async with LectureLog.open(path, url) as log:
        assert await log.running() == [RECORD]
        assert (await log.find("b")).ended
        await log.write("A", filed(segment(0, "a b")))
        assert len(await log.read("A", "de", before.cursor)) == 1


async def test_processes_create_and_write_one_log_together_and_a_reader_is_woken(path, url):
    writers = [
        await asyncio.create_subprocess_exec(sys.executable, "-c", WRITER, path, code, url or "") for code in "ABC"
    ]
    assert [await writer.wait() for writer in writers] == [0, 0, 0]
    async with LectureLog.open(path, url) as log, asyncio.timeout(60):
        assert [len(await log.read(code, "de")) for code in "ABC"] == [20, 20, 20]
        writer = await asyncio.create_subprocess_exec(sys.executable, "-c", WRITER, path, "D", url or "")
        while (change := log.next_change("D")) and len(await log.read("D", "de")) < 20:
            await change.wait()
        assert await writer.wait() == 0


async def test_viewers_are_summed_over_displays_until_their_count_expires(log):
    await log.report_viewers("one", {("A", "en"): 2}, 1000)
    await log.report_viewers("two", {("A", "en"): 3}, 1000)
    await log.report_viewers("gone", {("A", "fr"): 1}, -1)
    assert await log.viewers() == {"A": {"en": 5}}


@on_sqlite
async def test_a_new_log_is_private_and_has_its_format_version(log, path):
    with closing(sqlite3.connect(path)) as other:
        assert other.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
    assert {stat.S_IMODE(one.stat().st_mode) for one in path.parent.glob("*.sqlite*")} == {0o600}


async def test_format_1_opens_whole(path):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(FORMAT_1)
    async with LectureLog.open(path) as log:
        (record,) = await log.running()
        assert (record.title, record.targets, record.finished, record.next_segment) == ("Brücken", ["en"], 2.5, 1)
        assert [one.text for one in await log.segments(record.code, "de", [0, 1])] == ["Guten Morgen.", "Ein Graph"]
        assert await log.finals(record.code) == {"de": {0}, "en": {0}}
        await log.write(record.code, filed(segment(1, lang="en")), record)
        status, *segments = await log.read(record.code, "en")
        assert Status.model_validate_json(status.event).state == "live"
        assert [one.cursor for one in segments] == [6, 8]
        assert await log.lectures(owner="", course="", kept=True) == [record]
        await log.put("keys", "hash", "ada")


async def test_a_later_format_is_refused_untouched(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = path.read_bytes()
    with pytest.raises(SimulectError, match=r"from a later Simulect\. Upgrade"):
        await LectureLog.open(path).__aenter__()
    assert path.read_bytes() == before


@pytest.mark.parametrize("inside", ["", "lectures.sqlite"])
async def test_a_file_that_is_neither_log_nor_folder_is_refused(path, inside):
    path.write_text("Guten Morgen.\n" * 100)
    with pytest.raises(LogError, match="--data"):
        await LectureLog.open(path / inside).__aenter__()
