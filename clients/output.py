"""Segments as a command's results."""

import os
from typing import TextIO

from protocol.errors import SimulectError
from protocol.events import Segment
from protocol.exports import Format as Format
from protocol.exports import Manuscript, export


class Output:
    """Writes the segments of one or more languages, each of which has a column number."""

    def __init__(self, stream: TextIO, output_format: Format, columns: int = 1, title: str = "") -> None:
        """Only the printable page has a title."""
        self._stream, self._format, self._columns, self._title = stream, output_format, columns, title
        self._finals: dict[int, Segment] = {}  # By their place in the output. Those written as text are dropped.
        self._written = 0

    def ready(self) -> None:
        if self._format == "jsonl":
            self.line('{"type":"ready"}')

    def line(self, text: str) -> None:
        self._write(f"{text}\n")

    def show(self, segment: Segment, column: int = 0) -> None:
        """An event is written at once. Text waits for the final segments before it, which may be filled in late."""
        place = segment.segment * self._columns + column
        if self._format == "jsonl":
            self._write(export(Manuscript([segment]), "jsonl"))
        elif segment.final and place >= self._written:
            self._finals[place] = segment
            while self._format == "txt" and (following := self._finals.pop(self._written, None)):
                self._written += 1
                self._write(export(Manuscript([following]), "txt"))

    def finish(self) -> None:
        if self._format not in ("txt", "jsonl"):
            finals = [self._finals[place] for place in sorted(self._finals)]
            self._write(export(Manuscript(finals, self._title), self._format))

    def _write(self, text: str) -> None:
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            with open(os.devnull, "w") as nowhere:  # Python would flush again as it exits, and complain.
                os.dup2(nowhere.fileno(), self._stream.fileno())
            if isinstance(error, BrokenPipeError):
                raise
            raise SimulectError(f"Cannot write the results: {error.strerror}. Send them elsewhere.") from None
