"""The open segment: which of its words are shown, which are committed, and where it ends."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from protocol.languages import word_gap
from workers.recognition.model import MARKS, Word
from workers.recognition.pace import Pace
from workers.streaming.text import ABBREVIATION
from workers.streaming.vocabulary import STOPS

_CLAUSE_FRAMES, _WORD_FRAMES, _LONGEST_FRAMES, _MOST_WORDS = 220, 300, 375, 120
_BARE_GAP_FRAMES = 7


@dataclass
class Sentence:
    language: str
    start: int
    bare: bool
    fixed: list[Word] = field(default_factory=list)
    draft: list[Word] = field(default_factory=list)

    @property
    def tokens(self) -> list[Word]:
        return self.fixed + self.draft

    @property
    def committed(self) -> int:
        return len(self.fixed)

    def spell(self, start: int = 0, end: int | None = None) -> str:
        return word_gap(self.language).join(word.text for word in self.tokens[start:end])

    def may_end(self, word: Word, following: Word, count: int) -> bool:
        """Whether the segment may end between two words, the first of which is its `count`th."""
        frames, gap = word.end - self.start, following.start - word.end
        if word.joined:
            return False
        if count >= _MOST_WORDS or (frames >= _WORD_FRAMES and gap >= (_LONGEST_FRAMES - frames) / 15):
            return True
        if self.bare:
            return gap >= _BARE_GAP_FRAMES
        if word.text.endswith(STOPS):
            return not ABBREVIATION.search(word.text) and not following.text[0].islower()
        return frames >= _CLAUSE_FRAMES and word.text[-1] in MARKS

    def first_end(self, words: Sequence[Word]) -> int | None:
        """How many of the words that follow the committed ones it would end after."""
        ends = range(1, len(words))
        return next((n for n in ends if self.may_end(words[n - 1], words[n], self.committed + n)), None)

    def show(self, words: Sequence[Word], heard: float, pace: Pace, *, ending: bool) -> None:
        """Make the draft of those words that are likely to last. Shown ones stay until sure ones replace them."""
        before, self.draft = self.draft, []
        for n, word in enumerate(words):
            age = heard - word.end
            known = n < len(before) and plain(before[n]) == plain(word)
            if not known and age < pace.reach and (age < pace.hold or word.score < -pace.doubt):
                break
            self.draft.append(word)
        if not ending and list(map(plain, self.draft)) == list(map(plain, before[: len(self.draft)])):
            self.draft += before[len(self.draft) :]


def plain(word: Word) -> str:
    return word.text.rstrip(MARKS).lower()
