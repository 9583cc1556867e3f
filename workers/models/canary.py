"""NVIDIA's Canary: a FastConformer and a Transformer decoder, for 25 languages to and from English."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from workers.compute.batch import Group, Span
from workers.compute.weights import Weights
from workers.models.conformer import Conformer, frame_rows
from workers.models.decoder import Decoder, DecoderDesign
from workers.streaming.model import FRAME_SAMPLES, TEXT_TOKENS, WINDOW_FRAMES, Encode
from workers.streaming.vocabulary import Vocabulary

LANGUAGES = "bg cs da de el en es et fi fr hr hu it lt lv mt nl pl pt ro ru sk sl sv uk".split()  # noqa: SIM905
_ALIGNMENT_HEADS = [(0, 5), (1, 1), (2, 7), (3, 0), (3, 1)]


class Canary:
    # Other pairs are accepted by the model, but come out broken.
    pairs = [(a, b) for a in LANGUAGES for b in LANGUAGES if a == b or "en" in (a, b)]

    def __init__(self, weights: Weights, config: Mapping[str, Any], tokenizer: Tokenizer) -> None:
        self._device = weights.device
        self._tags = {piece: token for piece, token in tokenizer.get_vocab().items() if piece == "▁" or "|" in piece}
        self.vocabulary = _vocabulary(tokenizer, config["eos_token_id"])
        self._encoder = Conformer(weights / "model.encoder", config["encoder_config"])
        own, shape = weights / "model.decoder", config["decoder_config"]
        design = DecoderDesign(
            layers=shape["num_hidden_layers"],
            heads=shape["num_attention_heads"],
            width=shape["hidden_size"],
            activation=shape["hidden_act"],
            norms=("input_layernorm", "post_attention_layernorm", "final_layernorm"),
            attention_output="o_proj",
            feed_forward=("mlp.fc1", "mlp.fc2"),
            alignment_heads=_ALIGNMENT_HEADS,
            alignment_lead=2,
        )
        self._tokens, self._norm = own.placed("embed_tokens.weight"), own.norm("embedding_layernorm")
        self._positions = weights.device.place(_sinusoids(design.width))
        output = weights.linear("proj_out", norm="model.decoder.norm")
        self._decoder = Decoder(own, design, self._embed, output, self.vocabulary)
        self.predict = self._decoder.predict

    def prompt(self, source: str, target: str) -> list[int]:
        """The bare word boundary at its head is there in NVIDIA's toolkit. Without it, words stay untranslated."""
        tags = f"startofcontext startoftranscript emo:undefined {source} {target} pnc noitn notimestamp nodiarize"
        return [self._tags[piece] for piece in ["▁", *(f"<|{tag}|>" for tag in tags.split())]]

    def encode(self, requests: Sequence[Encode]) -> None:
        spans = [
            Span(state_slot, keep, frames, source_slot=audio_slot, source_length=frames)
            for state_slot, audio_slot, audio, keep in requests
            for frames in [len(audio) // FRAME_SAMPLES]
        ]
        self._device.run(
            self._encoder_pass, spans, [frame_rows(one.audio, one.keep) for one in requests], WINDOW_FRAMES
        )

    def _encoder_pass(self, groups: Sequence[Group], samples: Tensor) -> Tensor:
        self._decoder.remember(groups, self._encoder(groups, samples))
        return samples[:0]

    def _embed(self, tokens: Tensor, positions: Tensor) -> Tensor:
        return self._norm(self._tokens[tokens] + self._positions[positions])


def _sinusoids(width: int) -> Tensor:
    angles = torch.arange(TEXT_TOKENS)[:, None] * 10000 ** (-torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], dim=1) / math.sqrt(width)


def _vocabulary(tokenizer: Tokenizer, end: int) -> Vocabulary:
    pieces = [
        (tokenizer.id_to_token(token) or "<unused>").replace("▁", " ") for token in range(tokenizer.get_vocab_size())
    ]
    markup = {token for token, piece in enumerate(pieces) if re.fullmatch("<.+>", piece)}
    return Vocabulary(
        pieces,
        end,
        frozenset(markup - {end}),
        lambda tokens: "".join(pieces[token] for token in tokens),
        # The whole tokenizer would begin a new word after each digit.
        lambda text: [token.id for token in tokenizer.model.tokenize(text.replace(" ", "▁"))],
    )
