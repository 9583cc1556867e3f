"""`simulect eval score` and `compare`: from files to figures."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sacrebleu.metrics.base import Metric
from sacrebleu.metrics.chrf import CHRF

from lab.evaluation.scores import Passage, line_up, score_passages, signatures, warn_if_shifted
from lab.evaluation.texts import read_hypothesis, read_references, reference_language
from lab.measures import bleu_metric
from lab.report import Row
from lab.samples import read_times
from protocol.errors import SimulectError

_FEWEST_LINES = 10
_SEED = 12345
_NAMES = {"bleu": "BLEU", "chrf": "chrF", "nist": "NIST", "wer": "WER", "lag": "Lag", "erasure": "Erasure"}

logger = logging.getLogger(__name__)


class Scorer:
    def __init__(self, references: Sequence[Path], language: str | None, *, resegment: bool = False) -> None:
        self._first, self._references, self._resegment = references[0], read_references(references), resegment
        self._language = reference_language(language, references[0], self._references[0])

    def score(self, hypothesis: Path, times: Path | None) -> Row:
        passage = self._passage(hypothesis, times)
        if passage.screen and passage.lags is None:
            logger.info("For lag, give the reference's times with --times.")
        size: Row = {"lines": len(passage.lines), "resegmented": passage.resegmented}
        return score_passages([passage], self._language) | size | signatures(self._language, len(self._references))

    def compare(self, first: Path, second: Path, resamples: int) -> list[Row]:
        """Koehn's paired bootstrap, two-sided: both systems are scored on the same draws of lines."""
        passages = [self._passage(first), self._passage(second)]
        if len(passages[0].lines) != len(passages[1].lines):
            passages = [_without_empty_references(passage) for passage in passages]
        if len(passages[0].lines) < _FEWEST_LINES:
            raise SimulectError(f"{self._first} is too short to resample. Compare on at least {_FEWEST_LINES} lines.")
        metrics: dict[str, Metric] = {"bleu": bleu_metric(self._language), "chrf": CHRF()}
        return [{"metric": name, **_bootstrap(metric, passages, resamples)} for name, metric in metrics.items()]

    def _passage(self, path: Path, times_file: Path | None = None) -> Passage:
        hypothesis, times = read_hypothesis(path, self._language), None
        if self._resegment:
            hypothesis = replace(hypothesis, lined_up=False)
        if times_file and not hypothesis.screen:
            raise SimulectError(f"{path} does not say when its words appeared. Give events with `at`, or no --times.")
        beside = self._first.with_name(f"{Path(self._first.stem).stem}.times.tsv")
        if hypothesis.screen and (times_file := times_file or (beside if beside.exists() else None)):
            times, count = read_times(times_file), sum(map(bool, self._references[0]))
            if len(times) != count:
                raise SimulectError(f"{times_file} has {len(times)} times for {count} lines. Give each line its times.")
        passage = line_up(hypothesis, self._references, self._language, times)
        if not passage.resegmented:
            warn_if_shifted(passage, self._language, path)
        return passage


def _without_empty_references(passage: Passage) -> Passage:
    kept = [number for number, line in enumerate(passage.references[0]) if line]
    return Passage([passage.lines[n] for n in kept], [[lines[n] for n in kept] for lines in passage.references])


def _bootstrap(metric: Metric, passages: Sequence[Passage], resamples: int) -> Row:
    """sacreBLEU's own test gives no interval of the difference, and finds that a system differs from itself."""
    counts = np.array([metric._extract_corpus_statistics(one.lines, one.references) for one in passages])
    generator, lines = np.random.default_rng(_SEED), counts.shape[1]

    def scores(drawn: np.ndarray) -> list[float]:
        return [metric._compute_score_from_stats(list(total)).score for total in (drawn @ counts).tolist()]

    first, second = scores(np.ones(lines, int))
    draws = (np.bincount(generator.integers(lines, size=lines), minlength=lines) for _ in range(resamples))
    differences = np.diff([scores(drawn) for drawn in draws]).ravel()
    low, high = np.quantile(differences, [0.025, 0.975]).tolist()
    p = min(1.0, 2 * (int(min((differences <= 0).sum(), (differences >= 0).sum())) + 1) / (resamples + 1))
    found: Row = {"first": first, "second": second, "difference": second - first, "low": low, "high": high}
    return found | {"p": p, "significant": p < 0.05}


def describe(row: Row) -> str:
    remarks = {"bleu": row["signature"], "chrf": row["chrf_signature"], "lag": "seconds"}
    lines = [f"{name:8}{row[key]:6.2f}  {remarks.get(key, '')}".rstrip() for key, name in _NAMES.items() if key in row]
    return "\n".join([*lines, f"{row['lines']} lines{', resegmented' * bool(row['resegmented'])}"])


def verdict(rows: Sequence[Row], first: Path, second: Path) -> str:
    def one(row: Row) -> str:
        name, difference = _NAMES[str(row["metric"])], float(row["difference"])
        if not row["significant"]:
            return f"By {name}, no difference is shown."
        return f"By {name}, {second if difference > 0 else first} is better."

    return " ".join(map(one, rows))
