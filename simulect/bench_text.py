"""The `simulect bench` commands for text: written forms, translation and terms."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from simulect import options as o
from simulect.bench import Recordings, Target

app = Typer()


@app.command()
def forms(
    texts: Annotated[list[Path], Argument(metavar="TEXT...", help="Files named NAME.LANG.txt, a sentence a line.")],
    changes: Annotated[bool, Option("--changes", help="List every change instead.")] = False,
    as_json: o.Json = False,
) -> None:
    """Time the writing of numbers and formulas."""
    from lab.report import report
    from lab.text import list_changes, time_events

    rows = [row for text in texts for row in (list_changes(text) if changes else [time_events(text)])]
    report({"results": rows}, as_json=as_json)


@app.command()
def punctuation(
    recordings: Recordings,
    source: o.NamedOrSpoken = None,
    target: Target = None,
    as_json: o.Json = False,
    asr: o.Asr = None,
    punctuation: o.Punctuation = None,
    mt: o.Mt = None,
    device: o.Device = None,
) -> None:
    """Score the full stops that are put into wav2vec2's words, and with --mt the translation."""
    settings = o.settings(locals())
    from lab.report import report
    from lab.samples import load_sample
    from lab.text import score_punctuation

    samples = [load_sample(recording, source, target) for recording in recordings]
    report({"results": score_punctuation(samples, settings)}, as_json=as_json)


@app.command()
def mt(
    text: Annotated[Path, Argument(metavar="TEXT", help="A sentence a line.")],
    reference: Annotated[Path, Argument(metavar="REFERENCE", help="Its translation, line for line.")],
    source: o.Spoken,
    target: Annotated[str, Option("--to", metavar="LANG", help="The reference's language.")],
    as_json: o.Json = False,
    mt: o.Mt = None,
    device: o.Device = None,
) -> None:
    """Time an MT model beside transformers' generate."""
    settings = o.settings(locals())
    from lab.report import report
    from lab.translation import time_translation
    from protocol.languages import parse_language

    rows = time_translation(settings, text, reference, parse_language(source), parse_language(target))
    report({"results": rows}, as_json=as_json)


@app.command()
def terms(
    recording: Annotated[str, Argument(metavar="RECORDING", help="Audio with NAME.LANG.txt and NAME.times.tsv.")],
    slides: o.Slides = None,
    listed: Annotated[Path | None, Option("--list", metavar="FILE", help="The terms to count, one a line.")] = None,
    live: Annotated[bool, Option("--live", help="Step as in a lecture, on a simulated clock.")] = False,
    source: o.NamedOrSpoken = None,
    as_json: o.Json = False,
    speech: o.Speech = None,
    asr: o.Asr = None,
    device: o.Device = None,
) -> None:
    """Count a transcript's term errors with no terms, with each deck's, and with 2,000 unrelated ones."""
    settings = o.settings(locals() | {"slots": 1})
    from lab.report import report
    from lab.samples import load_sample
    from lab.terms import listed_terms, measure_terms
    from workers.loading import load_named_engine
    from workers.terms.reading import read_terms

    sample = load_sample(recording, source, None)
    counted, decks = listed_terms(sample, listed), {one.name: read_terms(one, sample.source) for one in slides or []}
    engine = load_named_engine(settings)
    report({"results": measure_terms(engine, sample, counted, decks, live=live)}, as_json=as_json)
