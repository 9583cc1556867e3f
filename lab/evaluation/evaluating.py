"""`simulect eval run`, from the test set to the report."""

import logging
from collections.abc import Sequence
from pathlib import Path

from lab.evaluation.page import write_page
from lab.evaluation.results import score_run
from lab.evaluation.running import Run
from lab.evaluation.testsets import Choice, load_test_set
from lab.report import Row, machine, show, to_json, write_lines
from protocol.errors import SimulectError
from protocol.settings import Settings

logger = logging.getLogger(__name__)


async def evaluate(paths: Sequence[Path], choice: Choice, runs: Sequence[Run], *, as_json: bool) -> None:
    items, directions, out = load_test_set(paths, choice), [], runs[0].out
    if runs[0].live and (untimed := next((item for item in items if not item.times), None)):
        raise SimulectError(f"Lag needs each line's times. Add {untimed.name}.times.tsv, or leave --live out.")
    for run in runs:
        await run.play(items)
        for direction in score_run(run, items):
            direction.export(run.folder)
            directions.append(direction)
    totals, models = [one.total for one in directions], _models(runs[0].settings)
    recordings = [row for one in directions for row in one.by_recording]
    scores = to_json({"machine": machine(), "models": models, "results": totals, "recordings": recordings})
    write_lines(out / "scores.json", [scores])
    write_page(directions, ", ".join(path.absolute().name for path in paths), models, out / "report.html")
    if as_json:
        print(scores)
    else:
        show({"results": list(map(_without_signatures, totals))}, as_json=False)
    logger.info("The report is %s", out / "report.html")


def _models(settings: Settings) -> list[str]:
    speech = settings.speech if settings.asr else settings.speech_model
    return [name for name in (speech, settings.asr, *settings.mt) if name]


def _without_signatures(row: Row) -> Row:
    return {key: value for key, value in row.items() if not key.endswith("signature")}
