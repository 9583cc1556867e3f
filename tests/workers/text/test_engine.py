import subprocess
import sys

from lab.text import list_changes, stop_scores, time_events
from protocol.events import Segment
from protocol.messages import Cancel, Failed, Open, Piece, Polish, Results
from tests.workers.text.streams import Stream


def final(lang, number, text):
    return Segment(lang=lang, segment=number, committed=text, final=True, start=number, end=number + 1)


def test_segments_keep_their_numbers_and_times_in_every_language(engine):
    heard = {"de": "zwanzig  Prozent", "en": "twenty percent", "fr": "vingt pour cent", "zh": "百分之二十"}
    written, replies = heard | {"de": "20 %", "en": "20%"}, []
    segments, expected = ([final(lang, n, texts[lang]) for n in (4, 5) for lang in texts] for texts in (heard, written))
    opening = Open(stream=7, media="spoken", source="de", targets=[*heard], first_segment=4)
    orders = [opening, Polish(stream=7, segments=segments, finished=6), Polish(stream=7, segments=[], finished=8)]
    assert not engine.turn(orders, replies.append)
    assert replies == [Results(stream=7, segments=expected, finished=6), Results(stream=7, finished=8)]


def test_a_wrong_order_fails_its_own_stream_and_a_cancelled_one_is_silent(engine):
    streams, replies = [Stream(engine, number=number) for number in range(3)], []
    late = [Polish(stream=number, segments=[final("en", 0, "Hello.")]) for number in (0, 1)]
    engine.turn([Piece(stream=0, data=b""), Cancel(stream=1), *late], replies.append)
    assert replies == [Failed(stream=0, reason="this worker takes only spoken text")]
    assert streams[2].say("Twelve.", final=True)[0] == "12."


def test_punctuated_text_loads_no_model():
    script = (
        "import sys; from protocol.settings import Settings; from workers.text.engine import load_text_engine;"
        "from tests.workers.text.streams import Stream;"
        "print(Stream(load_text_engine(Settings())).say('Twelve.', final=True)[0], 'torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "12. False\n"


def test_the_benchmark_lists_changes_and_counts_events(tmp_path):
    (path := tmp_path / "talk.de.txt").write_text("Es sind zwei Prozent.\n\nEin Beispiel.\n", "utf-8-sig")
    assert list_changes(path) == [
        {"file": "talk.de.txt", "before": "Es sind ", "spoken": "zwei Prozent", "written": "2 %", "after": "."}
    ]
    assert time_events(path)["events"] == 6


def test_full_stops_are_matched_across_misheard_words():
    scores = stop_scores("We use Colab. Is it free? It is. Yes.", "We youse co lap. Is it. Free it is. Yes.")
    assert scores == {"stops": 3, "found": 3, "right": 2, "f1": 2 / 3}
