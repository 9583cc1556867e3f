"""The system's score on a human scale: the test score of a person who would beat it half of the time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, variance

import numpy as np
from numpy.typing import NDArray
from scipy.stats import linregress, t

from lab.evaluation.answers import read_answers, read_number, read_table
from lab.evaluation.judgements import sentence_means
from lab.report import Row
from protocol.errors import SimulectError

Floats = NDArray[np.float64]
_FEWEST_PEOPLE = 3
_TOTALS = {"total", "totals", "grand total", "sum", "mean", "average", "summe", "gesamt", "mittelwert"}


@dataclass(frozen=True)
class Line:
    """Win rate against test score, about the people's mean score."""

    centre: float
    height: float
    slope: float
    height_margin: float
    slope_margin: float

    def rate(self, scores: Floats) -> Floats:
        return self.height + self.slope * (scores - self.centre)

    def margin(self, scores: Floats) -> Floats:
        return np.hypot(self.height_margin, self.slope_margin * (scores - self.centre))


@dataclass(frozen=True)
class Scale:
    test_scores: list[float]
    win_rates: list[float]
    line: Line

    @property
    def score(self) -> float:
        line = self.line
        return line.centre + (0.5 - line.height) / line.slope if line.slope > 1e-12 else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        """Fieller's: the scores at which the line's 95% band holds one half. A line that may be flat bounds nothing."""
        line, gap = self.line, 0.5 - self.line.height
        if math.isnan(self.score) or (steepness := line.slope**2 - line.slope_margin**2) <= 0:
            return math.nan, math.nan
        reach = math.sqrt(line.height_margin**2 * steepness + (gap * line.slope_margin) ** 2)
        return line.centre + (gap * line.slope - reach) / steepness, line.centre + (
            gap * line.slope + reach
        ) / steepness

    @property
    def outside(self) -> bool:
        return self.score < min(self.test_scores) or self.score > max(self.test_scores)

    def summary(self) -> Row:
        (low, high), lowest, highest = self.interval, min(self.test_scores), max(self.test_scores)
        if math.isnan(self.score):
            verdict = "People with higher test scores did not win more often, so the system has no score on this scale."
        else:
            verdict = f"The system's score is {self.score:.4g}"
            verdict += (
                ", but the win rate follows the test score too loosely for an interval. Add people or sentences."
                if math.isnan(low)
                else f" (95% interval {low:.4g} to {high:.4g})."
            )
        if self.outside:
            verdict += f" That lies outside the people's range, {lowest:g} to {highest:g}, so it is an extrapolation."
        people: Row = {"people": len(self.test_scores), "lowest": lowest, "highest": highest}
        return {
            "score": self.score,
            "low": low,
            "high": high,
            "outside_range": self.outside,
            **people,
            "verdict": verdict,
        }


def fit(test_scores: Sequence[float], win_rates: Sequence[float], shared_variance: float = 0) -> Scale:
    """`shared_variance` is that of an error which moves all people's rates together."""
    if len(test_scores) < _FEWEST_PEOPLE or len(set(test_scores)) < 2:
        raise SimulectError(f"A line needs at least {_FEWEST_PEOPLE} people, with different test scores. Add some.")
    centre, factor = fmean(test_scores), float(t.ppf(0.975, len(test_scores) - 2))
    found = linregress([score - centre for score in test_scores], win_rates)
    margins = factor * math.sqrt(found.intercept_stderr**2 + shared_variance), factor * float(found.stderr)
    return Scale(list(test_scores), list(win_rates), Line(centre, float(found.intercept), float(found.slope), *margins))


def fit_sentences(test_scores: Sequence[float], shares: Sequence[Mapping[int, float]]) -> Scale:
    """From each person's share of the win on each sentence.

    All people met the same sentences, so the system's luck with those moves the whole line and leaves no residual.
    """
    rates = [fmean(one.values()) for one in shares]
    by_sentence: dict[int, list[float]] = {}
    for one, rate in zip(shares, rates, strict=True):
        for line, share in one.items():
            by_sentence.setdefault(line, []).append(share - rate)
    groups, shared = [group for group in by_sentence.values() if len(group) > 1], 0.0
    if len(groups) > 1:
        between = variance(map(fmean, groups)) - fmean(variance(group) / len(group) for group in groups)
        shared = max(0.0, between) / len(groups)
    return fit(test_scores, rates, shared)


def from_counts(people: Path) -> Scale:
    scores, rates = [], []
    for place, row in _people(people, "wins", "ties", "losses").values():
        wins, ties, losses = (_count(row[column], place) for column in ("wins", "ties", "losses"))
        if not wins + ties + losses:
            raise SimulectError(f"{place}: this person has no comparisons. Take the row out.")
        scores.append(_score(row["score"], place))
        rates.append((wins + ties / 2) / (wins + ties + losses))
    return fit(scores, rates)


def from_sheets(people: Path, folder: Path) -> Scale:
    """The system is the first translation that the sheets were made from."""
    (key, judgements), listed = read_answers(folder), _people(people)
    if key.kind != "pairs":
        raise SimulectError(f"{folder} has ratings, and this needs pairs. Make the sheets with `--kind people`.")
    scores, shares = [], []
    for name in key.systems[1:]:
        if name.casefold() not in listed:
            raise SimulectError(f"{people} has no person {name}. Add their score.")
        place, row = listed[name.casefold()]
        if lost := sentence_means(one for one in judgements if one.systems == (key.systems[0], name)):
            scores.append(_score(row["score"], place))
            shares.append({line: 1 - share for line, share in lost.items()})
    return fit_sentences(scores, shares)


def _people(file: Path, *columns: str) -> dict[str, tuple[str, dict[str, str]]]:
    people: dict[str, tuple[str, dict[str, str]]] = {}
    for place, row in read_table(file, "person", "score", *columns):
        if not (name := row["person"].casefold()) or name in people:
            raise SimulectError(f"{place}: the person has no name, or is listed twice. Give each one row.")
        if name.rstrip(":") in _TOTALS:
            raise SimulectError(f"{place} sums up other rows, and would count as a person. Take it out.")
        people[name] = place, row
    return people


def _score(text: str, place: str) -> float:
    if math.isnan(score := read_number(text)):
        raise SimulectError(f"{place}: the score {text[:20]!r} is not clearly a number. Write it like 1050 or 6.5.")
    return score


def _count(text: str, place: str) -> float:
    if not (count := read_number(text)).is_integer() or count < 0:
        raise SimulectError(f"{place}: {text[:20]!r} is no count. Write a whole number, or 0.")
    return count
