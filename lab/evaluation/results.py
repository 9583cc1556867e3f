"""A run's events, scored, and written out for other tools."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import yaml

from lab.evaluation.running import Run
from lab.evaluation.scores import Passage, line_up, score_passages, signatures
from lab.evaluation.testsets import Item
from lab.evaluation.texts import Hypothesis, hypothesis_of
from lab.report import Row, write_lines
from lab.screen import split_words
from protocol.languages import word_gap


@dataclass(frozen=True)
class Direction:
    """What one system wrote in one language, for all recordings that are spoken in one language."""

    system: str
    source: str
    language: str
    passages: list[tuple[Item, Passage]]

    @cached_property
    def total(self) -> Row:
        return self._row(self.passages) | signatures(self.language, 1)

    @cached_property
    def by_recording(self) -> list[Row]:
        recordings: dict[str, list[tuple[Item, Passage]]] = {}
        for item, passage in self.passages:
            recordings.setdefault(item.recording, []).append((item, passage))
        return [{"recording": name, **self._row(passages)} for name, passages in recordings.items()]

    def _row(self, passages: Sequence[tuple[Item, Passage]]) -> Row:
        lines = [line for _, passage in passages for line in passage.references[0]]
        return {
            "system": self.system,
            "source": self.source,
            "lang": self.language,
            "minutes": sum(item.duration for item, _ in passages) / 60,
            "lines": len(lines),
            "words": sum(len(split_words(line, self.language)) for line in lines),
            **score_passages([passage for _, passage in passages], self.language),
        }

    def export(self, folder: Path) -> None:
        """Lines for `eval compare` and `eval sheets`, and OmniSTEval's three inputs."""
        folder /= f"{self.source}-{self.language}"
        for optional in "source.txt", "segments.yaml":  # An earlier run's would have other lines.
            (folder / optional).unlink(missing_ok=True)
        write_lines(folder / "hypothesis.txt", [line for _, passage in self.passages for line in passage.lines])
        write_lines(folder / "reference.txt", [line for _, one in self.passages for line in one.references[0]])
        if all(len(item.references.get(self.source, ())) == len(one.lines) for item, one in self.passages):
            write_lines(
                folder / "source.txt", [line for one, _ in self.passages for line in one.references[self.source]]
            )
        write_lines(folder / "instances.log", [json.dumps(self._instance(*one)) for one in self.passages])
        if all(item.times for item, _ in self.passages):
            segments = [
                {"wav": f"{item.name}.wav", "offset": round(start, 3), "duration": round(end - start, 3)}
                for item, _ in self.passages
                for start, end in item.times or ()
            ]
            write_lines(folder / "segments.yaml", yaml.safe_dump(segments, default_flow_style=None).splitlines())

    def _instance(self, item: Item, passage: Passage) -> dict[str, object]:
        """SimulEval's format, in milliseconds. Without spaces in a language, its units are characters."""
        gap, length = word_gap(self.language), round(1000 * item.duration)
        prediction = gap.join(word for line in passage.lines for word in line.split())
        instance: dict[str, object] = {
            "source": [f"{item.name}.wav"],
            "prediction": prediction,
            "source_length": length,
        }
        if passage.screen:
            elapsed = [
                round(1000 * word.seconds) for word in passage.screen.words for _ in (" " if gap else word.text.strip())
            ]
            instance |= {"delays": [min(at, length) for at in elapsed], "elapsed": elapsed}
        return instance


def score_run(run: Run, items: Sequence[Item]) -> Iterator[Direction]:
    """Translations come before transcripts."""
    found: dict[tuple[str, str], list[tuple[Item, Passage]]] = {}
    for item in items:
        events = run.events(item)
        for language, lines in item.references.items():
            shown = hypothesis_of((event for event in events if event.lang == language), language)
            hypothesis = shown if run.live else Hypothesis(shown.lines)
            found.setdefault((item.source, language), []).append(
                (item, line_up(hypothesis, [lines], language, item.times))
            )
    for source, language in sorted(found, key=lambda pair: (pair[0] == pair[1], pair)):
        yield Direction(run.name, source, language, found[source, language])
