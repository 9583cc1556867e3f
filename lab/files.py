"""`simulect bench file`: how fast and how well a recording is translated when nothing waits for a speaker."""

import json
import logging
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from lab.live import model_options
from lab.measures import chrf
from lab.peer import FILE_NAME, Peer
from lab.processes import SIMULECT
from lab.report import Row
from lab.samples import Sample
from protocol.audio import write_wav
from protocol.errors import SimulectError
from protocol.settings import Settings

_PEER_BEAMS = {"default": 5, "greedy": 1}

logger = logging.getLogger(__name__)


def time_file(settings: Settings, samples: Sequence[Sample], peer: Peer | None) -> list[Row]:
    """The samples are joined into one file, and each system is given that by its command."""
    source, target = samples[0].source, samples[0].target
    if any((one.source, one.target) != (source, target) or target not in one.references for one in samples):
        raise SimulectError(
            f"Every recording needs to be in {source}, with a reference in {target}. Leave the others out."
        )
    lines = [line for sample in samples for line in sample.references[target].lines]
    seconds = sum(sample.seconds for sample in samples)

    def row(system: str, total: float, working: float, text: str) -> Row:
        return {
            "system": system,
            "audio_seconds": seconds,
            "seconds": total,
            "seconds_once_loaded": working,
            "chrf": chrf(text, lines),
        }

    with TemporaryDirectory(prefix="simulect-") as folder:
        path = Path(folder, "joined.wav")
        write_wav(path, (sample.pcm for sample in samples))
        languages = ["--from", source, "--to", target]
        total, working, events = _time(
            [*SIMULECT, "translate", str(path), *languages, "--format", "jsonl", *model_options(settings)]
        )
        rows = [
            row(
                "Simulect",
                total,
                working,
                " ".join(one["committed"] for one in map(json.loads, events) if one["final"]),
            )
        ]
        if not peer:
            return rows
        if target != "en":
            logger.info("%s is left out: it translates only into English.", FILE_NAME)
            return rows
        for name, beams in _PEER_BEAMS.items():
            peer_total, peer_working, text = _time(peer.file_command(path, source, beams))
            ratios = {"times_ours": peer_total / total, "times_ours_once_loaded": peer_working / working}
            rows.append(row(f"{FILE_NAME}, {name}", peer_total, peer_working, " ".join(text)) | ratios)
    return rows


def _time(command: list[str]) -> tuple[float, float, list[str]]:
    """The seconds in all, those after the first line, and the lines after it."""
    began = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stdout
        process.stdout.readline()
        loaded, lines = time.monotonic(), list(process.stdout)
    if process.returncode:
        raise SimulectError(f"{Path(command[0]).name} failed with status {process.returncode}. See its message above.")
    return time.monotonic() - began, time.monotonic() - loaded, lines
