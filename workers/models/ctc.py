"""wav2vec2 with a CTC head: a letter or a blank every 20 ms, with neither case nor punctuation."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from protocol.languages import word_gap
from workers.compute.batch import Group, Span
from workers.compute.weights import Weights
from workers.models.wav2vec2 import POSITIONS, Wav2Vec2
from workers.recognition.model import LONGEST_WORD_FRAMES, LONGEST_WORD_LETTERS, Decode, Place, Rows, Word
from workers.streaming.model import FRAME_SAMPLES, WINDOW_FRAMES, Encode


class Ctc:
    bare, overconfidence = True, 5.0

    def __init__(
        self,
        weights: Weights,
        config: Mapping[str, Any],
        letters: Sequence[str],
        languages: Sequence[str],
        *,
        normalise: bool = True,
    ) -> None:
        """`letters` has each token's text: a space between words, and nothing for the blank and other markup."""
        self._letters, self.languages, self._blank = letters, languages, int(config["pad_token_id"])
        self._device, self._tokens = weights.device, {letter: token for token, letter in enumerate(letters)}
        self._encoder = Wav2Vec2(weights / "wav2vec2", config, normalise=normalise)
        self._head = weights.linear("lm_head")

    def encode(self, requests: Sequence[Encode]) -> list[Rows]:
        spans = [Span.of_window(one.state_slot, one.keep, len(one.audio) // FRAME_SAMPLES) for one in requests]
        samples = [self._encoder.frame_rows(one.audio, one.keep) for one in requests]
        return self._device.run(self._pass, spans, samples, WINDOW_FRAMES)

    def decode(self, requests: Sequence[Decode]) -> list[list[Word]]:
        return [self._words(one) for one in requests]

    def likelihoods(self, stretch: Decode, texts: Sequence[str]) -> list[float]:
        scores = torch.from_numpy(self._from_place(stretch))

        def likelihood(text: str) -> float:
            """A stretch may or may not hold the gaps before and after its words."""
            tokens, gap = self._spell(text), self._spell(" ")
            ways = [
                torch.tensor(before + tokens + after, dtype=torch.long) for before in ([], gap) for after in ([], gap)
            ]
            length = torch.tensor(len(scores))
            losses = [F.ctc_loss(scores, way, length, torch.tensor(len(way)), self._blank, "sum") for way in ways]
            return float((-torch.stack(losses)).logsumexp(0))

        return [likelihood(text) for text in texts]

    def _spell(self, text: str) -> list[int]:
        """A text's tokens. A hyphen is a gap, and other characters that the model cannot write are left out."""
        return [self._tokens[letter] for letter in text.lower().replace("-", " ") if letter in self._tokens]

    def _pass(self, groups: Sequence[Group], frames: Tensor) -> Tensor:
        return self._head(self._encoder(groups, frames)).float().log_softmax(-1).view(len(frames), -1)

    def _from_place(self, request: Decode) -> Rows:
        return request.rows.reshape(-1, len(self._letters))[round((request.place.frame - request.first) * POSITIONS) :]

    def _words(self, request: Decode) -> list[Word]:
        scores, spaced = self._from_place(request), bool(word_gap(request.language))
        best = scores.argmax(1)
        changes = np.flatnonzero(np.diff(best, prepend=-1, append=-1)).tolist()
        words: list[Word] = []
        within = False
        for first, last in pairwise(changes):
            letter, score = self._letters[best[first]], float(scores[first:last, best[first]].max())
            start, end = (request.place.frame + position / POSITIONS for position in (first, last))
            if letter == " ":
                within = False
            elif letter and within:
                word = words[-1]
                words[-1] = Word(word.text + letter, word.start, end, word.score + score, Place(end))
                within = end - word.start < LONGEST_WORD_FRAMES and len(word.text) < LONGEST_WORD_LETTERS
            elif letter:
                if words:  # Letters move a little from one encoding to the next, so the place between is mid-gap.
                    words[-1] = words[-1]._replace(after=Place((words[-1].end + start) * POSITIONS // 2 / POSITIONS))
                words.append(Word(letter, start, end, score, Place(end)))
                within = spaced
        return words
