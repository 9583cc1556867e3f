"""A model's files, from a folder or from the Hugging Face hub."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from protocol.errors import SimulectError
from workers.compute.device import Device
from workers.compute.weights import Weights

_FILES = ["config.json", "generation_config.json", "tokenizer.json", "model.safetensors"]


class Checkpoint:
    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = Path(name) if Path(name).is_dir() else _fetch(name)
        if missing := _missing(self.folder):
            raise SimulectError(f"The model {name} lacks {', '.join(missing)}. Name one in transformers' format.")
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


def _missing(folder: Path) -> list[str]:
    return [file for file in _FILES if not (folder / file).is_file()]


def _fetch(name: str) -> Path:
    """A model that is on disk already is used without asking the hub anything."""
    try:
        with suppress(LocalEntryNotFoundError):
            folder = Path(str(huggingface_hub.snapshot_download(name, allow_patterns=_FILES, local_files_only=True)))
            if not _missing(folder):
                return folder
        return Path(str(huggingface_hub.snapshot_download(name, allow_patterns=_FILES)))
    except Exception as error:  # The hub's client passes on those of its HTTP library, whichever that is.
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise SimulectError(
            f"Cannot download the model {name} ({cause}). Check the name and the connection, or name a folder."
        ) from None
