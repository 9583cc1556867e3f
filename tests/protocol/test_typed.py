import textwrap

import pytest

from protocol.typed import typed_segments
from simulect.demo import SAMPLE

SENTENCES = SAMPLE.with_suffix(".txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("width", [60, 72, 80, 120, 5000])
def test_a_paragraph_gives_its_sentences_however_it_was_wrapped(width):
    text = "A heading\n\n" + textwrap.fill(" ".join(SENTENCES * 2), width)
    assert list(typed_segments(text, "en")) == ["A heading", *SENTENCES * 2]


def test_lines_that_stand_by_themselves_stay_apart(shared):
    for path in [*shared.glob("text/*.txt"), *shared.glob("speech/*.??.txt")]:
        lines = [" ".join(line.split()) for line in path.read_text("utf-8").split("\n")]
        lines = [line for line in lines if 0 < len(line) <= 1000]
        assert list(typed_segments("\n".join(lines), path.suffixes[0][1:])) == lines, path.name
    assert len(list(typed_segments("zwei Komma fünf Prozent\na Quadrat plus b Quadrat\nAcht geben.", "de"))) == 3
