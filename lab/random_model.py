"""Canary's shape with random weights, for benchmarks on a machine that cannot download it."""

import zlib
from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from tokenizers.models import WordLevel
from transformers import CanaryConfig, CanaryForConditionalGeneration

from workers.compute.device import Device
from workers.compute.weights import Weights
from workers.models.canary import Canary
from workers.streaming.model import Encode, Predict, Prediction

_TAGS = "startofcontext startoftranscript emo:undefined en de pnc noitn notimestamp nodiarize"
_FIRST_WORD = 100
# As Canary writes German and English lectures.
_FRAMES_A_TOKEN, _SENTENCE_TOKENS = 2.8, (30, 16, 44, 24, 66, 20, 36)


def random_canary(device: Device, config: CanaryConfig) -> Canary:
    with torch.device("meta"):
        shapes = {name: tensor.shape for name, tensor in CanaryForConditionalGeneration(config).state_dict().items()}
    shapes |= {"proj_out.bias": torch.Size([config.vocab_size])}

    def read(name: str) -> torch.Tensor:
        noise = torch.randn(shapes[name], generator=torch.Generator().manual_seed(zlib.crc32(name.encode()))) * 0.02
        return noise + 1 if "norm" in name and name.endswith(("weight", "var")) else noise

    special = ["<unk>", "▁", ".", "<|endoftext|>", *(f"<|{tag}|>" for tag in _TAGS.split())]
    pieces = special + [f"{'▁' * (1 - n % 2)}w{n}" for n in range(len(special), config.vocab_size)]
    tokenizer = Tokenizer(WordLevel({piece: n for n, piece in enumerate(pieces)}, "<unk>"))
    return Canary(Weights(read, frozenset(shapes), device), config.to_dict(), tokenizer)


class RandomSpeaker:
    """Does all of a random model's work, but answers with as many tokens and sentences as a trained one would."""

    def __init__(self, model: Canary) -> None:
        self._model = model
        self.vocabulary, self.pairs, self.prompt = model.vocabulary, [("en", "en"), ("en", "de")], model.prompt
        self._prompt_length, self._stop = len(model.prompt("en", "de")), list(model.vocabulary.pieces).index(".")

    def encode(self, requests: Sequence[Encode]) -> None:
        self._model.encode(requests)

    def predict(self, requests: Sequence[Predict]) -> list[list[Prediction]]:
        self._model.predict(requests)
        return [
            [self._say(one, at) for at in range(len(one.tokens) - one.wanted + 1, len(one.tokens) + 1)]
            for one in requests
        ]

    def _say(self, request: Predict, at: int) -> Prediction:
        count = at - self._prompt_length
        frame = round(count * _FRAMES_A_TOKEN)
        length = _SENTENCE_TOKENS[request.audio_slot % len(_SENTENCE_TOKENS)]
        token = self._stop if count == length - 1 else _FIRST_WORD + count % length
        if frame >= request.frames:
            token = self.vocabulary.end
        return Prediction(token, 0, token, 0, 0, frame)
