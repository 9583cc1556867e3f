"""Keys, backups, a lecturer's data, and the operator's view."""

import json
import re
from zipfile import ZipFile

import httpx
import pytest

from protocol.catalogue import Catalogue
from protocol.errors import SimulectError
from protocol.log import LectureLog
from protocol.records import Rating
from simulect.backups import back_up, restore
from tests.mediator.test_api import on_disk, spoken
from tests.support.campus import Campus
from tests.support.commands import refusal
from tests.support.processes import run
from tests.support.scripted import DocumentReader, Hearer, picture, speech


async def fill(campus):
    """Ada has an ended lecture with all there is, and Bob one that is running."""
    campus.add(Hearer(slots=2))
    campus.add(DocumentReader())
    ada, bob = [await campus.hub.catalogue.add_key(name) for name in ("ada", "bob")]
    first, path = await spoken(campus, "en", key=ada, course="Graphen", title="Brücken", keep_audio=True)
    async with campus.api(ada) as api:
        await api.post(f"{path}/slides", content=picture("Euler"))
        await api.post(f"{path}/glossary?name=a.csv", content=" ".join(f"Knoten{n}" for n in range(500)))
    await first.finish()
    await campus.hub.catalogue.rate(first.code, "token", Rating(lang="en", quality=5))
    second = await campus.lecture(key=bob, token="b" * 22)
    second.say(speech(7))
    await second.heard(1)
    return first, second, bob


async def everything(log, folder):
    catalogue, records = Catalogue(log), await log.lectures()
    courses = await catalogue.courses()
    return {
        "records": records,
        "events": [[row[1:] for row in await log.rows(one.code)] for one in records],
        "ratings": [await catalogue.ratings(one.code) for one in records],
        "terms": [await catalogue.terms(holder, "de") for holder in [records[0].code, courses[0].id]],
        "keys": await log.shelf("keys"),
        "linked": await catalogue.linked_course(courses[0].code),
        "media": {path.relative_to(folder): path.read_bytes() for path in folder.glob("media/**/*.*")},
    }


async def test_a_backup_moves_everything_from_one_log_to_the_other_and_back(redis, tmp_path):
    async with Campus.open(tmp_path / "0" / "lectures.sqlite") as campus:
        _, running, bob = await fill(campus)
        await campus.settle()
        before, cursor = await everything(campus.log, tmp_path / "0"), (await campus.log.rows(running.code))[-1].cursor
        await back_up(campus.log, tmp_path / "0", tmp_path / "0.zip")
    for step, url in enumerate([redis.url, None], 1):
        folder, made = tmp_path / str(step), tmp_path / f"{step - 1}.zip"
        async with LectureLog.open(folder / "lectures.sqlite", url) as log:
            assert [await restore(log, folder, made) for _ in range(2)] == [(2, 0), (0, 2)]
            assert await everything(log, folder) == before
            assert (await log.rows(running.code))[-1].cursor > cursor  # A viewer who resumes misses nothing.
            await back_up(log, folder, tmp_path / f"{step}.zip")
    assert all(map(len, [before["media"], *before["terms"], before["ratings"][0]]))
    async with Campus.open(tmp_path / "2" / "lectures.sqlite") as campus:
        campus.add(Hearer())
        resumed = await campus.lecture(key=bob, token="b" * 22)
        resumed.say(speech(8))
        await resumed.shows("de", ["de7", "de8"])


async def test_one_lecturers_data_is_exported_and_erased(campus, tmp_path, tmp_path_factory):
    first, second, _ = await fill(campus)
    export = tmp_path_factory.mktemp("export") / "ada.zip"
    await back_up(campus.log, tmp_path, export, "ada")
    with ZipFile(export) as archive:
        assert archive.read(f"texts/{first.code}.en.txt") == b"en1111\nen2222\nen3333\n"
        assert f"media/{first.code}/audio.wav" in archive.namelist()
        assert not any(word in archive.read(name) for name in archive.namelist() for word in (b"bob", b"de7"))
    with pytest.raises(SimulectError, match="running"):
        await campus.hub.retention.erase_lecturer("bob")
    assert await campus.hub.retention.erase_lecturer("ada") == 1
    left = on_disk(tmp_path, campus)
    assert not [
        word for word in ("ada\x00", '"ada"', "Brücken", "Graphen", "Knoten", "de1111") if word.encode() in left
    ]
    assert (await second.texts("de"), await campus.hub.catalogue.key_names()) == (["de7"], ["bob"])


def test_the_commands_for_keys_and_backups(tmp_path):
    assert "no lecture log" in refusal(run("backup", tmp_path / "all.zip"))
    assert re.fullmatch(rb"\w{32}\n", run("keys", "add", "Ada L.").stdout)
    assert "exists already" in refusal(run("backup", tmp_path))
    assert run("backup", tmp_path / "all.zip").returncode == 0
    assert run("keys", "erase", "Ada L.", "--yes").returncode == 0
    assert "Nobody called" in refusal(run("keys", "revoke", "Ada L."))
    assert "not made by" in refusal(run("restore", __file__))
    assert run("restore", tmp_path / "all.zip").returncode == 0
    assert run("restore", tmp_path / "all.zip", "--data", tmp_path / "new").returncode == 0
    assert [run("keys", "list", *data).stdout for data in ([], ["--data", tmp_path / "new"])] == [b"", b"Ada L.\n"]


def test_the_operator_sees_the_workers_and_the_metrics(parts):
    (worker,) = json.loads(run("status", "--json").stdout)["workers"]
    assert (worker["kind"], worker["slots"]) == ("speech", 8)
    assert worker["name"] in run("status").stdout.decode()
    with httpx.Client(trust_env=False) as client:
        headers = {"Authorization": f"Bearer {(parts.data / 'lecturer.key').read_text().strip()}"}
        assert client.get(f"{parts.mediator.url}/api/status", headers=headers).status_code == 401
        assert 'simulect_slots{kind="speech"} 8.0' in client.get(f"{parts.mediator.url}/metrics").text
        assert "simulect_display_viewers 0.0" in client.get(f"{parts.display_url}/metrics").text
        for url in parts.mediator.url, parts.display_url:
            assert [client.get(f"{url}/{path}").status_code for path in ("healthz", "readyz")] == [200, 200]
