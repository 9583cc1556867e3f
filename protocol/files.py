"""Text files, as people save them."""

import codecs
import unicodedata
from pathlib import Path

from protocol.errors import SimulectError


def read_text(file: Path | bytes, name: str = "The file") -> str:
    """UTF-8, or UTF-16 with its mark as Windows saves it. Any other encoding would be a guess."""
    if isinstance(file, Path):
        name = str(file)
    try:
        data = file.read_bytes() if isinstance(file, Path) else file
        text = data.decode("utf-16" if data.startswith((codecs.BOM_LE, codecs.BOM_BE)) else "utf-8-sig")
    except OSError as error:
        raise SimulectError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise SimulectError(f"{name} is not text in UTF-8. Save it with that encoding.")
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
