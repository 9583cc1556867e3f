"""Translates segments with a model on this machine."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from protocol.languages import word_gap
from protocol.messages import Service
from workers.mt.cuts import sentence_ends, tidy
from workers.mt.jobs import Job, Limits, Translation
from workers.mt.model import Model, Task
from workers.mt.words import spell
from workers.mt.writing import Policy, Sentence


@dataclass
class _Passage:
    """A segment's sentences in one target language."""

    job: Job
    sentences: list[Sentence] = field(default_factory=list)
    settled: list[float] = field(default_factory=list)  # Each one's share that is committed in the source.

    def translation(self) -> Translation:
        gap, final = word_gap(self.job.target), self.job.segment.final
        committed = whole = ""
        for sentence, share in zip(self.sentences, self.settled, strict=True):
            if committed == whole:
                if final or share > 1:
                    sentence.committed = len(sentence.words)
                sentence.commit(min(1, share))
                committed = _joined(committed, spell(sentence.words[: sentence.committed]), gap)
            whole = _joined(whole, spell(sentence.words), gap)
        draft = whole[len(committed) :]
        if gap:  # A draft begins a word, so a mark that follows the committed text is not shown yet.
            draft = draft.partition(gap)[2] if committed else draft
        return Translation(committed, draft, self)


def _joined(text: str, sentence: str, gap: str) -> str:
    return gap.join(filter(None, [text, sentence.lstrip()]))


@dataclass(frozen=True)
class LocalTranslator:
    model: Model
    description: str
    limits: Limits
    policy: Policy = field(default_factory=Policy)

    @property
    def services(self) -> list[Service]:
        return [
            Service(media="text", source=sorted(one.sources), target=sorted(one.targets))
            for one in self.model.card.directions
        ]

    def translate(self, jobs: Sequence[Job]) -> list[Translation]:
        passages = [self._passage(job) for job in jobs]
        self.model.run([task for passage in passages for task in self._tasks(passage)])
        return [passage.translation() for passage in passages]

    @staticmethod
    def _passage(job: Job) -> _Passage:
        """A segment that has started afresh in the source does so in the translation."""
        last: _Passage | None = job.memory
        goes_on = last and job.segment.committed.startswith(last.job.segment.committed)
        return _Passage(job, last.sentences if last and goes_on else [])

    def _tasks(self, passage: _Passage) -> list[Task[None]]:
        job, sentences, tasks = passage.job, passage.sentences, []
        text, settled = tidy(job.segment.text), len(tidy(job.segment.committed))
        ends = sentence_ends(text, job.segment.lang)
        del sentences[len(ends) :]
        for index, (start, end) in enumerate(pairwise([0, *ends])):
            if index == len(sentences):
                sentences.append(Sentence(self.model, job.segment.lang, job.target, self.policy))
            complete = job.segment.final or end < len(text)
            tasks.append(sentences[index].update(text[start:end].strip(), job.glossary, complete=complete))
            passage.settled.append(max(0, settled - start) / (end - start))
        return tasks
