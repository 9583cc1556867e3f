"""OpenAI's Whisper, in any size: transcripts in about 100 languages, and translations into English."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from tokenizers import Tokenizer
from torch import Tensor

from protocol.languages import parse_language
from workers.compute.batch import Group, Span, cast, merge_heads, split_heads
from workers.compute.weights import Weights
from workers.models.decoder import Decoder, DecoderDesign
from workers.models.mel import HOP, mel_filters
from workers.streaming.model import FRAME_SAMPLES, WINDOW_FRAMES, Encode
from workers.streaming.vocabulary import Vocabulary

_FFT = 400
_SAMPLES = WINDOW_FRAMES * FRAME_SAMPLES  # Always 30 s: given less, the decoder loops.
_POSITIONS = _SAMPLES // HOP // 2


class _EncoderLayer:
    def __init__(self, weights: Weights, heads: int) -> None:
        self._heads, self._dtype = heads, weights.device.attention_dtype(_POSITIONS)
        self._input = weights.linear(*(f"self_attn.{part}_proj" for part in "qkv"), norm="self_attn_layer_norm")
        self._output = weights.linear("self_attn.out_proj")
        self._up, self._down = weights.linear("fc1", norm="final_layer_norm"), weights.linear("fc2")

    def __call__(self, rows: Tensor) -> None:
        projected = self._input(rows).view(len(rows) // _POSITIONS, _POSITIONS, -1)
        queries, keys, values = cast(split_heads(projected, 3 * self._heads), self._dtype).chunk(3, 1)
        attended = F.scaled_dot_product_attention(queries, keys, values)
        self._output.add_to(rows, merge_heads(attended).flatten(0, 1).to(rows.dtype))
        self._up.feed_forward(rows, "gelu", self._down)


class _Encoder:
    def __init__(self, weights: Weights, config: Mapping[str, Any]) -> None:
        self._taper = torch.hann_window(_FFT, device=weights.device.where)
        self._filters = mel_filters(_FFT, config["num_mel_bins"]).T.to(weights.device.where)
        self._convolutions = [(weights.placed(f"conv{n}.weight"), weights.placed(f"conv{n}.bias"), n) for n in (1, 2)]
        self._positions, self._norm = weights.placed("embed_positions.weight"), weights.norm("layer_norm")
        heads = config["encoder_attention_heads"]
        self._layers = weights.layers(config["encoder_layers"], lambda own, _: _EncoderLayer(own, heads))

    def __call__(self, samples: Tensor) -> Tensor:
        spectra = torch.stft(samples.view(-1, _SAMPLES), _FFT, HOP, window=self._taper, return_complex=True)[..., :-1]
        log_mel = (self._filters @ (spectra.real.square() + spectra.imag.square())).clamp(min=1e-10).log10()
        signal = ((log_mel.maximum(log_mel.amax((1, 2), keepdim=True) - 8) + 4) / 4).to(self._positions.dtype)
        for weight, bias, stride in self._convolutions:
            signal = F.gelu(F.conv1d(signal, weight, bias, stride, padding=1))
        rows = (signal.mT + self._positions).flatten(0, 1).contiguous()
        for layer in self._layers:
            layer(rows)
        return self._norm(rows)


class Whisper:
    def __init__(
        self,
        weights: Weights,
        config: Mapping[str, Any],
        generation: Mapping[str, Any],
        tokenizer: Tokenizer,
    ) -> None:
        self._device, self._generation = weights.device, generation
        self.vocabulary = _vocabulary(tokenizer, generation, config["vocab_size"])
        self._languages = {parse_language(tag[2:-2]): token for tag, token in generation.get("lang_to_id", {}).items()}
        layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
        self.pairs = [(language, language) for language in self._languages or ["en"]]
        if layers == config["encoder_layers"]:  # Those with a cut-down decoder, like turbo, cannot translate.
            self.pairs += [(language, "en") for language in self._languages if language != "en"]
        named_heads = [(layer, head) for layer, head in generation.get("alignment_heads", []) if layer < layers]
        design = DecoderDesign(
            layers=layers,
            heads=heads,
            width=config["d_model"],
            activation="gelu",
            norms=("self_attn_layer_norm", "encoder_attn_layer_norm", "final_layer_norm"),
            attention_output="out_proj",
            feed_forward=("fc1", "fc2"),
            alignment_heads=named_heads
            or [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)],
            positions_per_frame=_POSITIONS // WINDOW_FRAMES,
            pads_audio=True,
        )
        own = weights / "model.decoder"
        self._encoder = _Encoder(weights / "model.encoder", config)
        self._tokens, self._positions = own.placed("embed_tokens.weight"), own.placed("embed_positions.weight")
        output = own.linear("embed_tokens", norm="layer_norm")
        self._decoder = Decoder(own, design, self._embed, output, self.vocabulary)
        self.predict = self._decoder.predict

    def prompt(self, source: str, target: str) -> list[int]:
        start, plain = self._generation["decoder_start_token_id"], self._generation["no_timestamps_token_id"]
        if not self._languages:
            return [start, plain]
        task = self._generation["task_to_id"]["transcribe" if source == target else "translate"]
        return [start, self._languages[source], task, plain]

    def encode(self, requests: Sequence[Encode]) -> None:
        spans = [Span(0, 0, _POSITIONS, source_slot=one.audio_slot, source_length=_POSITIONS) for one in requests]
        padded = [np.pad(one.audio, (0, _SAMPLES - len(one.audio))).reshape(_POSITIONS, -1) for one in requests]
        self._device.run(self._encoder_pass, spans, padded, _POSITIONS)

    def _encoder_pass(self, groups: Sequence[Group], samples: Tensor) -> Tensor:
        self._decoder.remember(groups, self._encoder(samples))
        return samples[:0]

    def _embed(self, tokens: Tensor, positions: Tensor) -> Tensor:
        return self._tokens[tokens] + self._positions[positions]


def _vocabulary(tokenizer: Tokenizer, generation: Mapping[str, Any], size: int) -> Vocabulary:
    """Tags and timestamps follow the end token. The suppressed ones are symbols that describe sounds."""
    end = generation["eos_token_id"]
    banned = frozenset([*generation.get("suppress_tokens", []), *range(end + 1, size)]) - {end}
    pieces = tokenizer.decode_batch([[token] for token in range(size)])
    return Vocabulary(
        pieces, end, banned, tokenizer.decode, lambda text: tokenizer.encode(text, add_special_tokens=False).ids
    )
