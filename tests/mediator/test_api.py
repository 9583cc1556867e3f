"""What lecturers do over HTTP."""

import asyncio
import time
import wave

import pytest

from mediator.retention import Retention
from protocol.errors import SimulectError
from protocol.messages import Adapt, Refusal, Started
from protocol.records import Rating
from tests.support.campus import until
from tests.support.scripted import DocumentReader, Hearer, Polisher, Reader, picture, speech


@pytest.fixture
async def api(campus):
    async with campus.api() as client:
        yield client


async def spoken(campus, *targets, ended=False, **start):
    speaker = await campus.lecture(*targets, **start)
    speaker.say(speech(1111, 2222, 3333))
    await (speaker.finish() if ended else speaker.heard(3))
    return speaker, f"/lectures/{speaker.code}"


def on_disk(folder, campus):
    paths = [*folder.rglob("*"), *(campus.redis.folder.rglob("*") if campus.redis else ())]
    return b"".join(path.read_bytes() for path in paths if path.is_file())


@pytest.mark.parametrize("ended", [False, True])
async def test_a_correction_is_translated_again_where_mt_can_and_the_end_stays_last(campus, api, ended):
    campus.add(Hearer("de>de", "de>it"))
    campus.add(Reader("de>en"))
    campus.add(Reader("en>fr"))
    speaker, path = await spoken(campus, "fr", "it", ended=ended)
    await speaker.shows("fr", ["fr(en(de1111))", "fr(en(de2222))", "fr(en(de3333))"])
    answer = await api.put(f"{path}/segments/1", json={"lang": "German", "text": " <b>zwei</b>\n"})
    assert answer.json() == {"redone": ["en", "fr"], "unchanged": ["it"]}
    assert [(await speaker.texts(one))[1] for one in ("de", "fr", "it")] == [
        "<b>zwei</b>",
        "fr(en(<b>zwei</b>))",
        "it2222",
    ]
    assert ((await speaker.events("fr"))[-1]["type"] == "status") == ended

    await api.put(f"{path}/segments/1", json={"lang": "fr", "text": "deux"})
    answer = await api.put(f"{path}/segments/1", json={"lang": "de", "text": "Zwei"})
    assert answer.json() == {"redone": ["en"], "unchanged": ["fr", "it"]}
    assert (await speaker.texts("fr"))[1] == "deux"


async def test_a_corrected_pivot_carries_on_into_the_languages_behind_it(campus, api):
    campus.add(Hearer())
    campus.add(Reader("en>fr", "en>de"))
    speaker, path = await spoken(campus, "fr", ended=True)
    await api.put(f"{path}/segments/0", json={"lang": "en", "text": "one"})
    assert [(await speaker.texts(one))[0] for one in ("de", "en", "fr")] == ["de1111", "one", "fr(one)"]


@pytest.mark.parametrize(
    ("number", "body", "status"),
    [
        (3, {"lang": "de", "text": "a"}, 404),
        (0, {"lang": "zh", "text": "a"}, 404),
        (0, {"lang": "de", "text": " "}, 422),
    ],
)
async def test_a_correction_of_nothing_or_to_nothing_is_refused(campus, api, number, body, status):
    campus.add(Hearer())
    speaker, path = await spoken(campus)
    answer = await api.put(f"{path}/segments/{number}", json=body)
    assert (answer.status_code, type(answer.json()["detail"])) == (status, str)
    assert await speaker.texts("de") == ["de1111", "de2222", "de3333"]


async def test_an_erased_sentence_leaves_every_language_the_audio_and_the_disk(campus, api, tmp_path):
    campus.add(Hearer())
    reader = campus.add(Reader("en>fr"))
    reader.freeze()  # Its translation of the sentence arrives after the erasure.
    speaker, path = await spoken(campus, "en", "fr", keep_audio=True)
    assert b"de2222" in on_disk(tmp_path, campus)
    assert (await api.delete(f"{path}/segments/1")).status_code == 204
    assert b"de2222" not in on_disk(tmp_path, campus)
    reader.thaw()
    await speaker.finish()
    assert await speaker.texts("fr") == ["fr(en1111)", "", "fr(en3333)"]
    assert b"en2222" not in on_disk(tmp_path, campus)
    with wave.open(str(campus.hub.files(speaker.code).audio)) as file:
        assert file.readframes(10**6) == speech(1111, seconds=0.7) + speech(0, seconds=1.6) + speech(3333, seconds=0.7)


async def test_audio_is_kept_only_if_asked_and_whole_across_a_restart(campus, tmp_path):
    campus.add(Hearer(slots=2))
    await spoken(campus, ended=True)
    assert not (tmp_path / "media").exists()
    speaker, _ = await spoken(campus, keep_audio=True)
    speaker.say(speech(4, seconds=0.5))
    await campus.restart()
    campus.add(Hearer())
    await speaker.connect()
    await speaker.finish()
    with wave.open(str(campus.hub.files(speaker.code).audio)) as file:
        assert file.readframes(10**6) == speech(1111, 2222, 3333) + speech(4, seconds=0.5)


async def test_one_lecturer_reaches_nothing_of_anothers(campus):
    campus.add(Hearer())
    ada, bob = [await campus.hub.catalogue.add_key(name) for name in ("ada", "bob")]
    speaker, path = await spoken(campus, key=ada, course="Graphen", token="a" * 22)
    async with campus.api(ada) as own, campus.api(bob) as other, campus.api("wrong") as nobody:
        (course,) = (await own.get("/courses")).json()
        paths = own._transport.app.openapi()["paths"]
        for template, methods in paths.items():
            url = template.format(code=speaker.code, number=0, course_id=course["id"])
            for method in methods:
                request = {"params": {"name": "a.pdf"}, "json": {"lang": "de", "text": "a", "name": "b"}}
                assert (await nobody.request(method, url, **request)).status_code == 401
                if url != template:
                    assert (await other.request(method, url, **request)).status_code == 404, (method, url)
        assert len(paths) > 10
        assert [(await one.get("/lectures")).json()["total"] for one in (own, other)] == [1, 0]
        assert (await other.get("/courses")).json() == []
        assert (await own.get(path)).json()["course"] == "Graphen"
    with pytest.raises(SimulectError, match="another lecturer's key"):
        await campus.lecture(key=bob, token="a" * 22)
    await campus.hub.catalogue.revoke_key("ada")
    assert (await until(lambda: speaker.got(Refusal)))[0].cause == "wrong-key"


@pytest.mark.parametrize("ended", [False, True])
async def test_a_deleted_lecture_leaves_nothing_but_a_sign_for_its_viewers(campus, api, tmp_path, ended):
    link = campus.add(Hearer())
    speaker, path = await spoken(campus, "en", keep_audio=True, title="Geheimnis", speaker="Lovelace", ended=ended)
    await campus.hub.catalogue.rate(speaker.code, "token", Rating(lang="en", quality=4))
    assert (await api.get(path)).json()["ratings"] == {"count": 1, "quality": 4, "understood": None}
    assert (await api.delete(path)).status_code == 204
    assert [one["removed"] for one in await speaker.events("en")] == [True]
    assert ((await api.get(path)).status_code, link.worker.busy, campus.hub.lectures) == (404, 0, {})
    assert not any(
        word in on_disk(tmp_path, campus) for word in (b"de1111", b"Geheimnis", b"Lovelace", b"RIFF", b"quality")
    )


async def test_a_course_keeps_its_link_until_it_is_replaced(campus, api):
    campus.add(Hearer(slots=3))
    first, second = await campus.lecture(course="Graphen"), await campus.lecture(course=" graphen")
    (course,) = (await api.get("/courses")).json()
    assert first.got(Started)[0].join_url == second.got(Started)[0].join_url == course["join_url"]
    assert (await api.post("/courses", json={"name": "GRAPHEN"})).status_code == 422
    replaced = (await api.post(f"/courses/{course['id']}/link")).json()
    assert await campus.hub.catalogue.linked_course(course["code"]) is None
    assert (await campus.hub.catalogue.linked_course(replaced["code"])).name == "Graphen"


@pytest.mark.parametrize(("keep_days", "kept_seconds"), [(0, 600), (2, 2 * 86_400)])
@pytest.mark.parametrize("closed", [False, True])
async def test_a_courses_lectures_go_when_their_time_is_up(campus, api, monkeypatch, keep_days, kept_seconds, closed):
    campus.add(Hearer(slots=2))
    course = (await api.post("/courses", json={"name": "Graphen", "keep_days": keep_days})).json()
    speaker, path = await spoken(campus, course="Graphen", title="Eins", ended=True)
    other, _ = await spoken(campus, ended=True)
    if closed:
        await api.delete(f"/courses/{course['id']}")
    expires = (await api.get(path)).json()["expires"]
    assert expires == pytest.approx(time.time() + kept_seconds, abs=100)
    monkeypatch.setattr(time, "time", lambda: expires - 1)
    assert await campus.hub.retention.expired() == []
    monkeypatch.setattr(time, "time", lambda: expires)
    await speaker.shows("de", [])
    assert (await api.get(path)).json().items() >= {"title": "Eins", "removed": True}.items()
    assert len(await other.texts("de")) == 3


async def test_slides_come_from_a_window_or_a_deck_and_can_be_erased(campus, api):
    campus.add(Hearer())
    campus.add(DocumentReader())
    speaker, path = await spoken(campus)
    assert (await api.put(f"{path}/deck?name=a.pdf", content=b"one two")).json() == {"pages": 2}
    refused = await api.put(f"{path}/deck?name=b.pdf", content=b"corrupt")
    assert (refused.status_code, refused.json()["detail"]) == (422, "The file is corrupt.")
    for page in (0, 1, 1, 0):
        await api.post(f"{path}/deck/{page}/show")
    await api.post(f"{path}/slides", content=picture("Dijkstra"))
    assert (await api.post(f"{path}/slides", content=b"<svg/>")).status_code == 422
    assert (await api.post(f"{path}/slides", content=picture("a" * 3_000_000))).status_code == 413
    assert [(await api.get(f"{path}/slides/{n}")).content[3:] for n in range(4)] == [
        b"one",
        b"two",
        b"one",
        b"Dijkstra",
    ]
    await api.delete(f"{path}/slides/0")
    slides = await campus.log.slides(speaker.code)
    assert [(bool(one.picture), one.segment, one.start) for one in slides] == [(False, 3, 3), (True, 3, 3)] * 2
    assert len(list(campus.hub.files(speaker.code).slides.iterdir())) == 2
    await until(lambda: campus.links[0].engine.streams[0].terms == ["Dijkstra"])


async def test_terms_reach_every_stream_and_carry_over_within_a_lecturers_course_only(campus, api):
    def terms(engine):
        return sorted(engine.streams[max(engine.streams)].terms)

    hearer, reader = campus.add(Hearer(slots=9)).engine, campus.add(Reader("en>fr", slots=9)).engine
    campus.add(DocumentReader())
    speaker, path = await spoken(campus, "fr", course="Graphen", title="Euler")
    assert (await api.post(f"{path}/material?name=a.pdf", content=b"Kruskal Prim")).json() == {"found": 2}
    await api.post(f"{path}/glossary?name=a.csv", content=b"Knoten")
    await api.patch(f"{path}/terms", json={"add": [{"text": "Kante"}], "remove": ["prim"]})
    await api.put(f"{path}/segments/0", json={"lang": "de", "text": "de1111 Tarjan"})
    expected = ["Euler", "Kante", "Knoten", "Kruskal", "Tarjan"]
    await until(lambda: terms(hearer) == terms(reader) == expected)
    await speaker.finish()

    await campus.restart()
    hearer = campus.add(Hearer(slots=9)).engine
    bob = await campus.hub.catalogue.add_key("bob")
    for start, known in [({"course": "Graphen"}, expected), ({}, []), ({"course": "Graphen", "key": bob}, [])]:
        await spoken(campus, **start)
        assert terms(hearer) == known
    async with campus.api() as api:
        assert (await api.post(f"{path}/material?name=a.pdf", content=b"a")).status_code == 503


async def test_the_operators_cap_holds_for_every_lecture(campus, monkeypatch, tmp_path):
    campus.add(Hearer(slots=2))
    ended, _ = await spoken(campus, ended=True)
    await spoken(campus)
    retention, now = Retention(campus.log, tmp_path, most_days=30), time.time()
    for days, expired in [(0, []), (29, []), (31, [ended.code]), (31, [ended.code])]:
        monkeypatch.setattr(time, "time", lambda days=days: now + days * 86_400)
        assert [one.code for one in await retention.expired()] == expired


async def test_terms_go_with_the_slide_or_correction_they_came_from_and_removed_ones_stay_away(campus, api, tmp_path):
    async def knows(*texts):
        return sorted(term["text"] for term in (await api.get(f"{path}/terms")).json()) == sorted(texts)

    hearer = campus.add(Hearer()).engine
    campus.add(DocumentReader())
    speaker, path = await spoken(campus, course="Graphen")
    await api.post(f"{path}/material?name=a.pdf", content=b"Euler Footer")
    await api.patch(f"{path}/terms", json={"remove": ["Footer"]})
    await api.post(f"{path}/slides", content=picture("Euler Footer Mailbox"))
    await api.put(f"{path}/segments/1", json={"lang": "de", "text": "Private"})
    await api.put(f"{path}/segments/2", json={"lang": "de", "text": "Tarjan"})
    await until(lambda: knows("Euler", "Mailbox", "Private", "Tarjan"))
    await api.delete(f"{path}/slides/0")
    await api.delete(f"{path}/segments/1")
    assert await knows("Euler", "Tarjan")
    assert not [word for word in (b"Mailbox", b"Private") if word in on_disk(tmp_path, campus)]

    await campus.settle()
    adapted = len(hearer.got(Adapt))
    await campus.hub.vocabulary.notice(await campus.log.record(speaker.code), "again", "Euler")
    await campus.settle()
    assert len(hearer.got(Adapt)) == adapted
    await api.delete(path)
    _, path = await spoken(campus, course="Graphen")
    assert await knows("Euler")


async def test_a_correction_is_translated_when_mt_returns(campus, api, monkeypatch):
    monkeypatch.setattr("mediator.corrections._RETRY_SECONDS", 0.05)
    campus.add(Hearer("de>de"))
    reader = campus.add(Reader("de>fr"))
    speaker, path = await spoken(campus, "fr", ended=True)
    reader.crash()
    assert (await api.put(f"{path}/segments/0", json={"lang": "de", "text": "eins"})).json()["unchanged"] == ["fr"]
    campus.add(Reader("de>fr"))
    await speaker.shows("fr", ["fr(eins)", "fr(de2222)", "fr(de3333)"])


async def test_lectures_that_wait_for_the_text_worker_can_be_deleted_at_once(campus, api):
    campus.add(Polisher()).freeze()
    speakers = [await campus.lecture(audio=None) for _ in range(2)]
    for speaker in speakers:
        speaker.type(0, "wort " * 100)
    await campus.settle()
    async with asyncio.timeout(60):
        answers = await asyncio.gather(*(api.delete(f"/lectures/{one.code}") for one in speakers))
    assert [answer.status_code for answer in answers] == [204, 204]
