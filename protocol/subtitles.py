"""Final segments as SRT or WebVTT."""

import html
import math
import textwrap
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from typing import Literal

import pysubs2

from protocol.events import Segment

LINE_CHARACTERS, CUE_LINES = 42, 2


def subtitle_file(segments: Iterable[Segment], file_format: Literal["srt", "vtt"]) -> str:
    subtitles = pysubs2.SSAFile()
    for segment in segments:
        for start, end, lines in _cues(segment):
            text = r"\N".join(_literal(line, file_format) for line in lines)
            subtitles.append(pysubs2.SSAEvent(round(1000 * start), round(1000 * end), text))
    return subtitles.to_string(file_format)


def _cues(segment: Segment) -> Iterator[tuple[float, float, list[str]]]:
    """Lines of even length, so that no cue is a lone word. Each cue gets its text's share of the time."""
    text = " ".join(segment.text.split())
    most_lines = CUE_LINES * math.ceil(len(textwrap.wrap(text, LINE_CHARACTERS)) / CUE_LINES)
    lines = textwrap.wrap(text, LINE_CHARACTERS)
    if len(lines) > 1:
        narrower = (
            textwrap.wrap(text, width, break_long_words=False)
            for width in range(len(text) // most_lines, LINE_CHARACTERS)
        )
        lines = next(
            (one for one in narrower if len(one) <= most_lines and max(map(len, one)) <= LINE_CHARACTERS), lines
        )
    cues = [lines[at : at + CUE_LINES] for at in range(0, len(lines), CUE_LINES)]
    ends = list(accumulate((sum(map(len, cue)) for cue in cues), initial=0))
    times = [segment.start + (segment.end - segment.start) * end / max(ends[-1], 1) for end in ends]
    return ((start, end, cue) for (start, end), cue in zip(pairwise(times), cues, strict=True))


def _literal(line: str, file_format: str) -> str:
    """Signs that a player would take for markup become look-alikes, where the format cannot escape them."""
    line = line.translate(str.maketrans("{}\\", "\uff5b\uff5d\uff3c"))
    return (
        html.escape(line, quote=False) if file_format == "vtt" else line.translate(str.maketrans("<>", "\uff1c\uff1e"))
    )
