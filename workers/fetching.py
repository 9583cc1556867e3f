"""A model's files, from a folder or from the Hugging Face hub."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.errors import LocalEntryNotFoundError
from huggingface_hub.utils.logging import get_logger

from protocol.errors import SimulectError

# The hub's HTTP library overflows on a timeout of more than 24 days, which is how some set-ups say "none".
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 86_400)
get_logger().handlers.clear()  # The hub's warnings would come twice, and once not as JSON.


def fetch_model(name: str, patterns: Sequence[str], optional: Sequence[str] = ()) -> Path:
    """The folder that holds a file for each of the patterns, and those for the optional ones that the model has.

    A pattern may list alternatives, best first: of "model.safetensors|pytorch_model.bin" only one is downloaded.
    A model that is on disk already is used without asking the hub anything. `NAME@REVISION` pins one.
    """
    folder = Path(name) if Path(name).is_dir() else _download(name, patterns, optional)
    if missing := _missing(folder, patterns):
        files = ", ".join(pattern.replace("|", " or ") for pattern in missing)
        raise SimulectError(f"The model {name} lacks {files}. Name one in transformers' format.")
    return folder


def _missing(folder: Path, patterns: Sequence[str]) -> list[str]:
    return [
        pattern
        for pattern in patterns
        if not any(path.is_file() for choice in pattern.split("|") for path in folder.glob(choice))
    ]


def _download(name: str, patterns: Sequence[str], optional: Sequence[str]) -> Path:
    def snapshot(wanted: Sequence[str], *, local: bool = False) -> Path:
        repository, _, revision = name.partition("@")
        found = huggingface_hub.snapshot_download(
            repository, revision=revision or None, allow_patterns=list(wanted), local_files_only=local
        )
        return Path(str(found))

    if name.startswith(("/", ".", "~")) or Path(name).is_file():
        raise SimulectError(f"There is no folder {name}. Name a model's folder, or a model on the Hugging Face hub.")
    try:
        with suppress(LocalEntryNotFoundError):
            if not _missing(folder := snapshot([], local=True), patterns):
                return folder
        # The optional files come first, so that an interrupted download never looks complete.
        if optional:
            snapshot(optional)
        folder = snapshot([pattern.split("|")[0] for pattern in patterns])
        for pattern in patterns:
            for choice in pattern.split("|")[1:]:
                if _missing(folder, [pattern]):
                    folder = snapshot([choice])
    except Exception as error:  # The hub's client passes on those of its HTTP library, whichever that is.
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise SimulectError(
            f"Cannot download the model {name} ({cause}). Check the name and the connection, or name a folder."
        ) from None
    return folder
