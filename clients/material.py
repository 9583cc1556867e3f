"""Sends a lecture's slides and glossary to the mediator, which has their terms picked out."""

import asyncio
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from clients.requests import ask
from protocol.errors import SimulectError
from protocol.files import read_bytes
from protocol.messages import LECTURER_API, Started
from protocol.terms import MOST_DOCUMENT_BYTES

_PATIENCE_SECONDS = 1200

logger = logging.getLogger(__name__)


class Material:
    def __init__(self, slides: Sequence[Path], glossaries: Sequence[Path]) -> None:
        """A mistyped path is refused before anything starts."""
        self._slides, self._glossaries = slides, glossaries
        for path in [*slides, *glossaries]:
            read_bytes(path, 0)

    async def send(self, server: str, key: str, started: Started, *, needs_glossary: bool = False) -> None:
        """The lecture goes on without a file that is refused, unless that is a glossary which it needs."""
        files: list[tuple[Literal["glossary", "material"], Path]] = [("glossary", one) for one in self._glossaries]
        for kind, path in [*files, *(("material", one) for one in self._slides)]:
            try:
                found = await _upload(f"{server}{LECTURER_API}/lectures/{started.code}/{kind}", key, path)
                logger.info("%s: %d %s.", path.name, found, "term" if found == 1 else "terms")
            except SimulectError as error:
                if needs_glossary and kind == "glossary":
                    raise
                logger.warning("Going on without %s. %s", path.name, error)


async def _upload(url: str, key: str, path: Path) -> int:
    data = await asyncio.to_thread(read_bytes, path, MOST_DOCUMENT_BYTES + 1)
    if len(data) > MOST_DOCUMENT_BYTES:
        raise SimulectError(f"{path.name} is larger than {MOST_DOCUMENT_BYTES >> 20} MiB. Use a smaller one.")
    answer = await ask("POST", url, key, params={"name": path.name}, content=data, timeout=_PATIENCE_SECONDS)
    return int(answer["found"])
