"""What one document may hold and cost. docs/terms.md states these."""

from protocol.errors import SimulectError
from protocol.terms import MOST_DOCUMENT_BYTES

MOST_PAGES = 2000
MOST_PICTURE_PAGES = 200
MOST_CHARACTERS = 5_000_000
MOST_PIXELS = 50_000_000
MOST_UNPACKED_BYTES = 100 << 20  # Of the text parts in a PPTX or DOCX file, and of each picture.

MEMORY_BYTES = 1 << 30
STEP_SECONDS = 5  # Of processor time, to open a document or to read one page.
GLOSSARY_SECONDS, PICKING_SECONDS = 15, 60  # Of processor time too.
CLOCK_SECONDS = 900


def too_large(name: str) -> SimulectError:
    return SimulectError(
        f"{name} is larger than {MOST_DOCUMENT_BYTES >> 20} MiB. Split it, or save it with smaller pictures."
    )


def too_long(name: str, limit: int, unit: str) -> SimulectError:
    return SimulectError(f"{name} has more than {limit:,} {unit}. Split it, or keep only this lecture's part.")


def unreadable_format(name: str) -> SimulectError:
    return SimulectError(f"{name} is in a format that cannot be read as slides. Save it as PDF or PPTX.")
