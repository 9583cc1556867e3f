import json
import wave

import numpy as np
import pytest
from typer.testing import CliRunner

from lab.corpus.readers import TEST_SPLITS, choose_split, read_corpus
from lab.evaluation.testsets import Choice, load_test_set
from protocol.errors import SimulectError
from simulect.corpus import app

RAMP = np.arange(4 * 16000).astype("<i2").tobytes()


def write(folder, files):
    for name, text in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(text, int):
            with wave.open(str(path), "wb") as file:
                file.setparams((1, 2, text, 0, "NONE", ""))
                file.writeframes(RAMP)
        else:
            path.write_text(text, "utf-8")


def must_c(folder, spans, english, german):
    index = "".join(f"- {{duration: {length}, offset: {at}, speaker_id: s, wav: {wav}}}\n" for wav, at, length in spans)
    texts = {"txt/tst-COMMON.yaml": index, "txt/tst-COMMON.en": english, "txt/tst-COMMON.de": german}
    write(folder / "en-de/data/tst-COMMON", {"wav/ted_1.wav": 16000, **texts})


def read(folder, **options):
    return read_corpus(choose_split(folder, TEST_SPLITS), **options)


@pytest.mark.parametrize("below", ["", "en-de", "en-de/data", "en-de/data/tst-COMMON", "en-de/data/.."])
def test_must_c_is_found_from_any_of_its_folders(tmp_path, below):
    must_c(tmp_path, [("ted_1.wav", 0, 1), ("ted_1.wav", 1.5, 2)], "One.\nTwo\u2028too.\n\n", "Eins.\r\nZwei.")
    second = read(tmp_path / below).utterances[1]
    assert (second.transcript, second.translation, second.speaker) == ("Two too.", "Zwei.", "s")
    assert second.pcm() == RAMP[48000:112000]
    (talk,) = load_test_set([tmp_path / below], Choice())
    assert (talk.references["de"], talk.times) == (["Eins.", "Zwei."], [(0, 1), (1.5, 3.5)])


def test_bad_rows_are_named_by_file_and_line(tmp_path):
    spans = [(0, 1), (1, 1), (1, 0), (3, 2), (0, 3.5), ("soon", 1), ("nan", 1)]
    rows = [*(("ted_1.wav", *span) for span in spans), ("gone.wav", 0, 1)]
    must_c(tmp_path, rows, "a\n" * 8, "a\n \n" + "a\n" * 6)
    corpus = read(tmp_path, longest_seconds=3)
    assert len(corpus.utterances) == 1
    expected = ["de:2: the translation is empty", "yaml:3: the segment is empty", "yaml:4: the segment lies outside"]
    expected += [
        "yaml:5: the segment has 3.5 s",
        "yaml:6: a segment needs",
        "yaml:7: the segment lies",
        "yaml:8: the audio",
    ]
    assert all(f"tst-COMMON.{text}" in str(fault) for text, fault in zip(expected, corpus.faults, strict=True))
    with pytest.raises(SimulectError, match=r"tst-COMMON.de:2: .* and 3 more"):
        load_test_set([tmp_path], Choice())
    assert len(load_test_set([tmp_path], Choice(skip_bad_rows=True))[0].times) == 2


def test_unequal_line_counts_stop_the_reading(tmp_path):
    must_c(tmp_path, [("ted_1.wav", 0, 1)] * 3, "a\nb\nc\n", "a\nb\n")
    with pytest.raises(SimulectError, match=r"tst-COMMON.de:3: the file has 2 lines for the 3 segments"):
        read(tmp_path)


def test_covost_has_escapes_and_no_quoting(tmp_path):
    rows = 'path\tsentence\ttranslation\tclient_id\na.wav\t"So, \\"a\\" \\\\ b\t图\tme\n\nb.wav\tshort\n'
    write(tmp_path, {"clips/a.wav": 32000, "covost_v2.en_zh-CN.test.tsv": rows})
    corpus = read(tmp_path)
    (one,) = corpus.utterances
    assert (corpus.split.target, one.transcript, one.duration, len(one.pcm())) == ("zh", '"So, "a" \\ b', 2, 64000)
    assert [fault.place.line for fault in corpus.faults] == [4]


def test_augmented_librispeech_is_counted(tmp_path):
    index = "book\tchapter\tfile\tscore\tid\n1\t2\tx\t0.5\t19-198-0001\n1\t2\tx\t0.5\t19-198-0002\n"
    texts = {"alignments.meta": index, "test.en": "ONE TWO\nTHREE\n", "test.fr": "un\ntrois\n"}
    write(tmp_path / "test", {"audiofiles/19-198-0001.wav": 16000, **texts})
    (row,) = json.loads(CliRunner().invoke(app, ["stats", str(tmp_path), "--json"]).stdout)["splits"]
    counts = {"talks": 1, "hours": 0.00111, "sentences": 1, "source_words": 2, "target_words": 1, "bad_rows": 1}
    assert row == {"source": "en", "target": "fr", "split": "test", **counts}


def test_a_split_that_is_not_there_is_refused_with_those_that_are(tmp_path):
    with pytest.raises(SimulectError, match="There is no corpus"):
        read(tmp_path)
    must_c(tmp_path, [("ted_1.wav", 0, 1)], "a", "a")
    with pytest.raises(SimulectError, match="Choose from: en-de tst-COMMON"):
        choose_split(tmp_path, ["train"], "English", "de")
