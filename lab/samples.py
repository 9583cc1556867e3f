"""Recordings with references: `NAME.flac`, `NAME.LANG.txt` with a line a segment, and `NAME.times.tsv`."""

import logging
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import langcodes

from lab.measures import Reference
from protocol.audio import Recording
from protocol.errors import SimulectError
from protocol.files import exists, read_text
from protocol.languages import parse_language
from protocol.pcm import WORKER_FORMAT

_MEDIA = "aac aif aiff avi flac m4a m4v mkv mov mp3 mp4 mpeg mpg oga ogg opus wav webm wma wmv".split()  # noqa: SIM905

logger = logging.getLogger(__name__)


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

    def untranslated(self) -> Sample:
        if not (reference := self.references.get(self.source)):
            raise SimulectError(f"{self.name} has no transcript, and a recogniser writes nothing else. Add one.")
        return replace(self, target=self.source, references={self.source: reference})


def spoken_recordings(path: Path, source: str | None) -> Iterator[tuple[Path, str]]:
    """A file, or a folder's audio and video, each with its language. A name such as `de-talk` may give that."""
    if not exists(path):
        raise SimulectError(f"There is no {path}. Check the path.")
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if path.is_dir() and (file.suffix.lower()[1:] not in _MEDIA or file.name.startswith(".")):
            continue
        named = file.name[:2] if re.match(r"[a-z]{2}-", file.name) and langcodes.tag_is_valid(file.name[:2]) else None
        if not (spoken := source or named):
            raise SimulectError(f"The name {file.name} does not begin with its language, as in de-talk. Give --from.")
        if path.is_dir() and named not in (None, spoken):
            logger.info("Left out %s, whose name says that it is in %s. To take it, name the file.", file.name, named)
        else:
            yield file, spoken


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
    """Unicode's other separators stay inside a line, as for the tools that made the corpora."""
    return read_text(path).removesuffix("\n").split("\n")


def filled_lines(path: Path) -> list[str]:
    return [" ".join(line.split()) for line in read_lines(path) if line.strip()]


def read_times(path: Path) -> list[tuple[float, float]]:
    """Under a row of headings or none. A comma is a decimal mark, unless it may part thousands."""
    times, lines = [], filled_lines(path) or [""]
    for line in lines[len(lines) > 1 and not re.search(r"\d", lines[0]) :]:
        try:
            start, end = map(float, re.sub(r",(?!\d{3}\b)", ".", re.sub('[";]', " ", line)).split())
        except ValueError:
            start = end = math.nan
        if not 0 <= start < end < math.inf:
            raise SimulectError(f"{path} has the line {line[:40]!r}. Write a start and an end in seconds, like 1.5 4.")
        times.append((start, end))
    return times


def require_distinct_names(recordings: Iterable[tuple[str, Path]]) -> None:
    seen: dict[str, Path] = {}
    for name, audio in recordings:
        if other := seen.get(name.casefold()):
            raise SimulectError(f"{other} and {audio} have the same name. Rename one, or leave it out.")
        seen[name.casefold()] = audio
