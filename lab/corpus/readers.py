"""A corpus's segments, checked. Evaluation, statistics and training all read through here."""

import hashlib
import math
import wave
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from lab.corpus.layouts import Fault, Listed, Place, Split, find_splits
from protocol.audio import Recording
from protocol.errors import SimulectError
from protocol.languages import parse_language
from protocol.pcm import SAMPLE_BYTES, SAMPLE_RATE, WORKER_FORMAT

LONGEST_SECONDS = 30  # What XSTNet is trained on.
TEST_SPLITS = ("tst-COMMON", "test")
_OVERHANG_SECONDS = 0.5  # Published times are rounded, and so is a compressed file's length.
_NAMED_FAULTS = 3


@dataclass(frozen=True, slots=True)
class Utterance:
    audio: Path
    offset: float
    duration: float
    transcript: str
    translation: str
    speaker: str
    place: Place

    def pcm(self) -> bytes:
        return read_audio(self.audio, self.offset, self.duration)


@dataclass(frozen=True)
class Corpus:
    """One split in one pair of languages."""

    split: Split
    utterances: list[Utterance] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)

    def require_sound(self, remedy: str) -> None:
        if self.faults:
            more = f"; and {len(self.faults) - _NAMED_FAULTS} more" if len(self.faults) > _NAMED_FAULTS else ""
            raise SimulectError(f"{'; '.join(map(str, self.faults[:_NAMED_FAULTS]))}{more}. {remedy}")


def choose_split(folder: Path, names: Sequence[str], source: str | None = None, target: str | None = None) -> Split:
    """The one split that has one of these names, and these languages as far as they are given."""
    splits = require_splits(folder)
    source, target = source and parse_language(source), target and parse_language(target)
    found = [
        one for one in splits if one.name in names and source in (None, one.source) and target in (None, one.target)
    ]
    if len(found) != 1:
        choices = ", ".join(f"{one.source}-{one.target} {one.name}" for one in found or splits)
        raise SimulectError(
            f"{folder} has {'several splits' if found else 'no split'} named {' or '.join(names)} in "
            f"{source or 'any language'} → {target or 'any language'}. Choose from: {choices}."
        )
    return found[0]


def require_splits(folder: Path) -> list[Split]:
    if not (splits := find_splits(folder)):
        raise SimulectError(
            f"There is no corpus at {folder}. Name a folder laid out as MuST-C, CoVoST 2 or Augmented LibriSpeech."
        )
    return splits


def read_corpus(split: Split, *, longest_seconds: float = math.inf, recordings: int | None = None) -> Corpus:
    """Bad rows are left out and listed. `recordings` stops after that many audio files."""
    corpus, lengths = Corpus(split), dict[Path, float | str]()
    for row in split.rows():
        if isinstance(row, Fault):
            corpus.faults.append(row)
            continue
        if row.audio not in lengths:
            if len(lengths) == recordings:
                break
            lengths[row.audio] = _length(row.audio)
        if isinstance(length := lengths[row.audio], str):
            corpus.faults.append(Fault(row.place, length))
            continue
        span = row.span or (0.0, length)
        if fault := next(_faults(row, *span, length, longest_seconds), None):
            corpus.faults.append(fault)
        else:
            transcript, translation = (" ".join(line.text.split()) for line in (row.transcript, row.translation))
            corpus.utterances.append(Utterance(row.audio, *span, transcript, translation, row.speaker, row.place))
    return corpus


def _length(audio: Path) -> float | str:
    """In seconds, or why it cannot be told."""
    if not audio.is_file():
        return f"the audio {audio} is missing"
    try:
        return audio_seconds(audio)
    except SimulectError:
        return f"{audio} is not audio, or is empty"


def _faults(row: Listed, offset: float, duration: float, length: float, longest_seconds: float) -> Iterator[Fault]:
    for name, line in ("transcript", row.transcript), ("translation", row.translation):
        if not line.text.strip():
            yield Fault(line.place, f"the {name} is empty")
    if not duration > 0:
        yield Fault(row.place, "the segment is empty")
    if not (0 <= offset < length and offset + duration <= length + _OVERHANG_SECONDS):
        yield Fault(row.place, f"the segment lies outside its audio, which has {length:.1f} s")
    if duration > longest_seconds:
        yield Fault(row.place, f"the segment has {duration:.1f} s, and the limit is {longest_seconds:g}")


def audio_seconds(path: Path) -> float:
    recording = Recording(path)
    return recording.seconds or WORKER_FORMAT.seconds(sum(map(len, recording)))


def audio_digest(path: Path) -> str:
    """Of its content, since a WAV file that was filtered keeps its size."""
    return _digest(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _digest(path: Path, _version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_audio(path: Path, offset: float, duration: float) -> bytes:
    """In the workers' format. A WAV file that has it already, as the corpora's do, is read in place."""
    with suppress(wave.Error, EOFError, OSError), wave.open(str(path)) as file:
        if file.getparams()[:3] == (1, SAMPLE_BYTES, SAMPLE_RATE):
            file.setpos(round(offset * SAMPLE_RATE))
            return bytes(file.readframes(round(duration * SAMPLE_RATE)))
    start = WORKER_FORMAT.offset(offset)
    return _decoded(path, path.stat().st_mtime_ns)[start : start + WORKER_FORMAT.offset(duration)]


@lru_cache(maxsize=1)
def _decoded(path: Path, _version: int) -> bytes:
    return b"".join(Recording(path))
