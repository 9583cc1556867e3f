import math

import pytest

from lab.measures import Reference, line_lag, resegment, score, word_error_rate
from lab.screen import Screen


def test_a_word_counts_from_its_last_write_and_case_and_punctuation_are_free():
    screen = Screen()
    screen.show(0, "a graph is", 1)
    screen.show(0, "A graph, has nodes", 2)
    screen.show(1, "next", 3)
    assert screen.words == [("A", 1), ("graph,", 1), ("has", 2), ("nodes", 2), ("next", 3)]
    assert screen.erasure == 1 / 5


def test_one_early_change_erases_and_rewrites_all_later_words():
    screen = Screen()
    screen.show(0, "a graph has nodes", 1)
    screen.show(0, "the graph has nodes", 5)
    assert (screen.erased, {word.seconds for word in screen.words}) == (4, {5})


@pytest.mark.parametrize(
    ("delays", "reference_words", "lag"),
    [
        ([2, 3, 4, 5], 4, 2),  # Two seconds behind throughout.
        ([4, 4, 4, 4], 4, 4),  # All at the end: only the first word counts.
        ([1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5], 4, 1),  # More words than the reference has earn nothing.
        ([1, 2], 4, 1),
    ],
)
def test_a_lines_lag_is_length_adaptive(delays, reference_words, lag):
    assert line_lag(delays, 4, reference_words) == pytest.approx(lag)


def test_lag_is_taken_line_by_line_however_the_text_was_segmented(capfd):
    screen = Screen()
    for text, seconds in [("one", 1), ("one two", 2), ("one two three", 13), ("one two three four", 14)]:
        screen.show(0, text, seconds)
    scores = score(screen, Reference(["one two", "three four"], [(0, 2), (10, 12)]))
    assert (scores.lag, scores.chrf, scores.wer, scores.erasure) == (pytest.approx((1 + 3) / 2), 100, 0, 0)
    assert capfd.readouterr() == ("", "")


def test_no_words_have_no_lag_and_the_worst_quality():
    scores = score(Screen(), Reference(["one two"], [(0, 2)]))
    assert math.isnan(scores.lag)
    assert (scores.chrf, scores.wer) == (0, 100)


def test_resegmenting_keeps_every_word_and_gives_every_line():
    assert resegment("a b x c d", ["a b", "c d", "e f g h"])[0].startswith("a b")
    lines = resegment("a b x c d", ["a b", "c d", "e f g h"])
    assert (len(lines), " ".join(lines).split()) == (3, list("abxcd"))


def test_word_errors_ignore_case_and_punctuation():
    assert word_error_rate("Ein Graph hat Knoten.", "ein graph, hat Kanten") == 25
