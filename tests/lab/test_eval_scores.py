import json
import random

import jiwer
import pytest
import sacrebleu
from nltk.translate.nist_score import corpus_nist
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from typer.testing import CliRunner

from lab import measures
from lab.evaluation.scoring import Scorer
from lab.screen import Screen
from protocol.errors import SimulectError
from simulect.demo import SAMPLE
from simulect.evaluation import app

LINES = SAMPLE.with_suffix(".txt").read_text().splitlines()


def spoil(lines, share, seed=0):
    chance = random.Random(seed)
    return [" ".join("thing" if chance.random() < share else word for word in line.split()) for line in lines]


@pytest.fixture
def file(tmp_path):
    def write(name, lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
        return tmp_path / name

    return write


def command(*arguments):
    return json.loads(CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False).stdout)


def event(segment, text, at, lang="en"):
    fields = {"lang": lang, "segment": segment, "committed": "", "draft": text, "start": 0, "end": 1, "at": at}
    return json.dumps({"type": "segment", **fields})


@pytest.mark.parametrize("count", [1, 2])
def test_scores_equal_the_standard_libraries(file, count):
    lines, references = (
        [*spoil(LINES[:7], 0.3), "", *spoil(LINES[8:-1], 0.3), ""],
        [LINES, spoil(LINES, 0.2, 1)][:count],
    )
    options = [part for n, one in enumerate(references) for part in ("--reference", file(f"ref{n}.txt", one))]
    found = command("score", file("hyp.txt", lines), *options)
    bleu, tokens = sacrebleu.BLEU(), lambda line: Tokenizer13a()(line).split()
    assert found["bleu"] == pytest.approx(bleu.corpus_score(lines, references).score)
    assert found["chrf"] == pytest.approx(sacrebleu.corpus_chrf(lines, references).score)
    expected = [list(map(tokens, versions)) for versions in zip(*references, strict=True)]
    assert found["nist"] == pytest.approx(corpus_nist(expected, list(map(tokens, lines))))
    plain = [list(map(measures.plain_words, one)) for one in (lines, *references)]
    assert found["wer"] == pytest.approx(100 * min(jiwer.wer(one, plain[0]) for one in plain[1:]))
    assert (found["signature"], found["resegmented"]) == (str(bleu.get_signature()), False)


def test_other_lines_subtitles_and_events_are_resegmented(file):
    reference, words = file("ref.txt", LINES), " ".join(LINES).split()
    pieces = [" ".join(words[at : at + 7]) for at in range(0, len(words), 7)]
    cues = [f"{n + 1}\n00:00:{n:02},000 --> 00:00:{n:02},900\n<i>{text}</i>\n" for n, text in enumerate(pieces)]
    events = ['{"type":"ready"}', *(event(n, text, None) for n, text in enumerate(pieces))]
    for hypothesis in file("a.txt", pieces), file("a.srt", cues), file("a.jsonl", events):
        found = command("score", hypothesis, "--reference", reference)
        assert (found["chrf"], found["wer"], found["resegmented"], "lag" in found) == (100, 0, True, False)


def test_as_many_lines_that_are_out_of_step_are_pointed_out(file, caplog):
    shifted = file("hyp.txt", [" ".join(LINES[:2]), *LINES[2:-1], *LINES[-1].split(" ", 1)])
    assert command("score", shifted, "--reference", file("ref.txt", LINES))["chrf"] < 40
    assert "--resegment" in caplog.text
    assert command("score", shifted, "--reference", file("ref.txt", LINES), "--resegment")["chrf"] == 100


def test_a_long_text_is_cut_in_pieces_as_it_would_be_whole(monkeypatch):
    text = " ".join(spoil(LINES * 6, 0.3))
    whole = measures.resegment(text, LINES * 6)
    monkeypatch.setattr(measures, "_PIECE_WORDS", 100)
    assert len(measures._pieces(text.split(), [line.split() for line in LINES * 6])) > 8
    assert measures.resegment(text, LINES * 6) == whole


@pytest.mark.parametrize(
    ("tokeniser", "reference", "lines"),
    [
        ("zh", ["图由节点和边组成。", "我们用 Python 3 画一张图。"], ["图由点和边组成。", "我们用 Python 3 画图。"]),
        (
            "ja-mecab",
            ["グラフには頂点があります。", "橋を一度だけ渡ります。"],
            ["グラフには点があります。", "橋を一度渡ります。"],
        ),
    ],
)
def test_chinese_and_japanese_get_their_tokenisers_and_are_cut_between_characters(file, tokeniser, reference, lines):
    found = command("score", file("hyp.txt", ["".join(lines)]), "--reference", file("ref.txt", reference))
    assert found["bleu"] == pytest.approx(sacrebleu.corpus_bleu(lines, [reference], tokenize=tokeniser).score)
    assert f"tok:{tokeniser}" in found["signature"]
    assert 0 < found["wer"] < 25


def test_a_timed_log_gives_the_lag_and_erasure_of_the_benchmark(file):
    shown, screen = (
        [(0, "one", 1), (0, "one too", 1.5), (0, "one two", 2), (1, "three", 13), (1, "three four", 14)],
        Screen(),
    )
    for one in shown:
        screen.show(*one)
    expected = measures.score(screen, measures.Reference(["one two", "three four"], [(0, 2), (10, 12)]))
    log = file("log.jsonl", [event(0, "eins", 0.5, "de"), *(event(*one) for one in shown)])
    file("talk.times.tsv", ["0\t2", "10\t12"])
    found = command("score", log, "--reference", file("talk.en.txt", ["one two", "three four"]))
    assert (found["lag"], found["erasure"]) == (expected.lag, expected.erasure) == (2, 0.25)


@pytest.mark.parametrize("lines", [[], ["Good"], ["###", "<s>"]])
def test_a_hypothesis_with_next_to_nothing_still_gets_scores(file, lines):
    found = command("score", file("hyp.txt", lines), "--reference", file("ref.txt", LINES))
    assert found["bleu"] < 1
    assert found["nist"] < 0.1
    assert found["wer"] > 99


def test_files_as_windows_saves_them_score_like_clean_ones(file):
    hypothesis, reference = file("hyp.txt", spoil(LINES, 0.2)), file("ref.txt", LINES)
    clean = command("score", hypothesis, "--reference", reference)
    hypothesis.write_bytes((hypothesis.read_text() + "\n\n").replace("\n", " \r\n").encode("utf-16"))
    reference.write_bytes(reference.read_text().replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert command("score", hypothesis, "--reference", reference) == clean


@pytest.mark.parametrize(
    ("hypothesis", "references", "times", "cause"),
    [
        (["a"], [[""]], None, "has no words"),
        (["a"], [["a", "b"], ["a"]], None, "has 1 lines"),
        (["a"], [["a"]], ["0 1"], "does not say when"),
        ([event(0, "a", 1)], [["a"]], ["0 1", "1 2"], "2 times for 1 lines"),
        ([event(0, "a", 1), "{"], [["a"]], None, "hyp.txt:2: this is not an event"),
        ([event(0, "a", 1), event(0, "a", 1, "de")], [["a"]], None, "events in de, en"),
    ],
)
def test_bad_input_is_refused_with_the_cause(file, hypothesis, references, times, cause):
    paths = [file(f"ref{n}.txt", one) for n, one in enumerate(references)]
    with pytest.raises(SimulectError, match=cause):
        Scorer(paths, None).score(file("hyp.txt", hypothesis), times and file("times.tsv", times))


def test_compare_finds_the_better_system_and_none_between_equals(file):
    good, bad = file("good.txt", spoil(LINES, 0.1)), file("bad.txt", [" ".join(spoil(LINES, 0.5))])
    found = command("compare", bad, good, "--reference", file("ref.txt", LINES))
    assert all(row["significant"] and 0 < row["low"] < row["difference"] < row["high"] for row in found["results"])
    assert "good.txt is better" in found["verdict"]
    same = command("compare", good, good, "--reference", file("ref.txt", LINES))
    assert [(row["p"], row["significant"]) for row in same["results"]] == [(1, False)] * 2


def test_compare_seldom_tells_apart_systems_that_differ_by_chance(file):
    scorer, alarms = Scorer([file("ref.txt", LINES * 3)], "en"), 0
    for seed in range(40):
        systems = [file(f"{n}.txt", spoil(LINES * 3, 0.3, 2 * seed + n)) for n in (0, 1)]
        alarms += scorer.compare(*systems, 200)[1]["significant"]
    assert alarms <= 5


def test_vowel_signs_belong_to_their_words():
    assert measures.word_error_rate("यह मेरी किताब है।", "यह मेरा किताब है", "hi") == 25


def test_the_aligners_own_marks_are_words_like_any_other():
    lines = ["it ends with </s> here", "### a", "</S> </s> </s> b"]
    assert measures.resegment(" ".join(lines), lines) == lines
