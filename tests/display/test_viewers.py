import asyncio
import json
import socket

import httpx
import pytest
from websockets.asyncio.client import connect

from clients.viewer import watch
from display.audience import Audience
from display.channel import Taste
from protocol.dialling import websocket_url
from protocol.errors import SimulectError
from protocol.events import Status
from protocol.log import Filed, LectureLog
from protocol.messages import VIEWER_PATH, language_name
from tests.support.campus import until
from tests.support.scripted import segment

CODE = "ABCD-EFGH-JK01"


@pytest.fixture
async def log(service):
    """A connection of its own, as a mediator in another process has."""
    async with LectureLog.open(service.settings.log_path) as log:
        await set_state(log, "live")
        yield log


async def set_state(log, state):
    languages = [language_name(code) for code in ("de", "en")]
    await log.write(CODE, status=Status(title="Graphen", source="de", languages=languages, state=state))


async def write(log, *segments):
    await log.write(CODE, [Filed(one.lang, one) for one in segments])


async def rest(viewer):
    events = [json.loads(message)["event"] async for message in viewer.connection]
    return [one.get("committed", one.get("state")) for one in events]


async def test_each_message_holds_only_the_changed_segment_of_the_viewers_language(service, log):
    viewer = await service.viewer("abcd efgh jkoi", "German")
    assert (await viewer.next())["event"]["title"] == "Graphen"
    for one in (segment(0, "Größe"), segment(0, "Größe 图", final=True), segment(1, draft="الرسم")):
        await write(log, segment(one.segment, "other", lang="en"), one)
        assert (await viewer.next())["event"] == one.model_dump()


async def test_a_latecomer_gets_the_newest_of_each_segment_and_resumes_after_its_cursor(service, log):
    await write(log, segment(0, "a"), segment(0, "a b", final=True), segment(1, "c"))
    first = await service.viewer(CODE, "de")
    entries = [await first.next() for _ in range(3)]
    assert [entry["event"].get("committed") for entry in entries] == [None, "a b", "c"]
    await write(log, segment(1, "c d", final=True))
    await set_state(log, "ended")
    assert await rest(await service.viewer(CODE, "de", after=entries[-1]["cursor"])) == ["c d", "ended"]
    assert await rest(await service.viewer(CODE, "de", after=10**6)) == ["ended"]
    assert await rest(await service.viewer(CODE, None)) == ["ended"]


async def test_a_viewer_that_reads_nothing_paces_nobody(service, log):
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    narrow.connect(("127.0.0.1", httpx.URL(service.url).port))
    async with connect(websocket_url(service.url, VIEWER_PATH), sock=narrow, max_queue=1, close_timeout=0) as slow:
        await slow.send(json.dumps({"type": "watch", "code": CODE, "lang": "de"}))
        await slow.recv()
        reading = asyncio.create_task(rest(await service.viewer(CODE, "de")))
        await write(log, *(segment(number, "图" * 10_000, final=True) for number in range(400)))
        await set_state(log, "ended")
        events = await asyncio.wait_for(reading, 60)
        assert (events.count("图" * 10_000), events[-1]) == (400, "ended")


@pytest.mark.parametrize(
    ("code", "language", "refusal"),
    [
        ("AAAA-AAAA-AAAA", "de", "No lecture has this code."),
        ("", None, "No lecture has this code."),
        (CODE, "French", "not shown in 'fr'. Choose from: de, en."),
        (CODE, "Elvish", "not shown in 'elvish'. Choose from: de, en."),
        (CODE, " ", "malformed"),
    ],
)
async def test_an_unknown_code_or_language_is_refused_and_not_counted(service, log, code, language, refusal):
    assert refusal in (await (await service.viewer(code, language)).next())["message"]
    assert await log.viewers() == {}


async def test_a_viewers_language_is_counted_for_the_mediator(service, log):
    await service.viewer(CODE, None)
    await service.viewer(CODE, "en-GB")
    assert await until(log.viewers) == {CODE: {"en": 1}}


async def test_the_original_beside_a_translation_and_an_ended_lecture_are_not_counted(service, registry):
    running, ended = registry.lecture(), registry.lecture()
    ended.enter("ended")
    await (await service.viewer(ended.code, "en", stay=True)).next()
    await (await service.viewer(running.code, "de", beside=True)).next()
    await service.viewer(running.code, "en")
    assert (await until(running.viewers), ended.viewers()) == ({"en": 1}, {})


async def test_slides_and_what_follows_the_end_go_only_to_those_who_ask(service, registry):
    lecture = registry.lecture()
    lecture.show_slide(0, 0)
    lecture.write(segment(0, "a", final=True))
    lecture.enter("ended")
    assert await rest(await service.viewer(lecture.code, "de")) == ["a", "ended"]
    page = await service.viewer(lecture.code, "de", slides=True, stay=True, batches=True)
    assert [entry["event"]["type"] for entry in await page.next()] == ["slide", "segment", "status"]
    lecture.write(segment(0, "b", final=True))
    assert [entry["event"]["committed"] for entry in await page.next()] == ["b"]


async def test_a_removed_lecture_is_dropped_for_those_present_and_those_to_come(service, registry):
    lecture = registry.lecture()
    lecture.write(segment(0, "private", final=True))
    async with Audience(service.hub.log).join(lecture.code, "de") as channel:
        present = await service.viewer(lecture.code, "de", stay=True, batches=True)
        await present.next()
        lecture.remove()
        assert [entry["event"]["removed"] for entry in await present.next()] == [True]
        await until(lambda: channel.removed)
        assert ["removed" in one for one in channel.messages(0, Taste(True, False, ""))] == [True]
    assert await rest(await service.viewer(lecture.code, "de")) == ["ended"]
    with pytest.raises(SimulectError, match="no longer kept"):
        await watch(f"{service.url}/join/{lecture.code}", "de", print)


async def test_the_join_link_is_a_page_that_tells_no_other_host_its_code(service):
    async with httpx.AsyncClient(trust_env=False) as web:
        response = await web.get(f"{service.url}/join/{CODE}")
    assert (response.status_code, response.headers["referrer-policy"]) == (200, "no-referrer")


async def test_a_page_gets_a_sign_of_life_in_silence(service, registry, monkeypatch):
    monkeypatch.setattr("protocol.sockets._VIEWER_PING_SECONDS", 2)
    page = await service.viewer(registry.lecture().code, "de", batches=True)
    assert [len(await page.next()) for _ in range(2)] == [1, 0]
