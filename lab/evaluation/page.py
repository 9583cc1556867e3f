"""The report of a run: one HTML file that loads nothing else."""

import base64
import heapq
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import langcodes
from jinja2 import Environment, PackageLoader, StrictUndefined
from sacrebleu.metrics.chrf import CHRF

from lab.evaluation.charts import quality_against_lag
from lab.evaluation.results import Direction
from lab.report import cell_text, machine, write_lines
from protocol.languages import is_right_to_left

_WORST_SENTENCES, _MOST_RECORDINGS = 10, 200
_HEADINGS = {"minutes": "Minutes", "lines": "Lines", "words": "Words", "bleu": "BLEU", "chrf": "chrF", "nist": "NIST"}
_HEADINGS |= {"wer": "WER", "lag": "Lag, s", "erasure": "Erasure"}


class Sentence(NamedTuple):
    chrf: float
    system: str
    recording: str
    line: int
    spoken: str
    reference: str
    hypothesis: str


def write_page(directions: Sequence[Direction], title: str, models: Sequence[str], path: Path) -> None:
    pairs: dict[tuple[str, str], list[Direction]] = {}
    for direction in directions:
        pairs.setdefault((direction.source, direction.language), []).append(direction)
    pages = Environment(loader=PackageLoader("lab.evaluation", ""), autoescape=True, undefined=StrictUndefined)
    pages.filters["cell"] = cell_text
    page = pages.get_template("report.html").render(
        title=title,
        models=models,
        machine=machine(),
        sections=[_section(*pair, systems) for pair, systems in pairs.items()],
        headings={key: text for key, text in _HEADINGS.items() if any(key in one.total for one in directions)},
    )
    write_lines(path, [page])


def _section(source: str, language: str, systems: Sequence[Direction]) -> dict[str, Any]:
    spoken, written = (langcodes.get(code).display_name() for code in (source, language))
    timed = [(one.total, one.by_recording) for one in systems if "lag" in one.total]
    chart = quality_against_lag(timed, "wer" if source == language else "chrf") if timed else b""
    recordings = [row for one in systems for row in one.by_recording]
    return {
        "title": f"{spoken} transcript" if source == language else f"{spoken} → {written}",
        "source": source,
        "lang": language,
        "direction": "rtl" if is_right_to_left(language) else "ltr",
        "totals": [one.total for one in systems],
        "recordings": heapq.nsmallest(_MOST_RECORDINGS, recordings, key=lambda row: float(row["chrf"])),
        "left_out": max(0, len(recordings) - _MOST_RECORDINGS),
        "chart": base64.b64encode(chart).decode(),
        "worst": heapq.nsmallest(_WORST_SENTENCES, (sentence for one in systems for sentence in _sentences(one))),
    }


def _sentences(direction: Direction) -> Iterator[Sentence]:
    metric, lines_before = CHRF(), dict[str, int]()
    for item, passage in direction.passages:
        spoken = item.references.get(item.source, []) if item.source != direction.language else []
        for number, (hypothesis, reference) in enumerate(zip(passage.lines, passage.references[0], strict=True)):
            line = lines_before[item.recording] = lines_before.get(item.recording, 0) + 1
            said = spoken[number] if len(spoken) == len(passage.lines) else ""
            chrf = metric.sentence_score(hypothesis, [reference]).score
            yield Sentence(chrf, direction.system, item.recording, line, said, reference, hypothesis)
