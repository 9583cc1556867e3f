from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from protocol.settings import Settings
from tests.workers.text.streams import Stream
from workers.text.engine import load_text_engine
from workers.text.forms import written_forms
from workers.text.reading import Reading
from workers.text.rules import LANGUAGES


def read_cases(language):
    lines = Path(__file__).with_name(f"{language}.cases").read_text("utf-8").splitlines()[1:]
    return [(spoken, written or spoken) for spoken, _, written in (line.partition(" => ") for line in lines)]


CASES = {language: read_cases(language) for language in LANGUAGES}
each_language = pytest.mark.parametrize("language", LANGUAGES)


def word_by_word(language, words, guess="(x"):
    """Each word is first a draft, with a wrong guess after it."""
    stream = Stream(load_text_engine(Settings()), language)
    for count in range(len(words) + 1):
        stream.say(" ".join(words[:count]))
        stream.say(" ".join(words[:count]), guess)
        stream.say(" ".join(words[:count]), " ".join([*words[count : count + 1], guess]))
    return stream.say(" ".join(words), final=True)[0]


@each_language
def test_the_table(language):
    cases = CASES[language]
    assert [(spoken, written_forms(language).write(spoken)) for spoken, _ in cases] == cases
    assert len(cases) >= 100
    assert 3 * sum(spoken == written for spoken, written in cases) >= len(cases)


@each_language
def test_written_text_stays(language):
    texts = [written for _, written in CASES[language]]
    assert [written_forms(language).write(text) for text in texts] == texts


@each_language
def test_a_growing_segment_ends_as_the_whole_one_does(language):
    assert [(spoken, word_by_word(language, spoken.split())) for spoken, _ in CASES[language]] == CASES[language]


@each_language
@settings(max_examples=100)
@given(data=st.data())
def test_so_does_any_jumble_of_cases(language, data):
    pieces = st.sampled_from([spoken.split() for spoken, _ in CASES[language]])
    cuts = data.draw(st.lists(st.tuples(pieces, st.integers(0, 3), st.integers(1, 6)), min_size=1, max_size=5))
    words = [word for piece, start, length in cuts for word in piece[start : start + length]]
    assert word_by_word(language, words, data.draw(pieces)[0]) == written_forms(language).write(" ".join(words))


@each_language
@given(st.text("ax1²(-−., \n\"'İß٣"))
def test_text_without_spoken_forms_is_untouched(language, text):
    assert written_forms(language).write(text) == text


def test_a_number_is_held_until_it_is_complete_and_no_longer(engine):
    stream = Stream(engine, "de")
    assert stream.say("Es sind zwei") == ("Es sind", "zwei")
    assert stream.say("Es sind zwei Komma fünf") == ("Es sind", "2,5")
    assert stream.say("Es sind zwei Komma fünf Prozent,", "also") == ("Es sind 2,5 %,", "also")
    assert stream.say("Es sind zwei Komma fünf Prozent, also wenig") == ("Es sind 2,5 %, also wenig", "")


@pytest.mark.parametrize("phrase", ["x plus ", "open bracket ", "f of ", "one ", "e to the ", "square root of ", "9"])
def test_endless_input_ends(engine, phrase):
    assert Stream(engine).say((phrase * 10_000)[:3000].strip(), final=True)[0]


@pytest.mark.parametrize(
    "phrase", ["x ", "a b c ", "x plus ", "f of ", "e to the ", "one thousand, ", "minus ten meters "]
)
def test_a_word_is_read_only_a_few_times(monkeypatch, phrase):
    """However long a run of mathematics is. Reading it afresh from each word took thousands of looks a word."""
    looks, key = [], Reading.key
    monkeypatch.setattr(Reading, "key", lambda reading, at: looks.append(at) or key(reading, at))
    text = (phrase * 10_000)[:10_000]
    written_forms("en").write(text)
    assert len(looks) < 200 * len(text.split())


def test_a_formula_too_long_to_read_stays_whole():
    text = " plus ".join(["x squared"] * 50)
    assert written_forms("en").write(text) == text


def test_a_formula_in_words_is_one_span_for_punctuation():
    text = "take a plus b over two the rest is twenty percent"
    spans = written_forms("en").spans(text)
    assert [text[span.start : span.stop] for span in spans] == ["a plus b over two", "twenty percent"]
