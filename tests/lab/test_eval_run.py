import json
import os
import shutil
import subprocess
import sys
import wave

import pytest

from lab.evaluation.page import write_page
from lab.evaluation.results import Direction
from lab.evaluation.running import Run
from lab.evaluation.scores import Passage
from lab.evaluation.testsets import Choice, load_test_set
from lab.report import write_lines
from protocol.errors import SimulectError
from protocol.settings import Settings
from simulect.demo import SAMPLE
from tests.support.commands import refusal
from tests.support.listening import clip
from tests.support.processes import TINY_MODEL, run

LINES = SAMPLE.with_suffix(".txt").read_text().splitlines()[:2]


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "lectures").mkdir()
    with wave.open(str(folder / "en-bridges.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(clip(SAMPLE, 0, 8.4))
    (folder / "en-bridges.en.txt").write_text(f"{LINES[0]}\n{LINES[1]} <script>")
    (folder / "en-bridges.times.tsv").write_text("0\t4\n4\t8.4\n")
    return folder


def evaluate(*arguments):
    done = run("eval", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_live_run_gives_a_report_and_a_log_that_omnisteval_reads(folder, tmp_path):
    out = tmp_path / "out"
    (total,) = evaluate("run", folder, "--live", "--out", out, "--speech", TINY_MODEL)["results"]
    assert (total["system"], total["lang"], total["lines"]) == ("balanced", "en", 2)
    assert total["wer"] < 40
    page = (out / "report.html").read_text()
    assert "data:image/svg+xml" in page
    assert f"{LINES[1]} &lt;script&gt;" in page

    files = {"speech_segmentation": "segments.yaml", "ref_sentences_file": "reference.txt"}
    options = [f"--{name}={file}" for name, file in (files | {"hypothesis_file": "instances.log"}).items()]
    command = [sys.executable, "-m", "omnisteval.cli", "longform", *options, "--word_level", "--output_folder=theirs"]
    subprocess.run(command, cwd=out / "balanced/en-en", check=True, capture_output=True)
    theirs = dict(line.split("\t") for line in (out / "balanced/en-en/theirs/scores.tsv").read_text().splitlines())
    assert float(theirs["LongLAAL (CA)"]) / 1000 == pytest.approx(total["lag"], rel=0.25, abs=0.5)

    again = evaluate("score", out / "balanced/events/en-bridges.jsonl", "--reference", folder / "en-bridges.en.txt")
    assert all(again[key] == pytest.approx(total[key], abs=0.001) for key in ("bleu", "wer", "lag", "erasure"))
    assert "other models" in refusal(run("eval", "run", folder, "--live", "--out", out))


def test_a_corpus_runs_as_files_and_a_stopped_run_goes_on(folder, tmp_path):
    (clips := tmp_path / "covost/clips").mkdir(parents=True)
    for name in "ab":
        shutil.copy(folder / "en-bridges.wav", clips / f"{name}.wav")
    rows = "".join(f"{name}.wav\t{' '.join(LINES)}\tGuten Morgen\tx\n" for name in "ab")
    (clips.parent / "covost_v2.en_de.test.tsv").write_text(f"path\tsentence\ttranslation\tclient_id\n{rows}")
    arguments = "run", clips.parent, "--to", "en", "--out", tmp_path / "out", "--asr", TINY_MODEL
    (total,) = evaluate(*arguments, "--limit", 1)["results"]
    assert (total["system"], total["lines"], "lag" in total) == ("files", 1, False)
    assert total["wer"] < 40

    events = tmp_path / "out/files/events"
    (events / "b.jsonl").write_text((events / "a.jsonl").read_text().splitlines()[0])  # Done, with no words.
    assert [row["wer"] for row in evaluate(*arguments)["recordings"]] == [total["wer"], 100]


def test_the_report_sets_paces_side_by_side_with_the_worst_sentence_first(folder, tmp_path):
    (item,) = load_test_set([folder], Choice())
    written = {"fast": [LINES[0], "Nonsense."], "careful": LINES}
    directions = [
        Direction(pace, "en", "en", [(item, Passage(lines, [LINES], lags=[1.0]))]) for pace, lines in written.items()
    ]
    write_page(directions, "Bridges", ["a model"], tmp_path / "report.html")
    tables, worst = (tmp_path / "report.html").read_text().split("The worst sentences")
    assert [tables.count(text) for text in (">Pace<", "<td>fast</td>", "<td>careful</td>")] == [2, 2, 2]
    assert worst.index("line 2, fast") < worst.index("Nonsense.") < worst.index("careful")


def test_a_folder_gives_the_recordings_in_the_chosen_languages(shared):
    items = load_test_set([shared / "speech"], Choice("German", ["en"]))
    assert [item.name for item in items] == ["de-fleurs", "de-parliament", "de-read-1", "de-read-2", "de-read-3"]
    assert [list(item.references) for item in items[:2]] == [["de", "en"], ["en"]]


def test_by_line_plays_each_line_alone(folder):
    second = load_test_set([folder], Choice(by_line=True))[1]
    assert (second.recording, second.offset, second.times) == ("en-bridges", 4, [(0, pytest.approx(4.4))])


def test_a_test_set_without_references_is_refused(folder):
    with pytest.raises(SimulectError, match="no recording with a reference"):
        load_test_set([folder], Choice(targets=["fr"]))


def test_times_in_milliseconds_are_refused(folder):
    (folder / "en-bridges.times.tsv").write_text("0\t4000\n4000\t8400\n")
    with pytest.raises(SimulectError, match=r"has a line at 4000, and the audio has 8\.4 s"):
        load_test_set([folder], Choice())


def test_a_mistyped_model_claims_no_folder_and_changed_audio_is_played_again(folder, tmp_path):
    (item,) = load_test_set([folder], Choice())
    for model in "openai/wisper-tiny", TINY_MODEL:
        (one := Run(Settings(speech=model), False, tmp_path / "out"))._claim()
    write_lines(one._log(item), [one._header(item)])
    assert one._has(item)
    item.audio.write_bytes(item.audio.read_bytes()[:-1000] + b"\1" * 1000)
    os.utime(item.audio, (1, 1))
    assert not one._has(item)
