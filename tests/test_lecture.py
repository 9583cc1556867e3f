"""The whole product with its default model."""

from lab.measures import chrf, word_error_rate
from tests.support.listening import lines
from tests.support.processes import started


def test_a_german_lecture_reaches_its_viewers_in_german_and_english(shared):
    with started("serve", "--port", 0) as server:
        audio = shared / "speech" / "de-read-2.flac"
        with started("record", "--server", server.url, "--from", "de", "--to", "en", "--file", audio) as recorder:
            join_url = recorder.expect(r"^(http\S+)\n")[1]
            with (
                started("watch", join_url, "--lang", "de") as german,
                started("watch", join_url, "--lang", "en") as english,
            ):
                assert (recorder.wait(900), german.wait(), english.wait()) == (0, 0, 0)
                assert word_error_rate(" ".join(lines(shared, "de-read-2", "de")), german.out) <= 6
                assert chrf(" ".join(english.out.split()), lines(shared, "de-read-2", "en")) >= 52
        assert server.interrupt() == 0


def test_the_demo_shows_subtitles_and_the_join_link_and_stops_at_ctrl_c():
    with started("demo", "--port", 0) as demo:
        demo.expect(r"Read along at http://127\.0\.0\.1:\d+/join/\S+")
        demo.expect("Guten Morgen")
        assert demo.interrupt() == 0
        assert "Traceback" not in demo.err
