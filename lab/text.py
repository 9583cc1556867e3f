"""`simulect bench text`: what written forms change and cost, and how well bare speech is punctuated."""

import queue
import re
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from statistics import fmean, quantiles

from rapidfuzz.distance import Levenshtein

from lab.measures import chrf
from lab.report import Row
from lab.samples import Sample
from lab.simulation import results_of, run_orders
from protocol.errors import SimulectError
from protocol.events import Segment
from protocol.files import read_text
from protocol.languages import parse_language, require_served
from protocol.messages import Adapt, Finish, Open, Polish, Results, Translate
from protocol.pcm import WORKER_FORMAT
from protocol.settings import Settings
from protocol.terms import Term
from workers.runtime import Audio, Engine, Order, Reply
from workers.text.engine import load_text_engine
from workers.text.forms import written_forms
from workers.text.rules import LANGUAGES

BARE_MODEL = "facebook/wav2vec2-base-960h"
_CONTEXT_CHARACTERS, _DRAFT_WORDS, _PIECE_SECONDS = 30, 3, 0.32
_SLACK_LETTERS = 2  # A misheard word may be this much longer or shorter at a sentence's end.


def _lines(path: Path) -> tuple[str, list[str]]:
    """The file's language, from a name such as `talk.de.txt`, and its lines."""
    language = parse_language(path.stem.rpartition(".")[2])
    require_served(language, LANGUAGES, "Name the file like talk.de.txt, since there are no written forms for {}")
    if not (lines := [line for line in read_text(path).splitlines() if line.strip()]):
        raise SimulectError(f"{path} has no text. Name a file with a sentence a line.")
    return language, lines


def list_changes(path: Path) -> list[Row]:
    language, lines = _lines(path)
    return [
        {
            "file": path.name,
            "before": line[:start][-_CONTEXT_CHARACTERS:],
            "spoken": line[start:end],
            "written": written,
            "after": line[end:][:_CONTEXT_CHARACTERS],
        }
        for line in lines
        for start, end, written in written_forms(language).edits(line, 0, None).edits
    ]


def time_events(path: Path, terms: Sequence[Term] = ()) -> Row:
    """Each line grows word by word, as a live segment does. The times are the engine's, in CPU time."""
    (language, lines), engine, times = _lines(path), load_text_engine(Settings()), []
    opening = Open(stream=0, media="spoken", source=language, targets=[language])
    run_orders(engine, [opening, Adapt(stream=0, language=language, terms=list(terms))])
    for number, words in enumerate(line.split() for line in lines):
        for count in range(1, len(words) + 1):
            cut = count if count == len(words) else max(0, count - _DRAFT_WORDS)
            committed, draft = " ".join(words[:cut]), " ".join(words[cut:count])
            event = Segment(
                lang=language, segment=number, committed=committed, draft=draft, final=not draft, start=0, end=0
            )
            order, began = Polish(stream=0, segments=[event]), time.thread_time()
            run_orders(engine, [order])
            times.append(1000 * (time.thread_time() - began))
    slowest = quantiles(times, n=100, method="inclusive")[-1] if len(times) > 1 else times[0]
    return {"file": path.name, "terms": len(terms), "events": len(times), "mean_ms": fmean(times), "p99_ms": slowest}


def score_punctuation(samples: Sequence[Sample], settings: Settings) -> list[Row]:
    """With an MT model in the settings, the translation is scored too, with the text worker and without."""
    from workers.loading import load_asr_engine

    hearer = load_asr_engine(settings.model_copy(update={"asr": settings.asr or BARE_MODEL, "slots": 1}))
    polisher, rows = load_text_engine(settings), []
    for sample in samples:
        if sample.source not in sample.references:
            raise SimulectError(f"{sample.name} has no transcript. Put {sample.name}.{sample.source}.txt beside it.")
        heard = _hear(hearer, sample)
        sentences = _finals(_punctuate(polisher, sample.source, heard))
        row: Row = {"recording": sample.name}
        row |= stop_scores(" ".join(sample.references[sample.source].lines), " ".join(one.text for one in sentences))
        if settings.mt and (reference := sample.references.get(sample.target)):
            for name, finals in ("chrf", sentences), ("chrf_without", _finals(heard)):
                row[name] = chrf(_translate(settings, sample, finals), reference.lines)
        rows.append(row)
    return rows


def stop_scores(reference: str, hypothesis: str) -> Row:
    """Full stops, question and exclamation marks as one class, on aligned letters. The last one does not count."""
    (expected, letters), (found, own_letters) = _stops(reference), _stops(hypothesis)
    blocks = Levenshtein.opcodes(own_letters, letters)
    places = [
        min(block.dest_end, block.dest_start + at - block.src_start)
        for at in found
        for block in blocks
        if block.src_start < at <= block.src_end
    ]
    right = min(len(found), sum(any(abs(at - place) <= _SLACK_LETTERS for place in places) for at in expected))
    f1 = 2 * right / (len(found) + len(expected)) if found or expected else float("nan")
    return {"stops": len(expected), "found": len(found), "right": right, "f1": f1}


def _stops(text: str) -> tuple[list[int], str]:
    """How many letters come before each stop, and the letters."""
    sentences = [re.sub(r"\W", "", one.lower()) for one in re.split(r"[.?!][\"”“]?\s+", text.strip())]
    return list(accumulate(map(len, sentences[:-1]))), "".join(sentences)


def _finals(results: Iterable[Results]) -> list[Segment]:
    return [segment for one in results for segment in one.segments if segment.final and segment.text]


def _hear(engine: Engine, sample: Sample) -> list[Results]:
    """In the steps of a live lecture, without its waiting."""
    size = WORKER_FORMAT.offset(_PIECE_SECONDS)
    orders: list[Order] = [Open(stream=0, media="audio", source=sample.source, targets=[sample.source])]
    orders += [*(Audio(0, sample.pcm[at : at + size]) for at in range(0, len(sample.pcm), size)), Finish(stream=0)]
    return [results for order in orders for results in run_orders(engine, [order])]


def _punctuate(engine: Engine, language: str, heard: Sequence[Results]) -> list[Results]:
    orders: list[Order] = [Open(stream=0, media="spoken", source=language, targets=[language], bare=True)]
    orders += [*(Polish(stream=0, segments=one.segments, finished=one.finished) for one in heard), Finish(stream=0)]
    return [results for order in orders for results in run_orders(engine, [order])]


def _translate(settings: Settings, sample: Sample, finals: Sequence[Segment]) -> str:
    """The engine answers from threads of its own."""
    from workers.mt.loading import load_mt_engine

    replies, texts = queue.SimpleQueue[Reply](), dict[int, str]()
    orders: list[Order] = [Open(stream=0, media="text", source=sample.source, targets=[sample.target])]
    orders += [Translate(stream=0, segment=one, urgent=True) for one in finals]
    with closing(load_mt_engine(settings.mt[0], settings)) as engine:
        while engine.turn(orders, replies.put):
            orders = []
        while len(texts) < len(finals):
            texts |= {one.segment: one.text for results in results_of([replies.get()]) for one in results.segments}
    return " ".join(text for _, text in sorted(texts.items()))
