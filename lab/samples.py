"""Recordings with references: `NAME.flac`, `NAME.LANG.txt` with a line a segment, and `NAME.times.tsv`."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import langcodes

from lab.measures import Reference
from protocol.audio import Recording
from protocol.errors import SimulectError
from protocol.files import read_text
from protocol.languages import parse_language
from protocol.pcm import WORKER_FORMAT

_MEDIA = "aac aif aiff avi flac m4a m4v mkv mov mp3 mp4 mpeg mpg oga ogg opus wav webm wma wmv".split()  # noqa: SIM905


@dataclass(frozen=True)
class Sample:
    name: str
    source: str
    target: str
    pcm: bytes
    references: dict[str, Reference]  # For those of the two languages that have one.

    @property
    def seconds(self) -> float:
        return WORKER_FORMAT.seconds(len(self.pcm))


def find_recordings(path: Path) -> list[Path]:
    """The file itself, or a folder's audio and video files."""
    if not path.exists():
        raise SimulectError(f"There is no {path}. Check the path.")
    files = sorted(path.iterdir()) if path.is_dir() else []
    found = [file for file in files if file.suffix.lower()[1:] in _MEDIA and not file.name.startswith(".")]
    return found if path.is_dir() else [path]


def named_language(recording: Path) -> str | None:
    """`de` for `de-talk.flac`."""
    named = re.match(r"([a-z]{2})-", recording.name)
    return named[1] if named and langcodes.tag_is_valid(named[1]) else None


def default_target(source: str) -> str:
    return "de" if source == "en" else "en"


def load_sample(argument: str, source: str | None = None, target: str | None = None) -> Sample:
    """`PATH:9-14` takes only those lines and their audio. A name such as `de-talk` gives the spoken language."""
    chosen = re.fullmatch(r"(.+):(\d+)-(\d+)", argument)
    path = Path(chosen[1] if chosen else argument)
    pcm, times = b"".join(Recording(path)), read_times(path.with_suffix(".times.tsv"))
    source = parse_language(source or path.stem.partition("-")[0])
    target = parse_language(target or default_target(source))
    first, last = (int(chosen[2]) - 1, int(chosen[3])) if chosen else (0, len(times))
    if not 0 <= first < last <= len(times):
        raise SimulectError(f"{path} has lines 1 to {len(times)}. Choose a range among them.")
    offset = times[first][0] if first else 0
    pcm = pcm[WORKER_FORMAT.offset(offset) : WORKER_FORMAT.offset(times[last - 1][1]) if last < len(times) else None]
    moved = [(start - offset, end - offset) for start, end in times[first:last]]
    references = {}
    for language in (source, target):
        if (file := path.with_suffix(f".{language}.txt")).exists():
            if len(lines := filled_lines(file)) != len(times):
                raise SimulectError(f"{file} has {len(lines)} lines for {len(times)} times. Give each line its times.")
            references[language] = Reference(lines[first:last], moved)
    if not references:
        raise SimulectError(f"No reference lies beside {path}. Add {path.stem}.{source}.txt, or check --from and --to.")
    return Sample(path.stem + (f":{first + 1}-{last}" if chosen else ""), source, target, pcm, references)


def read_lines(path: Path) -> list[str]:
    """Only a line feed ends a line, as for the tools that made the corpora."""
    return read_text(path).removesuffix("\n").split("\n")


def filled_lines(path: Path) -> list[str]:
    return [" ".join(line.split()) for line in read_lines(path) if line.strip()]


def read_times(path: Path) -> list[tuple[float, float]]:
    times = []
    for line in filled_lines(path) or [""]:
        try:
            start, end = map(float, line.replace('"', "").replace(";", " ").split())
        except ValueError:
            start = end = math.nan
        if not 0 <= start < end < math.inf:
            raise SimulectError(f"{path} has the line {line[:40]!r}. Write a start and an end in seconds, like 1.5 4.")
        times.append((start, end))
    return times
