import json
import wave

import pytest

from lab.samples import load_sample
from protocol.errors import SimulectError
from protocol.pcm import WORKER_FORMAT
from simulect.demo import SAMPLE
from tests.support.commands import refusal
from tests.support.listening import clip
from tests.support.processes import TINY_MODEL, run

LINES = SAMPLE.with_suffix(".txt").read_text().splitlines()[:2]


@pytest.fixture
def recording(tmp_path):
    with wave.open(str(tmp_path / "en-bridges.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(clip(SAMPLE, 0, 8.4))
    (tmp_path / "en-bridges.en.txt").write_text("\n".join(LINES))
    (tmp_path / "en-bridges.times.tsv").write_text("0\t4\n4\t8.4\n")
    return tmp_path / "en-bridges.wav"


def bench(*arguments):
    done = run("bench", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_latency_goes_through_the_service_with_one_lecture_and_with_two(recording, tmp_path):
    (tmp_path / "en-bridges.de.txt").write_text(
        "Guten Morgen und willkommen zur ersten Vorlesung über Graphentheorie.\n"
        "Heute beginnen wir mit einem Rätsel, das fast dreihundert Jahre alt ist.\n"
    )
    found = bench("latency", recording, "--lectures", 2, "--plot", tmp_path / "plot.svg")
    rows = {(row["system"], row["lang"]): row for row in found["results"]}
    for system in ("Simulect balanced", "Simulect balanced, 2 lectures"):
        assert rows[system, "en"]["wer"] < 15
        assert rows[system, "de"]["chrf"] > 55
        assert rows[system, "de"]["lag"] > 0
    assert "2 lectures" in (tmp_path / "plot.svg").read_text()


def test_a_simulated_run_says_so(recording):
    (row,) = bench("latency", recording, "--to", "en", "--simulate", "--speech", TINY_MODEL)["results"]
    assert row["system"] == "Simulect balanced, simulated"
    assert row["wer"] < 40


def test_a_simulated_run_takes_the_recogniser_that_is_named(recording, tmp_path):
    (tmp_path / "en-bridges.de.txt").write_text("Guten Morgen.\nHeute beginnen wir.\n")
    (row,) = bench("latency", recording, "--simulate", "--asr", TINY_MODEL)["results"]
    assert (row["lang"], row["wer"] < 40) == ("en", True)
    assert "no folder" in refusal(run("bench", "latency", recording, "--simulate", "--asr", tmp_path / "absent"))
    assert "one model" in refusal(run("bench", "latency", recording, "--simulate", "--mt", "google-t5/t5-small"))


def test_a_file_is_timed_and_held_against_float32(recording):
    ours, unquantised = bench("file", recording, "--to", "en", "--float32", "--speech", TINY_MODEL)["results"]
    assert 0 < ours["seconds_once_loaded"] < ours["seconds"]
    assert min(ours["chrf"], unquantised["chrf"]) > 70


def test_a_range_of_lines_takes_their_audio_and_moves_their_times(recording):
    sample = load_sample(f"{recording}:2-2")
    assert (sample.name, sample.source, sample.target) == ("en-bridges:2-2", "en", "de")
    assert sample.pcm == clip(recording, 4)
    assert WORKER_FORMAT.seconds(len(sample.pcm)) == pytest.approx(4.4)
    assert sample.references["en"].lines == LINES[1:]
    assert sample.references["en"].times == [(0, pytest.approx(4.4))]


def test_references_as_windows_saves_them_read_like_clean_ones(recording):
    clean = load_sample(str(recording))
    for file in recording.parent.glob("*.t*"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b" \r\n") + b"\r\n\r\n")
    assert load_sample(str(recording)) == clean


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("times.tsv", b"0\t4\n", "2 lines for 1 times"),
        ("times.tsv", b"1,500\t4\n4\t8\n", "has the line '1,500 4'"),
        ("times.tsv", b"4\t4\n4\t8\n", "has the line '4 4'"),
        ("times.tsv", b"0\tinf\n4\t8\n", "has the line '0 inf'"),
        ("en.txt", "größer\nzwei".encode("cp1252"), "is not text in UTF-8"),
    ],
)
def test_a_bad_reference_is_refused_with_the_cause(recording, file, content, cause):
    recording.with_suffix(f".{file}").write_bytes(content)
    with pytest.raises(SimulectError, match=cause):
        load_sample(str(recording))


def test_a_missing_peer_is_reported_before_anything_runs(recording, tmp_path):
    done = run("bench", "latency", recording, "--peer", tmp_path)
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"docs/performance.md" in done.stderr
