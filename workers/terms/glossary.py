"""A lecturer's glossary: a term a row, how it may be misheard, and its translations or "keep"."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex
from pydantic import ValidationError

from protocol.errors import SimulectError
from protocol.files import read_text
from protocol.sheets import ZIP_MARK, Rows, read_sheets
from protocol.terms import MOST_TERMS, Term
from workers.terms import columns
from workers.terms.columns import IGNORED, KEEP, KEEP_WORDS, MISHEARD, TERM, TRANSLATION
from workers.terms.limits import too_long

_YES = KEEP_WORDS | {"yes", "y", "x", "true", "1", "ja", "j", "wahr", "behalten", "✓", "✔"}
_NO = {"no", "n", "false", "0", "nein", "falsch"}
_NOTHING = {"", "-", "–", "—", "?", "n/a", "#n/a", "#nv"}
_ARROW = regex.compile(r"\s*(?:→|->|=>|\s=\s)\s*")
_BULLET = regex.compile(r"^(?:[-*•]|\d+[.)])\s+")
_TITLE = regex.compile(r"(?i)(?:glossar|glossary|terminolog|fachbegriffe|wortliste|vocabulary)")
_MOST_TITLE_ROWS = 10


class _Row(NamedTuple):
    number: int
    cells: list[str]


def read_glossary(data: bytes, name: str, language: str) -> list[Term]:
    """Of a workbook, every sheet that has headings, or else the first."""
    sheets = [rows for sheet in _sheets(data, name, language) if (rows := _numbered(sheet))]
    headed = [rows for rows in sheets if _heading_index(rows, language) is not None]
    terms: dict[str, tuple[int, Term]] = {}
    for rows in headed or sheets[:1]:
        for number, term in _entries(rows, name, language):
            first, known = terms.get(term.text.casefold(), (number, None))
            terms[term.text.casefold()] = (
                first,
                _joined(known, term, f"Rows {first} and {number} of {name}") if known else term,
            )
            if len(terms) > MOST_TERMS:
                raise too_long(name, MOST_TERMS, "terms")
    if not terms:
        raise SimulectError(f"{name} has no terms. Write one term a row.")
    return [term for _, term in terms.values()]


def _sheets(data: bytes, name: str, language: str) -> list[Rows]:
    if name.lower().endswith((".txt", ".md")) and not data.startswith(ZIP_MARK):
        # In a plain list, a comma or a quotation mark is part of a term.
        lines = read_text(data, name).split("\n")
        filled = [line for line in lines if line.strip()]
        has_columns = sum("," in line for line in filled) * 2 > len(filled) or regex.search(
            r"\S *[;\t|]", "\n".join(filled)
        )
        if not has_columns and not (filled and _is_heading(filled[0].split(","), language) and "," in filled[0]):
            return [[_ARROW.split(_BULLET.sub("", line.strip())) for line in lines]]
    return read_sheets(data, name)


def _numbered(sheet: Rows) -> list[_Row]:
    rows = [_Row(number, cells) for number, cells in enumerate(sheet, 1) if any(cells)]
    return [row for row in rows if not regex.match(r"#\s*\S", row.cells[0])]


def _is_heading(cells: Sequence[str], language: str) -> bool:
    roles = [columns.role_of_heading(cell, language) for cell in cells if cell]
    meant = [role for role in roles if role != IGNORED]
    return len(meant) > 1 or (meant == [TERM] or meant == [language] == roles[:1])


def _heading_index(rows: list[_Row], language: str) -> int | None:
    """Only rows with fewer cells, as a title's, may stand above the headings."""
    widths = [sum(map(bool, row.cells)) for row in rows[:_MOST_TITLE_ROWS]]
    found = [
        index
        for index, width in enumerate(widths)
        if (max(widths[:index], default=0) <= 2 if width > 1 else index < 2 and max(widths) == 1)
        and _is_heading(rows[index].cells, language)
    ]
    return found[0] if found else None


def _entries(rows: list[_Row], name: str, language: str) -> Iterator[tuple[int, Term]]:
    index = _heading_index(rows, language)
    if index is None:
        is_title = sum(map(bool, rows[0].cells)) == 1 and _TITLE.search("".join(rows[0].cells))
        headings, body = [], rows[1:] if is_title else rows
    else:
        headings, body = rows[index].cells, [row for row in rows[index + 1 :] if row.cells != rows[index].cells]
    roles = _roles(headings, body, name, language)
    for number, cells in body:
        if len(cells) > len(roles):
            raise SimulectError(
                f"Row {number} of {name} has more cells than there are headings. "
                "Add the heading, or put a cell that has a comma in quotation marks."
            )
        if term := _term(list(zip(roles, cells, strict=False)), f"Row {number} of {name}"):
            yield number, term


def _roles(headings: list[str], body: list[_Row], name: str, language: str) -> list[str]:
    width = len(headings) or max((len(row.cells) for row in body), default=0)
    table = [[row.cells[index] if index < len(row.cells) else "" for row in body] for index in range(width)]
    roles = [columns.role_of_heading(cell, language) if cell else TRANSLATION for cell in headings or [""] * width]
    for index, cells in enumerate(table):
        is_unused = not any(cells) or all(cell.isdigit() for cell in cells if cell)
        if is_unused and roles[index] not in (KEEP, TERM) and body:
            roles[index] = IGNORED
        elif roles[index] == IGNORED and (meant := columns.nearest_heading(headings[index])):
            raise SimulectError(f"{name} has the heading {headings[index]!r}, which is unknown. Is it {meant!r}?")
    # "Name" and "source" are the term's headings only for want of a better one.
    plain = [
        index
        for index, role in enumerate(roles)
        if role == TERM and headings[index].casefold() not in ("name", "source")
    ]
    others = [index for wanted in (language, TERM) for index, role in enumerate(roles) if role == wanted]
    unnamed = [
        index for index, role in enumerate(roles) if role == TRANSLATION and not any(headings[index : index + 1])
    ]
    if not (candidates := plain + others + unnamed):
        if not body:
            return roles
        raise SimulectError(f'{name} has no column of terms in the spoken language. Head one "term" or "{language}".')
    roles = [IGNORED if role in (TERM, language) else role for role in roles]
    roles[candidates[0]] = TERM
    for index in (index for index, role in enumerate(roles) if role == TRANSLATION):
        role = columns.role_of_cells(list(zip(table[candidates[0]], table[index], strict=True)), language)
        if role is None or (role == MISHEARD and any(headings[index : index + 1])):
            raise SimulectError(
                f"It is not clear what column {index + 1} of {name} holds. Give the columns headings: "
                '"term", "misheard", and for each translation its language, such as "English".'
            )
        roles[index] = role
    return roles


def _term(cells: list[tuple[str, str]], where: str) -> Term | None:
    text, keep = "", False
    misheard: list[str] = []
    translations: dict[str, str] = {}
    for role, cell in cells:
        folded = cell.casefold()
        if role == IGNORED or folded in _NOTHING or (role == KEEP and folded in _NO):
            continue
        if role == TERM:
            text = _phrase(cell)
        elif folded in (_YES if role == KEEP else KEEP_WORDS):
            keep = True
        elif role == KEEP:
            raise SimulectError(f'{where} has {cell[:40]!r} under "keep". Write "yes", or leave it empty.')
        elif role == MISHEARD:
            misheard += filter(None, map(_phrase, regex.split(r"[,;|\n]|\s/\s", cell)))
        else:
            translations.setdefault(role, _phrase(cell))
    if not text:
        if misheard or translations:
            raise SimulectError(f"{where} has no term. Fill it in, or delete the row.")
        return None
    return _checked(where, text=text, misheard=list(dict.fromkeys(misheard)), translations=translations, keep=keep)


def _phrase(cell: str) -> str:
    return " ".join(regex.sub(r"[\xad\u200b\ufeff]", "", cell).split())


def _joined(known: Term, new: Term, where: str) -> Term:
    for language, translation in new.translations.items():
        if known.translations.get(language, translation).casefold() != translation.casefold():
            raise SimulectError(f"{where} translate {known.text!r} differently into {language}. Keep one of them.")
    return _checked(
        where,
        text=known.text,
        misheard=list(dict.fromkeys(known.misheard + new.misheard)),
        translations=new.translations | known.translations,
        keep=known.keep or new.keep,
    )


def _checked(where: str, **fields: object) -> Term:
    try:
        return Term.model_validate(fields)
    except ValidationError:
        raise SimulectError(
            f"{where}: a cell has more than 200 characters, a control character, or more than 20 misheard forms. "
            "Shorten it."
        ) from None
