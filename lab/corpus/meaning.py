"""Sentences as vectors that are alike across languages."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModel

from protocol.audio import Samples
from protocol.errors import SimulectError
from workers.fetching import fetch_model
from workers.stock import load_weights

_MOST_TOKENS, _BATCH = 128, 16


class Embedder:
    """A sentence-transformers model with mean pooling."""

    def __init__(self, name: str) -> None:
        folder = fetch_model(name, ["config.json", "tokenizer.json", "model.safetensors"])
        try:
            self._model = load_weights(AutoModel, folder, trust_remote_code=False).eval()
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception:  # Neither library has an error class of its own for this.
            raise SimulectError(f"{name} cannot be loaded. Name a multilingual sentence-transformers model.") from None
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        self._tokenizer.enable_padding()

    @torch.inference_mode()
    def __call__(self, sentences: Sequence[str]) -> Samples:
        order, means = np.argsort([len(sentence) for sentence in sentences]), []
        for batch in batched(order, _BATCH, strict=False):
            encoded = self._tokenizer.encode_batch([sentences[number] for number in batch])
            mask = torch.tensor([one.attention_mask for one in encoded])
            states = self._model(input_ids=torch.tensor([one.ids for one in encoded]), attention_mask=mask)[0]
            means.append((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True))
        return np.asarray(torch.cat(means).numpy()[np.argsort(order)], np.float32)
