from protocol.messages import Ended, Open, Results, Retarget, Translate
from tests.support.campus import until
from tests.support.scripted import Hearer, Reader, said, segment, speech


async def test_a_chain_passes_through_a_pivot_with_the_transcripts_numbers_and_times(campus):
    for engine in (Hearer("de>de"), Reader("de>en"), Reader("en>fr")):
        campus.add(engine)
    speaker = await campus.lecture("fr")
    speaker.say(speech(1, 0, 2))
    await speaker.finish()
    *segments, end = await speaker.events("fr")
    assert [(one["segment"], one["start"], one["committed"]) for one in segments] == [
        (0, 0, "fr(en(de1))"),
        (1, 2, "fr(en(de2))"),
    ]
    assert end["state"] == "ended"


async def test_a_language_runs_once_and_only_while_watched_and_its_holes_are_in_the_spoken_one(campus):
    engine = campus.add(Hearer()).engine
    speaker = await campus.lecture()
    speaker.say(speech(1))
    await speaker.heard(1)
    assert await speaker.texts("en") == []
    await campus.watch(speaker, "en")
    await until(lambda: engine.got(Retarget))
    speaker.say(speech(2))
    await speaker.shows("en", ["de1", "en2"])
    await campus.watch(speaker, "en", valid_seconds=-1)
    await until(lambda: len(engine.got(Retarget)) == 2)
    speaker.say(speech(3))
    await speaker.finish()
    assert [one.targets for one in engine.got(Open | Retarget)] == [["de"], ["de", "en"], ["de"]]
    assert await speaker.texts("en") == ["de1", "en2", "de3"]


async def test_earlier_segments_are_filled_in_from_text_newest_first_and_not_urgently(campus):
    campus.add(Hearer())
    reader = campus.add(Reader("de>en", cost=2)).engine
    speaker = await campus.lecture()
    speaker.say(speech(*range(1, 21)))
    await speaker.heard(20)
    await campus.watch(speaker, "en")
    await until(lambda: reader.got(Translate))
    speaker.say(speech(21))
    await speaker.shows("en", [*(f"en(de{word})" for word in range(1, 21)), "en21"])
    asked = reader.got(Translate)
    assert (asked[0].segment.segment, len(asked), any(one.urgent for one in asked)) == (19, 20, False)
    await until(lambda: not reader.streams)


async def test_a_pivot_runs_unwatched_so_that_a_late_language_has_its_beginning(campus):
    campus.add(Hearer())
    reader = campus.add(Reader("en>fr")).engine
    speaker = await campus.lecture()
    speaker.say(speech(1, 2))
    await speaker.heard(2)
    assert not reader.orders
    await campus.watch(speaker, "fr")
    await speaker.shows("fr", ["fr(en1)", "fr(en2)"])


async def test_viewers_are_offered_exactly_the_languages_that_have_a_route_now(campus):
    async def offers(*codes):
        return [one["code"] for one in (await speaker.status())["languages"]] == [*codes]

    campus.add(Hearer())
    reader = campus.add(Reader("en>fr"))
    speaker = await campus.lecture("fr")
    await until(lambda: reader.engine.streams)
    assert await offers("de", "en", "fr")
    reader.crash()
    await until(lambda: offers("de", "en"))
    speaker.say(speech(1))
    speaker.end()
    await speaker.heard(1)
    campus.add(Reader("en>fr", "en>it"))
    await speaker.finish()
    assert await speaker.texts("fr") == ["fr(en1)"]


async def test_what_a_pivot_lacks_stays_in_the_spoken_language(campus):
    campus.add(Hearer())
    speaker = await campus.lecture()
    speaker.say(speech(*range(1, 21)))
    await speaker.heard(20)
    campus.add(Reader("en>fr"))
    await campus.watch(speaker, "fr")
    await speaker.shows("fr", said("de", *range(1, 21)))
    speaker.say(speech(21))
    await speaker.finish()
    assert (await speaker.texts("fr"))[20:] == ["fr(en21)"]


async def test_a_language_is_filled_in_while_the_lecturer_is_away(campus):
    hearer = campus.add(Hearer()).engine
    campus.add(Reader("de>fr"))
    speaker = await campus.lecture()
    speaker.say(speech(1))
    await speaker.heard(1)
    speaker.drop()
    campus.now += 600
    await until(lambda: not hearer.streams)
    await campus.watch(speaker, "fr")
    await speaker.shows("fr", ["fr(de1)"])


async def test_a_pivot_that_was_heard_before_a_restart_is_translated_after_it(campus):
    campus.add(Hearer())
    campus.add(Reader("en>fr")).freeze()
    speaker = await campus.lecture("fr")
    speaker.say(speech(1))
    await speaker.heard(1)
    await campus.restart()
    campus.add(Hearer())
    campus.add(Reader("en>fr"))
    await speaker.shows("fr", ["fr(en1)"])


async def test_a_stuck_text_worker_holds_up_no_acknowledgement_and_another_catches_up(campus):
    campus.add(Hearer())
    stuck = campus.add(Reader("de>fr"))
    stuck.freeze()
    speaker = await campus.lecture("fr")
    speaker.say(speech(1, 2))
    await speaker.heard(2)
    stuck.crash()
    campus.add(Reader("de>fr"))
    await speaker.shows("fr", ["fr(de1)", "fr(de2)"])


async def test_the_end_waits_for_a_failing_text_worker_only_so_long(campus):
    campus.add(Hearer())
    link = campus.add(Reader("de>fr"))
    link.tamper = lambda reply: Results(stream=reply.stream, segments=[segment(9, "?", lang="fr", final=True)])
    speaker = await campus.lecture("fr")
    speaker.say(speech(1, 2))
    speaker.end()
    await speaker.heard(2)
    await campus.settle()
    assert not speaker.got(Ended)
    while not speaker.got(Ended):
        campus.now += 10
        await campus.settle()
    assert await speaker.texts("fr") == await speaker.texts("de") == ["de1", "de2"]


async def test_the_end_waits_for_a_slow_text_worker_as_long_as_it_progresses(campus):
    campus.add(Hearer())
    link = campus.add(Reader("de>fr"))
    link.tamper = lambda reply: Results(stream=reply.stream)
    speaker = await campus.lecture("fr")
    speaker.say(speech(1, 2, 3))
    speaker.end()
    await speaker.heard(3)
    for number in range(3):
        await campus.settle()
        campus.now += 20
        await campus.settle()
        (stream,) = link.engine.streams
        late = [segment(number, "tard", lang="fr", final=True), segment(number, "draft", lang="fr")]
        link.worker.receive(Results(stream=stream, segments=late))
    await speaker.finish()
    assert await speaker.texts("fr") == ["tard"] * 3


async def test_a_language_that_was_being_filled_in_waits_for_its_worker(campus):
    campus.add(Hearer())
    reader = campus.add(Reader("de>en", cost=2))
    reader.freeze()
    speaker = await campus.lecture()
    speaker.say(speech(1))
    await speaker.heard(1)
    await campus.watch(speaker, "en")
    await until(lambda: reader.worker.busy)
    reader.crash()
    await campus.settle()
    campus.add(Reader("de>en", cost=2))
    await speaker.shows("en", ["en(de1)"])
