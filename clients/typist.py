"""Gives a lecture that is only text."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from clients.giver import Giver
from protocol.errors import SimulectError
from protocol.files import read_text
from protocol.messages import AHEAD_TEXTS, MOST_TYPED_CHARACTERS, Acknowledge, Started, Typed
from protocol.typed import typed_segments

_MOST_FILE_BYTES = 20 << 20
_LONGEST_SEGMENT = 2000  # For text with no sentence ends.


def read_texts(path: Path, language: str) -> list[str]:
    """A file's segments, with an empty line after each, in as few messages as hold them."""
    if path.is_file() and path.stat().st_size > _MOST_FILE_BYTES:
        raise SimulectError(f"{path} is larger than {_MOST_FILE_BYTES >> 20} MiB. Split it.")
    texts = [""]
    segments = typed_segments(read_text(path), language)
    for line in (part for one in segments for part in textwrap.wrap(one, _LONGEST_SEGMENT, break_on_hyphens=False)):
        if len(texts[-1]) + len(line) + 2 > MOST_TYPED_CHARACTERS:
            texts.append("")
        texts[-1] += f"{line}\n\n"
    if not (texts := [text for text in texts if text.strip()]):
        raise SimulectError(f"{path} has no text. Check that it is the right file.")
    return texts


class Typist(Giver):
    def __init__(self, server: str, key: str, texts: Sequence[str], language: str, targets: Sequence[str]) -> None:
        super().__init__(server, key=key, source=language, targets=targets, audio=None)
        self._texts = texts
        self._released = self._sent = self._stored = 0

    async def _capture(self, started: Started) -> None:
        await self.prepare(started)
        self._released = len(self._texts)

    def _resume(self, started: Started) -> None:
        self._sent = started.typed

    def _take(self) -> str | None:
        if self._sent >= min(self._released, self._stored + AHEAD_TEXTS):
            return None
        self._sent += 1
        return Typed(number=self._sent - 1, text=self._texts[self._sent - 1]).model_dump_json()

    def _acknowledge(self, message: Acknowledge) -> None:
        self._stored = max(self._stored, message.typed)

    @property
    def _all_sent(self) -> bool:
        return self._sent >= self._released

    @property
    def _all_stored(self) -> bool:
        return self._stored >= self._released
