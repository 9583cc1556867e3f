"""Rewrites a segment as it grows, so that what was committed never changes."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Edits(NamedTuple):
    edits: list[Edit]  # In order, and none overlapping.
    open_from: int  # Words that are still to come may change the text from here on.


class Editor(Protocol):
    def edits(self, text: str, start: int, settled: int | None) -> Edits:
        """For the text from `start` on. What follows `settled` may yet change. With None, the text is complete."""


def applied(text: str, edits: Iterable[Edit], start: int = 0, end: int | None = None) -> str:
    pieces, end = [], len(text) if end is None else end
    for edit in edits:
        if start <= edit.start and edit.end <= end:
            pieces += [text[start : edit.start], edit.text]
            start = edit.end
    return "".join([*pieces, text[start:end]])


class Rewriting:
    """One editor's work on one segment in one language, which has spaces between its words."""

    def __init__(self) -> None:
        self._read, self._written = "", ""

    def update(self, editor: Editor, committed: str, draft: str, *, final: bool) -> tuple[str, str]:
        """The committed text and the draft, rewritten."""
        if not committed.startswith(self._read):  # The segment has started afresh.
            self._read, self._written = "", ""
        text, start = " ".join(filter(None, [committed, draft])), len(self._read)
        edits, open_from = editor.edits(text, start, None if final else len(committed))
        end = len(text) if final else max(start, self._word_end(text, edits, min(open_from, len(committed))))
        self._read, self._written = text[:end], self._written + applied(text, edits, start, end)
        return self._written, applied(text, edits, end).strip()

    @staticmethod
    def _word_end(text: str, edits: list[Edit], at: int) -> int:
        """The last one up to `at` that is inside no edit."""
        while at and (
            text[at - 1].isspace() or text[at : at + 1].strip() or any(edit.start < at < edit.end for edit in edits)
        ):
            at -= 1
        return at
