"""Segments as a command's results."""

import os
from typing import Literal, TextIO

from protocol.errors import SimulectError
from protocol.events import Segment

Format = Literal["txt", "srt", "vtt", "jsonl"]


class Output:
    """Writes the segments of one or more languages, each of which has a column number."""

    def __init__(self, stream: TextIO, output_format: Format, columns: int = 1) -> None:
        self._stream, self._format, self._columns = stream, output_format, columns
        self._waiting: dict[tuple[int, int], Segment] = {}
        self._written = 0
        self._finals: list[Segment] = []

    def ready(self) -> None:
        if self._format == "jsonl":
            self.line('{"type":"ready"}')

    def line(self, text: str) -> None:
        self._write(f"{text}\n")

    def show(self, segment: Segment, column: int = 0) -> None:
        """An event is written at once. Text waits for the final segments before it, which may be filled in late."""
        if self._format == "jsonl":
            self.line(segment.model_dump_json())
        elif segment.final:
            self._waiting[segment.segment, column] = segment
            while following := self._waiting.pop(divmod(self._written, self._columns), None):
                self._written += 1
                if self._format != "txt":
                    self._finals.append(following)
                elif following.text.strip():
                    self.line(" ".join(following.text.split()))

    def finish(self) -> None:
        if self._format == "srt" or self._format == "vtt":
            from protocol.subtitles import subtitle_file

            self._write(subtitle_file(self._finals, self._format))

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
