"""One sentence's translation, from its first draft to its final form. Nothing here does I/O."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from protocol.languages import word_gap
from workers.mt.cuts import halves
from workers.mt.endings import forms
from workers.mt.glossary import Glossary
from workers.mt.guard import Guard, Means, place_of, replace_spans
from workers.mt.model import Decode, Model, Reading, Score, Task
from workers.mt.spans import Span, find_spans
from workers.mt.words import Word, alike, as_words, group, said_again, spell, tokens_of

_LETTER = regex.compile(r"\p{L}")
_LAST_MARKS = " .,;:?!…。，？！"
_SHORTEST_SHARE = 0.4  # Of the source's tokens. A shorter translation of a long sentence has left something out.


@dataclass(frozen=True)
class Policy:
    beam: int = 2  # For drafts too, as their words mostly stay.
    hidden_words: int = 4  # A draft's last words guess at what has not been said yet.
    # A shown word stays unless the model, having read more, gives a token of it a log probability below this.
    draft_doubt: float = -6
    final_doubt: float = -4
    open_words: int = 14  # How many stay uncommitted, besides those for the source's draft.


class Sentence:
    def __init__(self, model: Model, source: str, target: str, policy: Policy) -> None:
        self._model, self._source, self._target, self._policy = model, source, target, policy
        self._guard = Guard(target, model.pieces.knows)
        self._read: tuple[str, bool] | None = None
        self.words: list[Word] = []
        self.committed = 0  # So many of the words never change.

    def update(self, text: str, glossary: Glossary, *, complete: bool) -> Task[None]:
        text = self._model.pieces.plain(text if complete else text.rstrip(_LAST_MARKS))
        if self._read != (text, complete):
            self._read = text, complete
            yield from self._finish(text, glossary) if complete else self._draft(text, glossary)

    def commit(self, share: float) -> None:
        """`share` of the source will not change."""
        self.committed = max(self.committed, int(share * len(self.words)) - self._policy.open_words)

    def _draft(self, text: str, glossary: Glossary) -> Task[None]:
        if len(group(self._model.pieces.source(text), frozenset())) <= self._policy.hidden_words:
            return
        words = yield from self._guarded(text, self._spans(text, glossary), self._policy.draft_doubt)
        if words is not None:
            kept = alike(words, self.words)
            self.words = words[: max(kept, self.committed, len(words) - self._policy.hidden_words)]

    def _finish(self, text: str, glossary: Glossary) -> Task[None]:
        spans, words = self._spans(text, glossary), None
        if _LETTER.search(replace_spans(text, [(span, "") for span in spans])):
            words = yield from self._guarded(text, spans, self._policy.final_doubt)
            if words is None and (parts := halves(text)):
                words = yield from self._in_parts(parts, glossary)
        if words is None:  # Better the lecturer's own words than a loop or nothing.
            words = self._after_committed(as_words(replace_spans(text, [(one, one.wanted) for one in spans])))
        for span in self._guard.missing(spell(words), spans):
            place = max(self.committed, place_of(span, text, len(words)))
            words.insert(place, Word(word_gap(self._target) + span.wanted, []))
        self.words = words

    def _in_parts(self, parts: Sequence[str], glossary: Glossary) -> Task[list[Word]]:
        words = []
        for text in parts:
            part = Sentence(self._model, self._source, self._target, self._policy)
            yield from part.update(text, glossary, complete=True)
            words += part.words
        return self._after_committed(words)

    def _after_committed(self, words: list[Word]) -> list[Word]:
        committed = self.words[: self.committed]
        return committed + words[said_again(words, committed) :]

    def _spans(self, text: str, glossary: Glossary) -> list[Span]:
        return find_spans(text, self._source, self._target, glossary, self._model.pieces.knows)

    def _guarded(self, text: str, spans: Sequence[Span], doubt: float) -> Task[list[Word] | None]:
        """None if the model loops or stops short."""
        while True:
            reading = self._model.reading(self._guard.rewrite(text, spans), self._source, self._target)
            kept = yield from self._believed(reading, doubt)
            tokens = yield Decode(reading, tokens_of(kept), self._policy.beam)
            if tokens is None:
                return None
            words = self._joined(kept, tokens)
            if not spell(words) or len(tokens_of(words)) < _SHORTEST_SHARE * (len(reading.source) - 10):
                return None
            if not self._guard.insist(self._guard.missing(spell(words), spans)):
                break
        if terms := [span.wanted for span in spans if span.kind == "term" and self._guard.means(span) > Means.PLAIN]:
            yield from self._inflect(words, len(kept), terms, text)
        return words

    def _inflect(self, words: list[Word], first: int, terms: Sequence[str], text: str) -> Task[None]:
        """The model chooses each term's ending, having read the sentence as it was said."""
        reading, encode = self._model.reading(text, self._source, self._target), self._model.pieces.target
        for index in range(first, len(words)):
            if choices := forms(words[index].text, terms, self._target, is_first=not index):
                before, after = spell(words[:index]), spell(words[index + 1 : index + 3])
                scores = yield Score(reading, [encode((before + form + after).strip()) for form in choices])
                words[index] = Word(max(zip(map(sum, scores), choices, strict=True))[1], words[index].tokens)

    def _believed(self, reading: Reading, doubt: float) -> Task[list[Word]]:
        """The shown words up to the first that the model no longer believes in."""
        if len(self.words) == self.committed:
            return self.words
        (scores,) = yield Score(reading, [tokens_of(self.words)])
        end = len(tokens_of(self.words[: self.committed]))
        for index, word in enumerate(self.words[self.committed :], self.committed):
            start, end = end, end + len(word.tokens)
            if min(scores[start:end], default=doubt) <= doubt:
                return self.words[:index]
        return self.words

    def _joined(self, kept: list[Word], tokens: list[str]) -> list[Word]:
        new: list[Word] = []
        for word in group(tokens, self._model.card.special):
            if new and self._guard.is_split_code(new[-1].text, word.text):
                new[-1] = Word(new[-1].text + word.text, new[-1].tokens + word.tokens)
            else:
                new.append(word)
        new = [Word(self._guard.restore(text), tokens) for text, tokens in new]
        if kept and new and word_gap(self._target) and not new[0].text.startswith(" "):
            if len(kept) > self.committed:  # The last word goes on.
                return [*kept[:-1], Word(kept[-1].text + new[0].text, kept[-1].tokens + new[0].tokens), *new[1:]]
            if new[0].text[:1].isalnum():
                new[0] = Word(" " + new[0].text, new[0].tokens)
        return kept + new
