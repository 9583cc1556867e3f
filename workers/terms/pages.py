"""What every kind of material is read into."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import regex

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif")


class Page(NamedTuple):
    text: str
    title: str = ""  # The whole document's, if this page states it.
    scanned: bool = False


class Picture(NamedTuple):
    """A picture that fills most of a page."""

    page: int
    read: Callable[[], str]


def line_key(line: str) -> str:
    """The same for a footer on every page, whatever its page number."""
    return regex.sub(r"(?<![\p{L}\d-])\d+|\s+", "", line)


def own_letters(texts: Sequence[str]) -> Iterator[int]:
    """How many letters each page has, apart from the headers and footers that most pages have."""
    keys = [set(map(line_key, text.splitlines())) for text in texts]
    counts = Counter(key for page in keys for key in page)
    for page in keys:
        yield sum(sum(map(str.isalpha, key)) for key in page if counts[key] <= max(2, len(texts) / 2))
