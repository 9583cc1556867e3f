"""NVIDIA's Parakeet TDT: a FastConformer and a transducer that says how many frames each token takes."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from workers.compute.batch import Group, Span
from workers.compute.weights import Weights
from workers.models.conformer import Conformer, frame_rows
from workers.models.predictor import Memory, Predictor
from workers.recognition.model import LONGEST_WORD_FRAMES, LONGEST_WORD_LETTERS, MARKS, Decode, Place, Rows, Word
from workers.streaming.model import FRAME_SAMPLES, WINDOW_FRAMES, Encode

# Parakeet cannot be told the language, and on a short window it may take one for another.
_SCRIPTS = ["LATIN", "CYRILLIC", "GREEK"]
_SCRIPT_OF = {"bg": 1, "ru": 1, "uk": 1, "el": 2}


@dataclass
class _Search:
    """One request's greedy decoding."""

    request: Decode
    frame: int
    memory: Memory
    tokens_here: int = 0
    words: list[Word] = field(default_factory=list)

    @property
    def running(self) -> bool:
        return self.frame < self.request.first + len(self.request.rows)

    @property
    def rule(self) -> int:
        """The row of the table of banned tokens."""
        return 2 * _SCRIPT_OF.get(self.request.language, 0) + (not self.words)

    def write(self, piece: str, score: float, start: int) -> None:
        after, end = Place(self.frame, self.memory), max(self.frame, start + 1)
        last = self.words[-1] if self.words else None
        if last and not last.text:  # A bare word boundary.
            self.words[-1] = Word(piece.strip(), last.start, end, last.score + score, after)
        elif (
            not last
            or piece.startswith(" ")
            or start - last.start > LONGEST_WORD_FRAMES
            or len(last.text) > LONGEST_WORD_LETTERS
        ):
            self.words.append(Word(piece.strip(), start, end, score, after))
        elif any(map(str.isalnum, piece)):
            self.words[-1] = Word(last.text + piece, last.start, end, last.score + score, after)
        else:
            self.words[-1] = last._replace(text=last.text + piece, after=after)


class Parakeet:
    bare, overconfidence = False, 1.0

    def __init__(
        self, weights: Weights, config: Mapping[str, Any], tokenizer: Tokenizer, languages: Sequence[str]
    ) -> None:
        self.languages, self._device, self._tokenizer = languages, weights.device, tokenizer
        self._blank, self._durations = config["blank_token_id"], config["durations"]
        self._size, self._most_at_a_frame = config["vocab_size"], config["max_symbols_per_step"]
        self._pieces = [(tokenizer.id_to_token(token) or "<unused>").replace("▁", " ") for token in range(self._size)]
        self._encoder = Conformer(weights / "encoder", config["encoder_config"])
        self._projector, self._joint = weights.linear("encoder_projector"), weights.linear("joint.head")
        self._predictor = Predictor(weights / "decoder", config["num_decoder_layers"], self._blank)
        self._bans = _bans(self._pieces, self._blank).to(self._device.where)

    def encode(self, requests: Sequence[Encode]) -> list[Rows]:
        spans = [Span.of_window(one.state_slot, one.keep, len(one.audio) // FRAME_SAMPLES) for one in requests]
        samples = [frame_rows(one.audio, one.keep) for one in requests]
        return self._device.run(self._encoder_pass, spans, samples, WINDOW_FRAMES)

    def decode(self, requests: Sequence[Decode]) -> list[list[Word]]:
        """All requests take each step together."""
        searches = [_Search(one, int(one.place.frame), one.place.state or self._predictor.empty()) for one in requests]
        while running := [one for one in searches if one.running]:
            self._predictor.compute([one.memory for one in running])
            rows = np.stack(
                [
                    np.append(one.request.rows[one.frame - one.request.first] + one.memory.output, np.float32(one.rule))
                    for one in running
                ]
            )
            choices = self._device.apply(self._choose, rows).tolist()
            for search, (token, score, duration) in zip(running, choices, strict=True):
                self._advance(search, int(token), score, self._durations[int(duration)])
        return [[word for word in one.words if word.text.strip(MARKS)] for one in searches]

    def likelihoods(self, stretch: Decode, texts: Sequence[str]) -> list[float]:
        frames = stretch.rows[int(stretch.place.frame) - stretch.first :]
        return [self._likelihood(frames, stretch.place.state or self._predictor.empty(), text) for text in texts]

    def _likelihood(self, frames: Rows, memory: Memory, text: str) -> float:
        """Summed over every way to spread the tokens over the frames."""
        tokens, memories = self._tokenizer.encode(text, add_special_tokens=False).ids, [memory]
        for token in tokens:
            self._predictor.compute(memories[-1:])
            memories.append(memories[-1].after(token))
        self._predictor.compute(memories[-1:])
        rows = np.concatenate(
            [
                np.pad(frames + one.output, ((0, 0), (0, 1)), constant_values=token)
                for one, token in zip(memories, [*tokens, self._blank], strict=True)
            ]
        )
        scores = self._device.apply(self._weigh, rows).reshape(len(memories), len(frames), -1)
        reached = np.full((len(memories) + 1, len(frames) + max(self._durations)), -np.inf)
        reached[0, 0], steps = 0, np.array(self._durations)
        for written, frame in np.ndindex(scores.shape[:2]):
            token, blank, *durations = scores[written, frame]
            onward = reached[written, frame] + np.array(durations)
            np.logaddexp.at(reached[written], frame + np.maximum(steps, 1), onward + blank)
            np.logaddexp.at(reached[written + 1], frame + steps, onward + token)
        return float(np.logaddexp.reduce(reached[len(tokens), len(frames) :]))

    def _advance(self, search: _Search, token: int, score: float, duration: int) -> None:
        start, search.tokens_here = search.frame, search.tokens_here + 1
        if duration or token == self._blank or search.tokens_here == self._most_at_a_frame:
            search.frame, search.tokens_here = start + max(duration, 1), 0
        if token != self._blank:
            search.memory = search.memory.after(token)
            search.write(self._pieces[token], score, start)

    def _encoder_pass(self, groups: Sequence[Group], samples: Tensor) -> Tensor:
        return self._projector(self._encoder(groups, samples)).float()

    def _join(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The logits of tokens and of durations. A row's last number is not for the model."""
        logits = self._joint(rows[:, :-1].relu().to(self._device.dtype)).float()
        return logits[:, : self._size], logits[:, self._size :]

    def _choose(self, _: Sequence[Group], rows: Tensor) -> Tensor:
        tokens, durations = self._join(rows)
        score, token = (tokens.log_softmax(-1) + self._bans[rows[:, -1].long()]).max(-1)
        return torch.stack([token.float(), score, durations.argmax(-1).float()], dim=1)

    def _weigh(self, _: Sequence[Group], rows: Tensor) -> Tensor:
        """The log probabilities of the token that a row names, of the blank, and of each duration."""
        tokens, durations = (logits.log_softmax(-1) for logits in self._join(rows))
        return torch.cat([tokens.gather(1, rows[:, -1:].long()), tokens[:, self._blank, None], durations], dim=1)


def _bans(pieces: Sequence[str], blank: int) -> Tensor:
    """For each script, what to add to tokens' scores: within a text, and where a word must begin."""
    scripts = [{unicodedata.name(letter).split()[0] for letter in piece if letter.isalpha()} for piece in pieces]
    markup = torch.tensor([piece.startswith("<") and piece.endswith(">") for piece in pieces])
    inner = torch.tensor([not piece.startswith(" ") for piece in pieces])
    rows = []
    for script in _SCRIPTS:
        banned = markup | torch.tensor([bool(found - {script, "LATIN"}) for found in scripts])
        rows += [banned, banned | inner]
    bans = torch.stack(rows) * -1e4
    bans[:, blank] = 0
    return bans
