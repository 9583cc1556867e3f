"""A model's configuration, tokenizer and weights, as transformers saves them."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from protocol.errors import SimulectError
from workers.compute.device import Device
from workers.compute.weights import Weights
from workers.fetching import fetch_model

_FILES = ["config.json", "generation_config.json", "tokenizer.json", "model.safetensors"]


class Checkpoint:
    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = fetch_model(name, _FILES)
        self.config, self.generation = self._json("config.json"), self._json("generation_config.json")

    def tokenizer(self) -> Tokenizer:
        path = self.folder / "tokenizer.json"
        try:
            return Tokenizer.from_buffer(path.read_bytes())
        except ValueError:
            raise _damaged(path) from None

    def weights(self, device: Device) -> Weights:
        path = self.folder / "model.safetensors"
        try:
            file = safe_open(path, "pt", backend="pread")  # Mapped pages would count as memory in use.
        except SafetensorError:
            raise _damaged(path) from None
        return Weights(file.get_tensor, frozenset(file.keys()), device)

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except ValueError:
            raise _damaged(self.folder / name) from None


def _damaged(path: Path) -> SimulectError:
    return SimulectError(f"{path} is damaged. Delete it and download the model again.")
