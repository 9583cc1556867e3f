import asyncio

import pytest

from clients.viewer import watch
from display.search import MOST_HITS
from protocol.codes import new_code
from protocol.errors import SimulectError
from tests.pages.scripted import segment
from tests.support.campus import until


def kept(registry, course, *segments, **fields):
    lecture = registry.lecture(course=course.id, **fields)
    lecture.write(*segments)
    lecture.enter("ended")
    return lecture


async def test_a_course_lists_its_own_kept_lectures_and_no_more_of_them_than_students_need(web, registry):
    course, live_only = registry.course(), registry.course(keep_days=0)
    first, second = (kept(registry, course, started=time, owner="ada") for time in (1, 2))
    kept(registry, course).remove()
    kept(registry, live_only, segment(0, "Hello."))
    running = registry.lecture(course=course.id)
    listed = (await web.get(f"{course.code}/lectures")).json()
    assert [one["code"] for one in listed] == [second.code, first.code]
    assert set(listed[0]) == {"code", "title", "speaker", "started", "seconds"}
    assert (await web.get(f"{course.code}/course")).json()["running"]["code"] == running.code
    assert (await web.get(f"{live_only.code}/lectures")).json() == []
    assert (await web.get(f"{live_only.code}/search?q=hello&lang=en")).json()["hits"] == []


async def test_a_lectures_code_tells_nothing_of_its_course(service, web, registry):
    lecture = kept(registry, course := registry.course(), segment(0, "Hello."))
    paths = ["", "/course", "/lectures", "/search?q=hello", "/export.html", "/export.jsonl"]
    told = [(await web.get(lecture.code + path)).text for path in paths]
    told += [message async for message in (await service.viewer(lecture.code, "en")).connection]
    assert not any(secret in text for secret in (course.code, course.id, course.name) for text in told)


async def test_search_spans_lectures_and_both_languages_whatever_the_case_and_accents(web, registry):
    course = registry.course()
    first = kept(registry, course, segment(0, "Die GRÖSSE 100%", lang="de"), segment(0, "The size"), started=1)
    second = kept(registry, course, segment(3, "Größe", lang="de"), segment(3, "Größe, or size"), started=2)
    kept(registry, registry.course(), segment(0, "size"))

    async def found(phrase, lang="en"):
        answer = (await web.get(f"{course.code}/search", params={"q": phrase, "lang": lang})).json()
        return [(hit["lecture"], hit["segment"], hit["lang"]) for hit in answer["hits"]]

    assert await found(" große ") == [(second.code, 3, "en"), (first.code, 0, "de")]
    assert await found("%") == [(first.code, 0, "de")]
    assert await found("segment") == await found(".*") == await found(" ") == []
    first.write(segment(0, "", corrected=True))
    assert await found("or size", "ko") == await found("size") == [(second.code, 3, "en")]


async def test_a_search_has_bounds(web, registry):
    kept(registry, course := registry.course(), *(segment(n, "a", lang="de") for n in range(MOST_HITS + 5)))
    answer = (await web.get(f"{course.code}/search?q=a")).json()
    assert (len(answer["hits"]), answer["more"]) == (MOST_HITS, True)
    assert (await web.get(f"{course.code}/search?q={'a' * 201}")).status_code == 422


async def test_watch_waits_for_a_courses_next_lecture_and_stays_with_it_across_a_restart(service, registry):
    course, shown = registry.course(), []
    kept(registry, course, segment(0, "Last week."))
    watching = asyncio.create_task(watch(f"{service.url}/join/{course.code}", "en", lambda one: shown.append(one.text)))
    await asyncio.sleep(0.2)
    (lecture := registry.lecture(course=course.id)).write(segment(0, "Today."))
    await until(lambda: shown)
    await service.stop()
    lecture.write(segment(1, "Meanwhile."))
    lecture.enter("ended")
    registry.lecture(course=course.id).write(segment(0, "The next."))
    await service.start()
    await asyncio.wait_for(watching, 60)
    assert shown == ["Today.", "Meanwhile."]


async def test_a_replaced_link_leads_nowhere_even_for_one_who_is_waiting(service, web, registry):
    course = registry.course()
    watching = asyncio.create_task(watch(f"{service.url}/join/{course.code}", "en", print))
    await asyncio.sleep(0.2)
    registry.course(id=course.id, code=new_code())
    registry.lecture(course=course.id)
    with pytest.raises(SimulectError, match="No lecture has this code"):
        await asyncio.wait_for(watching, 60)
    assert (await web.get(f"{course.code}/course")).status_code == 404
    assert (await web.get(f"{course.code}/lectures")).status_code == 404
