import io
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clients.output import Output
from protocol.errors import SimulectError
from tests.support.scripted import segment


@given(st.permutations([(number, column) for number in range(4) for column in range(2)] * 2))
def test_text_is_each_final_once_and_in_order_however_they_arrive(arrivals):
    output = Output(stream := io.StringIO(), "txt", columns=2)
    for number, column in arrivals:
        output.show(segment(number, "draft"), column)
        output.show(segment(number, " " if number == 1 else f"{number}\n{column}", final=True), column)
    assert stream.getvalue() == "0 0\n0 1\n2 0\n2 1\n3 0\n3 1\n"


def test_events_have_the_fixed_format():
    output = Output(stream := io.StringIO(), "jsonl")
    output.ready()
    output.show(segment(3, "A graph has", lang="en-GB", draft="nodes and", start=12.4, end=14.9))
    assert stream.getvalue().splitlines() == [
        '{"type":"ready"}',
        '{"type":"segment","lang":"en","segment":3,"committed":"A graph has","draft":"nodes and","final":false,'
        '"start":12.4,"end":14.9}',
    ]


def test_subtitles_hold_the_finals_in_order():
    output = Output(stream := io.StringIO(), "srt")
    output.ready()
    for one in (segment(1, "b", final=True, start=1, end=2), segment(0, "a", final=True), segment(2, "c")):
        output.show(one)
    output.finish()
    assert stream.getvalue() == "1\n00:00:00,000 --> 00:00:01,000\na\n\n2\n00:00:01,000 --> 00:00:02,000\nb\n\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with open("/dev/full", "w") as full, pytest.raises(SimulectError, match="Cannot write the results: No space"):
        Output(full, "jsonl").ready()


def test_a_file_holds_the_last_correction_and_the_printable_page_its_title():
    output = Output(stream := io.StringIO(), "html", title="a<b")
    for one in (segment(0, "wrong", final=True), segment(1, "next", final=True), segment(0, "right", final=True)):
        output.show(one)
    output.finish()
    assert re.findall(r"<(?:h1|p lang)[^>]*>(.*)<", stream.getvalue()) == ["a&lt;b", "right next"]


def test_text_holds_nothing_that_a_terminal_would_obey():
    Output(stream := io.StringIO(), "txt").show(segment(0, "a\x1b[2Jb\x9bc", final=True))
    assert stream.getvalue() == "a [2Jb c\n"
