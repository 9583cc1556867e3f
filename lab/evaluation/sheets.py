"""`simulect eval sheets`: blind, shuffled sheets for raters, and the key that says what each row is."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Literal

from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font
from openpyxl.worksheet.datavalidation import DataValidation
from pydantic import BaseModel

from lab.evaluation.scores import line_up
from lab.evaluation.texts import read_hypothesis, read_references, reference_language
from lab.report import write_lines, writing
from protocol.errors import SimulectError
from protocol.sheets import write_csv

Kind = Literal["ratings", "pairs"]
KEY_FILE, SHEETS_FOLDER = "key.json", "sheets"
ANSWERS = {"ratings": ["1", "2", "3", "4", "5"], "pairs": ["A", "B", "tie"]}
QUESTIONS = {"ratings": "rating (1 = useless, 5 = perfect)", "pairs": "better (A, B or tie)"}
_ID_LETTERS, _ID_LENGTH = "bcdfghjkmnpqrstvwxz", 7  # No spreadsheet takes these for a number, a date or a word.
_MOST_ROWS = 20_000


class Question(BaseModel):
    rater: int
    line: int
    systems: list[str]  # In the order shown.


class Key(BaseModel):
    kind: Kind
    systems: list[str]
    questions: dict[str, Question]


@dataclass(frozen=True)
class Study:
    source: list[str]
    reference: list[str] | None
    systems: dict[str, list[str]]


def read_study(files: Sequence[Path], source: Path, reference: Path | None, language: str | None) -> Study:
    texts = read_references([source, *filter(None, [reference])])
    spoken = [number for number, lines in enumerate(zip(*texts, strict=True)) if all(lines)]
    language = reference_language(language, reference, texts[1]) if reference else language or ""
    systems = {}
    for name, file in zip(system_names(files), files, strict=True):
        hypothesis = read_hypothesis(file, language)
        if same := hypothesis.as_lines(len(texts[0])):
            systems[name] = [same[number] for number in spoken]
        elif reference:
            systems[name] = line_up(hypothesis, [[texts[1][number] for number in spoken]], language).lines
        else:
            raise SimulectError(f"{file} does not have the lines of {source}. Give a --reference to cut it by.")
    kept = [[lines[number] for number in spoken] for lines in texts]
    return Study(kept[0], kept[1] if reference else None, systems)


def system_names(files: Sequence[Path]) -> list[str]:
    """The files' names up to the first dot, or as much more as tells them apart."""
    for names in ([file.name.partition(".")[0] for file in files], [file.stem for file in files], map(str, files)):
        if len(distinct := list(dict.fromkeys(names))) == len(files):
            return distinct
    raise SimulectError("A translation is given twice. Name each file once.")


@dataclass(frozen=True)
class Design:
    kind: Kind
    raters: int
    sentences: int
    seed: int | None = None
    star: bool = False  # Whether to pair only the first system with each other one.


def write_sheets(study: Study, design: Design, out: Path, suffix: str) -> int:
    """Every rater gets the same questions, in an order and with sides of their own. Returns how many."""
    if (out / KEY_FILE).exists() or (out / SHEETS_FOLDER).exists():
        raise SimulectError(f"{out} has sheets already, and their answers would be lost. Choose another --out.")
    names, chance = list(study.systems), random.Random(design.seed)
    shown = [list(one) for one in combinations(names, 2 if design.kind == "pairs" else 1)]
    if not (shown := [one for one in shown if not design.star or one[0] == names[0]]):
        raise SimulectError("A pair needs two translations. Give another file.")
    lines = chance.sample(range(len(study.source)), min(design.sentences, len(study.source)))
    if (count := len(lines) * len(shown)) > _MOST_ROWS:
        raise SimulectError(f"A sheet would have {count} rows, and the limit is {_MOST_ROWS}. Give fewer --sentences.")
    texts = {"source": study.source} | ({"reference": study.reference} if study.reference else {})
    header = ["id", *texts, *(["A", "B"] if design.kind == "pairs" else ["translation"]), QUESTIONS[design.kind]]
    key = Key(kind=design.kind, systems=names, questions={})
    for rater in range(1, design.raters + 1):
        rows = []
        for systems in shown:
            for turn, line in enumerate(chance.sample(lines, len(lines)), rater):  # Each side comes first as often.
                while (code := "".join(chance.choices(_ID_LETTERS, k=_ID_LENGTH))) in key.questions:
                    pass
                order = systems[:: -1 if turn % 2 else 1]
                key.questions[code] = Question(rater=rater, line=line + 1, systems=order)
                columns = [*texts.values(), *(study.systems[name] for name in order)]
                rows.append([code, *(column[line] for column in columns), ""])
        chance.shuffle(rows)
        with writing(out / SHEETS_FOLDER / f"rater-{rater}.{suffix}") as partial:
            if suffix == "xlsx":
                _workbook([header, *rows], ANSWERS[design.kind]).save(partial)
            else:
                with partial.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark.
                    write_csv([header, *rows], file)
    write_lines(out / KEY_FILE, [key.model_dump_json()])
    return count


def _workbook(rows: Sequence[Sequence[str]], answers: Sequence[str]) -> Workbook:
    book = Workbook()
    sheet = book.worksheets[0]
    for row in rows:
        sheet.append([ILLEGAL_CHARACTERS_RE.sub(" ", text) or None for text in row])
    for cells in sheet.iter_rows():
        for cell in cells:
            cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(bold=cell.row == 1)
            if cell.value:
                cell.data_type = "s"  # Or a sentence that begins with = would be a formula.
    letters = "ABCDEF"[: len(rows[0])]
    for letter in letters:
        sheet.column_dimensions[letter].width = {letters[0]: 10, letters[-1]: 18}.get(letter, 45)
    choices = DataValidation(type="list", formula1=f'"{",".join(answers)}"', showErrorMessage=True, allow_blank=True)
    choices.add(f"{letters[-1]}2:{letters[-1]}{len(rows)}")
    sheet.add_data_validation(choices)
    sheet.freeze_panes = "A2"
    return book
