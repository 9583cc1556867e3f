from mediator.routing import Provider, Stage, choose_hearer, plan, reachable
from tests.support.scripted import Hearer, Reader


def provider(engine, busy=0):
    made = Provider(engine.slots, busy=busy)
    made.offer(engine.services)
    return made


def test_a_new_worker_makes_new_languages_appear():
    providers = provider(Hearer()), provider(Reader("it>es"))
    assert reachable("de", providers) == {"de", "en"}
    assert reachable("de", (*providers, provider(Reader("en>it")))) == {"de", "en", "it", "es"}
    assert reachable("it", providers) == set()


def test_the_cheapest_chain_wins_and_makes_its_pivot_once():
    hearer, direct, pivot = provider(Hearer()), provider(Reader("de>fr", cost=5)), provider(Reader("en>fr", "en>it"))
    made = plan("de", ["fr", "it", "xx"], hearer, [direct, pivot], [])
    assert (made.heard, made.stages) == ({"de", "en"}, {Stage(pivot, "en"): {"fr", "it"}})


def test_a_running_stage_stays_where_it_is_and_a_new_one_goes_to_the_least_loaded():
    hearer, full, half, free = provider(Hearer()), *(provider(Reader("de>fr"), busy) for busy in (4, 2, 0))
    assert plan("de", ["fr"], hearer, [full, half, free], []).stages == {Stage(free, "de"): {"fr"}}
    assert plan("de", ["fr"], hearer, [full, free], [Stage(full, "de")]).stages == {Stage(full, "de"): {"fr"}}
    assert plan("de", ["fr"], hearer, [full], []).stages == {}


def test_a_chain_through_one_worker_twice_needs_two_slots():
    hearer = provider(Hearer("de>de"))
    stages = [plan("de", ["fr"], hearer, [provider(Reader("de>en", "en>fr", slots=n))], []).stages for n in (1, 2)]
    assert list(map(len, stages)) == [0, 2]


def test_the_hearer_is_the_least_loaded_of_the_cheapest():
    dear, busier, best = provider(Hearer(cost=2)), provider(Hearer(slots=2), 1), provider(Hearer(slots=8), 2)
    assert choose_hearer("de", ["en"], [dear, busier, best]) is best


def test_a_lecture_waits_for_the_worker_that_has_its_targets():
    full, unable = provider(Hearer(), 1), provider(Hearer("de>de"))
    assert choose_hearer("de", ["en"], [full, unable]) is None
    assert choose_hearer("de", [], [full, unable]) is unable
