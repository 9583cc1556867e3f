"""Files, as people save them."""

import codecs
import unicodedata
from pathlib import Path

from protocol.errors import SimulectError


def read_text(file: Path | bytes, name: str = "The file") -> str:
    """UTF-8, or UTF-16 with its mark as Windows saves it. Any other encoding would be a guess."""
    if isinstance(file, Path):
        name, file = str(file), read_bytes(file)
    try:
        text = file.decode("utf-16" if file.startswith((codecs.BOM_LE, codecs.BOM_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise SimulectError(f"{name} is not text in UTF-8. Save it with that encoding.")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def read_bytes(path: Path, most_bytes: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(most_bytes)
    except OSError as error:
        raise SimulectError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
