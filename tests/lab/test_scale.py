import json

from lab.endurance import endure
from tests.support.processes import run
from tests.support.scripted import Hearer, speech


def test_viewers_all_get_every_event_though_they_are_more_than_the_usual_limit_of_open_files():
    def usual_limit():
        import resource

        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))

    found = json.loads(
        run("bench", "viewers", "--viewers", 1200, "--seconds", 1, "--json", preexec_fn=usual_limit).stdout
    )
    assert (found["viewers"], found["lost"], found["baseline_lost"]) == (1200, 0, 0)
    assert 0 < found["p50_ms"] <= found["p99_ms"]
    assert found["baseline_p99_ms"] > 0


def test_every_step_of_every_lecture_comes_back_through_the_mediator():
    found = json.loads(run("bench", "mediator", "--lectures", 10, "--seconds", 3, "--rate", 48_000, "--json").stdout)
    assert found["lost"] == 0
    assert 0 < found["p50_ms"] <= found["p99_ms"]


def test_each_period_of_a_long_lecture_hears_the_same_audio():
    rows = endure(Hearer(), speech(1, 0, 2, 0, 3), ["de", "en"], 20, 2)
    assert [(row["minute"], row["words"]) for row in rows] == [(10, 300), (20, 300)]
