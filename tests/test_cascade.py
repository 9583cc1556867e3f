"""Workers in a chain, as processes with real models."""

import re
import subprocess

import psutil

from lab.measures import chrf
from protocol.audio import Recording
from protocol.pcm import WORKER_FORMAT
from tests.support.commands import events, free_port, refusal, sample
from tests.support.listening import lines
from tests.support.processes import TINY_MODEL, run, started, wait_for
from tests.support.scripted import write_speech

T5 = ["--mt", "google-t5/t5-small"]


def workers_of(command):
    return {one.cmdline()[-2]: one for one in psutil.Process(command.process.pid).children()}


def test_a_late_viewer_gets_all_of_a_german_lecture_in_french_though_the_mt_worker_dies(shared, tmp_path):
    times = (shared / "speech" / "de-read-2.times.tsv").read_text().splitlines()
    pcm = b"".join(Recording(shared / "speech" / "de-read-2.flac"))[: WORKER_FORMAT.offset(float(times[2].split()[1]))]
    audio = write_speech(tmp_path / "lecture.wav", pcm)
    with (
        started("serve", "--port", 0, "--slots", 1, *T5) as serve,
        started("record", "--server", serve.url, "--from", "de", "--file", audio) as record,
        started("watch", link := record.expect(r"^(http\S+)\n")[1], "--lang", "de") as german,
    ):
        german.expect("\n")
        with started("watch", link, "--lang", "fr", "--format", "jsonl") as french:
            wait_for(lambda: any(one["final"] and one["segment"] == 0 for one in events(french.out)))
            workers_of(serve)["mt"].kill()
            assert (record.wait(), german.wait(), french.wait()) == (0, 0, 0)
            finals = [one for one in events(french.out) if one["final"]]
        assert sorted(one["segment"] for one in finals) == list(range(len(german.out.splitlines())))
        assert {one["lang"] for one in finals} == {"fr"}
        assert re.search(r"\b(le|la|les|des|est)\b", " ".join(one["committed"] for one in finals))


def test_wav2vec2_the_text_worker_and_mt_are_three_processes_that_make_sentences(shared):
    command = [
        "translate",
        "-",
        "--from",
        "en",
        "--to",
        "en",
        "--to",
        "de",
        "--asr",
        "facebook/wav2vec2-base-960h",
        *T5,
    ]
    with started(*command, stdin=subprocess.PIPE) as translate:
        wait_for(lambda: workers_of(translate).keys() == {"asr", "text", "mt"})
        translate.process.communicate(b"".join(Recording(shared / "speech" / "en-talk-2.flac")), 600)
        english, german = (translate.out.splitlines()[first::2] for first in (0, 1))
    assert 7 <= len(english) <= 14
    assert all(line[0].isupper() and line[-1] in ".?" for line in english)
    assert chrf(" ".join(german), lines(shared, "en-talk-2", "de")) >= 29  # Without the text worker it is 28.


def test_a_text_is_translated_line_for_line_with_written_forms_and_a_glossary(tmp_path):
    text = "It grew by two point five percent.\r\n\r\nThe field is finite. One of them is not.\r\n"
    (tmp_path / "notes.TXT").write_text(text, "utf-16", newline="")
    (tmp_path / "terms.csv").write_text("Term;German\nfield;Körper\n", "utf-8-sig")
    (tmp_path / "deck.pdf").write_bytes(b"%PDF-1.7 and no more")
    files = ["--glossary", tmp_path / "terms.csv", "--slides", tmp_path / "deck.pdf"]
    result = run(
        "translate", tmp_path / "notes.TXT", "--from", "en", "--to", "en", "--to", "de", *files, *T5, text=True
    )
    first, first_german, second, second_german = result.stdout.splitlines()
    assert (first, second) == ("It grew by 2.5%.", "The field is finite. One of them is not.")
    assert re.search("2,5 ?%", first_german)
    assert "Körper" in second_german
    assert (result.returncode, "Going on without deck.pdf" in result.stderr) == (0, True)


def test_a_text_that_cannot_be_translated_is_refused_with_the_cause(tmp_path):
    for name, data in {"notes": b"Guten Morgen.", "empty": b" \n", "old": "Größe".encode("cp1252")}.items():
        (tmp_path / f"{name}.txt").write_bytes(data)
    for arguments, cause in [
        (["notes.txt", "--to", "en"], "--mt"),
        (["notes.txt", "--format", "srt"], "no times"),
        (["notes.txt", "--glossary", "missing.csv"], "Cannot read missing.csv"),
        (["empty.txt"], "has no text"),
        (["old.txt"], "UTF-8"),
    ]:
        assert cause in refusal(run("translate", *arguments, "--from", "de", cwd=tmp_path))


def test_a_lecture_outlives_the_killing_of_all_of_serve(tmp_path):
    serve = ["serve", "--port", free_port(), "--speech", TINY_MODEL]
    audio = write_speech(tmp_path / "lecture.wav", sample(12))
    with (
        started(*serve) as first,
        started("record", "--server", first.url, "--from", "en", "--file", audio) as record,
        started("watch", record.expect(r"^(http\S+)\n")[1], "--lang", "en", "--format", "jsonl") as watch,
    ):
        wait_for(lambda: any(one["segment"] and not one["final"] for one in events(watch.out)), 300)
        for process in [first.process, *workers_of(first).values()]:
            process.kill()
        first.wait()
        with started(*serve):
            assert (record.wait(), watch.wait()) == (0, 0)
        finals = [one for one in events(watch.out) if one["final"]]
    assert [one["segment"] for one in finals] == list(range(len(finals)))
    assert [" ".join(one["committed"] for one in finals).count(word) for word in ("morning", "Today")] == [1, 1]
