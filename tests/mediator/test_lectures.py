import asyncio

import pytest

from mediator.admission import NoWorkerYet
from mediator.lecture import AWAY_SECONDS
from protocol.errors import SimulectError
from protocol.events import Segment
from protocol.messages import AHEAD_SECONDS, Ended, Open, Refusal
from tests.support.campus import until
from tests.support.scripted import Hearer, said, speech


async def test_the_last_words_are_final_and_the_end_follows_them(campus):
    campus.add(Hearer())
    speaker = await campus.lecture("en")
    speaker.say(speech(1, 0, 2) + speech(3, seconds=0.5))
    await speaker.finish()
    assert speaker.got(Ended)[0].acknowledged == 3.5
    assert [one.text for one in speaker.got(Segment) if one.final] == said("de", 1, 2, 3)
    for language in ("de", "en"):
        *segments, end = await speaker.events(language)
        assert [one["committed"] for one in segments] == said(language, 1, 2, 3)
        assert end["state"] == "ended"


async def test_silence_is_acknowledged_and_a_draft_is_not(campus):
    campus.add(Hearer())
    speaker = await campus.lecture()
    speaker.say(speech(0, 0) + speech(1, seconds=0.5))
    await until(lambda: speaker.got(Segment))
    await campus.settle()
    assert speaker.acknowledged == 2


async def test_lectures_that_start_together_are_spread_over_workers_and_kept_apart(campus):
    links = [campus.add(Hearer(slots=3)) for _ in range(2)]
    speakers = await asyncio.gather(*(campus.lecture("en") for _ in range(4)))
    for number, speaker in enumerate(speakers, 1):
        speaker.say(speech(number, 10 + number))
    for number, speaker in enumerate(speakers, 1):
        await speaker.shows("en", said("en", number, 10 + number))
    assert [len(link.engine.got(Open)) for link in links] == [2, 2]


async def test_with_no_slot_free_lectures_wait_their_turn_and_are_told_why(campus):
    campus.add(Hearer(slots=1))
    first, second, third = [await campus.lecture() for _ in range(3)]
    for speaker in (first, second, third):
        speaker.say(speech(1, 2))
    await first.heard(2)
    await until(lambda: second.waiting == third.waiting == "no-slot")
    assert await second.is_in_state("waiting")
    await first.finish()
    await second.shows("de", said("de", 1, 2))
    await until(lambda: not second.waiting)
    assert (third.waiting, third.acknowledged) == ("no-slot", 0)


@pytest.mark.parametrize(
    ("start", "refusal"),
    [
        ({"source": "Elvish"}, r"Speech in 'elvish' is not served\. Choose from: de\."),
        ({"source": "English"}, r"Speech in 'en' is not served\. Choose from: de\."),
        ({"key": "wrong"}, "key is wrong.*SIMULECT_LECTURER_KEY"),
    ],
)
async def test_a_refused_lecture_leaves_nothing_behind(campus, start, refusal):
    campus.add(Hearer())
    with pytest.raises(SimulectError, match=refusal):
        await campus.lecture(**start)
    assert await campus.log.running() == []


async def test_a_target_needs_a_route(campus):
    with pytest.raises(NoWorkerYet):
        await campus.lecture("fr")
    campus.add(Hearer())
    with pytest.raises(
        SimulectError, match=r"'de' cannot be translated into 'fr' with no MT model .*\. Choose from: de, en\."
    ):
        await campus.lecture("fr")


async def test_a_worker_that_offers_a_language_without_a_name_stops_no_lecture(campus):
    campus.add(Hearer("de>de", "de>not a language"))
    speaker = await campus.lecture()
    assert [one["name"] for one in (await speaker.status())["languages"]] == ["Deutsch", "Not a language"]


async def test_audio_too_far_ahead_is_refused(campus):
    campus.add(Hearer()).freeze()
    speaker = await campus.lecture()
    speaker.say(speech(0, seconds=AHEAD_SECONDS))
    with pytest.raises(SimulectError, match="ahead of its acknowledgement"):
        speaker.say(speech(0, 0))


async def test_a_second_connection_takes_the_lecture_over(campus):
    campus.add(Hearer())
    first, second = [await campus.lecture(token="t" * 22) for _ in range(2)]
    assert first.code == second.code
    assert "resumed elsewhere" in first.got(Refusal)[0].message


async def test_a_lecturer_who_is_away_loses_the_slot_and_after_30_minutes_the_lecture(campus):
    link = campus.add(Hearer())
    speaker = await campus.lecture()
    speaker.say(speech(1, seconds=0.5))
    await until(lambda: speaker.got(Segment))
    speaker.drop()
    campus.now += AWAY_SECONDS - 1
    await speaker.shows("de", ["de1"])
    await campus.settle()
    assert await speaker.is_in_state("away")
    assert link.worker.busy == 0
    campus.now += 1
    await until(lambda: speaker.is_in_state("ended"))
    await speaker.connect()
    assert await until(lambda: speaker.got(Ended)) == [Ended(acknowledged=0.5)]


async def test_an_abandoned_lecture_ends_even_if_no_worker_can_hear_its_rest(campus):
    link = campus.add(Hearer())
    speaker = await campus.lecture()
    link.crash()
    speaker.say(speech(1))
    speaker.drop()
    campus.now += AWAY_SECONDS
    await until(lambda: speaker.is_in_state("ended"))
    await speaker.connect()
    assert await until(lambda: speaker.got(Ended)) == [Ended(acknowledged=0)]


async def test_a_shutdown_keeps_the_last_words_and_the_lecture(campus):
    campus.add(Hearer())
    speaker = await campus.lecture()
    speaker.say(speech(1, seconds=0.5))
    await until(lambda: speaker.got(Segment))
    await campus.hub.drain()
    assert await speaker.texts("de") == ["de1"]
    assert len(await campus.log.running()) == 1
