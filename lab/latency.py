"""`simulect bench latency`: lag, erasure and quality, ours and the peer's, one after the other in one run."""

import asyncio
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Any

from lab.live import live_service
from lab.measures import Scores, score
from lab.peer import LIVE_NAME, Peer
from lab.report import Row
from lab.samples import Sample
from lab.screen import Screen
from protocol.settings import PaceName, Settings

_STAGGER_SECONDS = 2.7  # Between the starts of lectures with the same audio, so that their pauses do not coincide.

logger = logging.getLogger(__name__)


@dataclass
class Latency:
    also: Sequence[str] = ()  # Languages that run too, and are not scored.
    results: list[Row] = field(default_factory=list)
    services: list[Row] = field(default_factory=list)
    _peers: dict[tuple[str, str], Scores] = field(default_factory=dict)

    async def run_peer(self, peer: Peer, samples: Sequence[Sample]) -> None:
        for sample in samples:
            for language, reference in sample.references.items():
                if peer.can_write(sample, language):
                    logger.info("%s: %s into %s, %.0f s", LIVE_NAME, sample.name, language, sample.seconds)
                    scores = self._peers[sample.name, language] = score(await peer.play(sample, language), reference)
                    self.results.append(_row(sample, language, LIVE_NAME, scores))

    async def run_live(self, settings: Settings, samples: Sequence[Sample], lectures: int) -> None:
        """Several lectures play the same recording, a little apart. Their scores are averaged."""
        system = _name(settings.pace, f"{lectures} lectures" * (lectures > 1))
        async with live_service(
            settings.model_copy(update={"slots": lectures}) if lectures > 1 else settings
        ) as service:
            at_start = service.server.gigabytes
            for sample in samples:
                logger.info("%s: %s, %.0f s", system, sample.name, sample.seconds)
                self._add(
                    sample,
                    system,
                    await asyncio.gather(
                        *(service.play(sample, n * _STAGGER_SECONDS, self.also) for n in range(lectures))
                    ),
                )
            self.services.append(
                {
                    "system": system,
                    "ready_seconds": service.server.ready_seconds,
                    "gb_at_start": at_start,
                    "gb_at_end": service.server.gigabytes,
                }
            )

    def run_simulated(self, settings: Settings, samples: Sequence[Sample]) -> None:
        from lab.simulation import simulate
        from workers.loading import load_named_engine

        engine = load_named_engine(settings.model_copy(update={"slots": 1}))
        for sample in map(Sample.untranslated, samples) if settings.asr else samples:
            self._add(sample, _name(settings.pace, "simulated"), [simulate(engine, sample)])

    def _add(self, sample: Sample, system: str, lectures: Sequence[Mapping[str, Screen]]) -> None:
        for language, reference in sample.references.items():
            each = [asdict(score(screens[language], reference)) for screens in lectures]
            scores = Scores(**{name: fmean(one[name] for one in each) for name in each[0]})
            self.results.append(
                _row(sample, language, system, scores) | dict(self._against_peer(sample, language, scores))
            )

    def _against_peer(self, sample: Sample, language: str, ours: Scores) -> Iterator[tuple[str, Any]]:
        """A translation that the peer cannot make is held against the lag of the peer's transcript."""
        same = self._peers.get((sample.name, language))
        if timed := same or self._peers.get((sample.name, sample.source)):
            yield "lag_ratio", ours.lag / timed.lag
        if same and language != sample.source:
            yield "chrf_gain", ours.chrf - same.chrf
        elif same and same.wer:
            yield "wer_ratio", ours.wer / same.wer


def _name(pace: PaceName, remark: str) -> str:
    return ", ".join(filter(None, [f"Simulect {pace}", remark]))


def _row(sample: Sample, language: str, system: str, scores: Scores) -> Row:
    return {"recording": sample.name, "source": sample.source, "lang": language, "system": system} | asdict(scores)
