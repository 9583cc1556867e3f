"""How typed text becomes segments."""

import re
from collections.abc import Iterator
from itertools import pairwise

from protocol.sentences import sentences

_LONGEST_LINE = 1000  # A longer one is a paragraph.
_WRAPPING_WIDTHS = range(55, 133)
_SENTENCE_END = re.compile(r"[.!?:…][\"'“”«»)]*$")


def typed_segments(text: str, language: str) -> Iterator[str]:
    """A line each. A paragraph, in one long line or wrapped by an editor, gives a sentence each."""
    for block in re.split(r"\n\s*\n", text.strip()):
        lines = [" ".join(line.split()) for line in block.split("\n")]
        if _is_wrapped(lines):
            yield from sentences(" ".join(lines), language)
        else:
            for line in filter(None, lines):
                yield from sentences(line, language) if len(line) > _LONGEST_LINE else [line]


def _is_wrapped(lines: list[str]) -> bool:
    """Most lines then break in mid-sentence, each where the next word would hardly have fitted."""
    width = max(map(len, lines))
    broken = [(line, after) for line, after in pairwise(lines) if not _SENTENCE_END.search(line)]
    full = all(len(line) + 1 + len(after.partition(" ")[0]) > 0.9 * width for line, after in broken)
    return (
        full and width in _WRAPPING_WIDTHS and 2 * len(broken) >= len(lines) and bool(_SENTENCE_END.search(lines[-1]))
    )
