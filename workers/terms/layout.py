"""Where a glossary's headings are, and which column is which."""

from collections.abc import Sequence
from typing import NamedTuple

from protocol.errors import SimulectError
from workers.terms import columns
from workers.terms.columns import COMMON_LANGUAGES, IGNORED, KEEP, MISHEARD, TERM, TRANSLATION

_MOST_TITLE_ROWS = 10


class Row(NamedTuple):
    number: int
    cells: list[str]


def is_heading(cells: Sequence[str], language: str) -> bool:
    """ "Begriff, term" and "Vogel, keep" are entries."""
    roles = [columns.role_of_heading(cell, language) for cell in cells if cell]
    if len(roles) == 1:
        return roles[0] in (TERM, language)
    meant = [role for role in roles if role != IGNORED]
    return len(set(meant)) > 1 or (len(meant) == 1 and meant[0] in (TERM, MISHEARD, TRANSLATION, *COMMON_LANGUAGES))


def heading_index(rows: list[Row], language: str) -> int | None:
    """What stands above the headings is a title, so it has fewer cells or an empty row below it."""
    widths = [sum(map(bool, row.cells)) for row in rows[:_MOST_TITLE_ROWS]]
    for index, width in enumerate(widths):
        is_set_off = not index or rows[index].number > rows[index - 1].number + 1
        is_placed = is_set_off or max(widths[:index]) < width
        if is_placed and (width > 1 or (max(widths) == 1 and index < 3)) and is_heading(rows[index].cells, language):
            return index
    return None


def column_roles(headings: list[str], body: list[Row], name: str, language: str) -> list[str]:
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
    unknown = [
        index for index, role in enumerate(roles[:1]) if role == IGNORED and any(map(str.isalpha, "".join(table[0])))
    ]
    if not (candidates := plain + others + unnamed + unknown):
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
