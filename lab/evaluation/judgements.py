"""What raters and students said, as means with 95% intervals."""

import math
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean, stdev

from nltk.metrics.agreement import AnnotationTask
from nltk.metrics.distance import binary_distance, interval_distance
from scipy.stats import norm, t

from lab.archive import archived
from lab.evaluation.answers import Judgement
from lab.evaluation.sheets import Key
from lab.report import Row
from protocol.catalogue import Catalogue
from protocol.records import Rating
from protocol.settings import Settings


def summarise(key: Key, judgements: Sequence[Judgement]) -> dict[str, list[Row]]:
    """Raters of one sentence are not independent, so intervals are over sentences."""
    groups: dict[tuple[str, ...], list[Judgement]] = {}
    for one in sorted(judgements, key=lambda one: [key.systems.index(name) for name in one.systems]):
        groups.setdefault(one.systems, []).append(one)
    rows: list[Row] = []
    for systems, group in groups.items():
        means = list(sentence_means(group).values())
        size: Row = {"sentences": len(means), "answers": len(group)}
        if key.kind == "ratings":
            rows.append({"system": systems[0], **size, **_five_point_mean(means)})
        else:
            values = [one.value for one in group]
            counts = {"wins": values.count(1), "ties": values.count(0.5), "losses": values.count(0)}
            rows.append({"system": systems[0], "against": systems[1], **size, **counts, **_win_rate(means)})
    raters: Row = {"raters": len({one.rater for one in judgements}), "answers": len(judgements)}
    raters |= {"unanswered": len(key.questions) - len(judgements), "alpha": _alpha(key, judgements)}
    return {"results": rows, "agreement": [raters]}


def sentence_means(judgements: Iterable[Judgement]) -> dict[int, float]:
    values: dict[int, list[float]] = {}
    for one in judgements:
        values.setdefault(one.line, []).append(one.value)
    return {line: fmean(each) for line, each in values.items()}


def _five_point_mean(values: Sequence[float]) -> Row:
    mean, count = fmean(values), len(values)
    if count < 2:
        return {"mean": mean, "low": math.nan, "high": math.nan}
    margin = float(t.ppf(0.975, count - 1)) * stdev(values) / math.sqrt(count)
    return {"mean": mean, "low": max(1.0, mean - margin), "high": min(5.0, mean + margin)}


def _win_rate(shares: Sequence[float]) -> Row:
    """Wilson's interval, which stays honest at a clean sweep. Ties and several raters make it err on the wide side."""
    rate, count, z = fmean(shares), len(shares), float(norm.ppf(0.975))
    centre = (rate * count + z**2 / 2) / (count + z**2)
    margin = z * math.sqrt(rate * (1 - rate) * count + z**2 / 4) / (count + z**2)
    return {"win_rate": rate, "low": centre - margin, "high": centre + margin}


def _alpha(key: Key, judgements: Sequence[Judgement]) -> float:
    """Krippendorff's, over the questions that several raters answered. It is undefined if all answers are the same."""
    raters: dict[tuple[int, tuple[str, ...]], list[Judgement]] = {}
    for one in judgements:
        raters.setdefault((one.line, one.systems), []).append(one)
    shared = [(one.rater, n, one.value) for n, group in enumerate(raters.values()) if len(group) > 1 for one in group]
    if len({value for *_, value in shared}) < 2:
        return math.nan
    return float(AnnotationTask(shared, interval_distance if key.kind == "ratings" else binary_distance).alpha())


async def students_ratings(settings: Settings, lecture: str) -> list[Row]:
    async with archived(settings, lecture) as (log, record):
        return list(_by_question(await Catalogue(log).ratings(record.code)))


def _by_question(ratings: Sequence[Rating]) -> Iterator[Row]:
    """Each question, for each language that students read and for all together."""
    languages = sorted({one.lang for one in ratings})
    for question in ("quality", "understood"):
        for language in [*languages, *["all"] * (len(languages) > 1)]:
            answers = [getattr(one, question) for one in ratings if language in ("all", one.lang)]
            if values := [value for value in answers if value]:
                counts = {str(point): values.count(point) for point in range(1, 6)}
                yield (
                    {"question": question, "lang": language, "answers": len(values)} | _five_point_mean(values) | counts
                )
