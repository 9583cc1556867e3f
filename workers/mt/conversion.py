"""Converts a model from transformers' format to CTranslate2's, once. Only that needs torch."""

import hashlib
import json
import logging
import shutil
from pathlib import Path

import ctranslate2
from filelock import FileLock
from platformdirs import user_cache_path

from protocol.errors import SimulectError
from workers.fetching import fetch_model
from workers.mt.families import FAMILIES, Card

logger = logging.getLogger(__name__)

_LAYOUT = 2  # Raise it when a converted folder's content changes.
_WEIGHTS = "model*.safetensors|pytorch_model*.bin"
_OTHER_FILES = ["*token*.json", "*vocab.json", "*.index.json", "*.spm", "*.model", "README.md"]


def converted(name: str) -> Path:
    """The folder with the model in int8, its tokenizer and its `Card`."""
    if _family(fetch_model(name, ["config.json"])) not in FAMILIES:  # Known before gigabytes are downloaded.
        raise SimulectError(f"{name} is not a model for translating text. Name a Marian, M2M100, NLLB or T5 model.")
    original = fetch_model(name, ["config.json", _WEIGHTS], _OTHER_FILES)
    folder = user_cache_path("simulect", appauthor=False) / "mt" / _fingerprint(original)
    if folder.is_dir():
        return folder
    partial = folder.with_suffix(".partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.is_dir():
                logger.info("Converting %s to int8. This happens once.", name)
                convert(original, partial, name)
                partial.rename(folder)
    except OSError as error:
        raise SimulectError(
            f"Cannot write to {folder.parent}: {error.strerror}. Make room there, or set XDG_CACHE_HOME."
        ) from None
    return folder


def _family(original: Path) -> object:
    try:
        return dict(json.loads((original / "config.json").read_bytes())).get("model_type")
    except (ValueError, TypeError):
        raise SimulectError(f"{original / 'config.json'} is damaged. Download the model again.") from None


def _fingerprint(original: Path) -> str:
    files = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in original.glob("*.*")]
    return hashlib.sha256(repr((_LAYOUT, ctranslate2.__version__, sorted(files))).encode()).hexdigest()[:16]


def convert(original: Path, folder: Path, name: str, quantization: str = "int8") -> None:
    """transformers reads a `.bin` file as tensors alone, and runs none of a model's own code."""
    import transformers
    from ctranslate2.converters import TransformersConverter

    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        config = transformers.AutoConfig.from_pretrained(original, trust_remote_code=False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(original, trust_remote_code=False)
        directions = FAMILIES[config.model_type](config, tokenizer, original)
        if not (directions := [one for one in directions if one.sources and one.targets]):
            raise SimulectError(f"{name} does not say which languages it translates. See docs/translation.md.")
        if getattr(tokenizer, "separate_vocabs", False):
            raise SimulectError(f"{name} has two vocabularies, which CTranslate2 cannot convert. Name another model.")
        TransformersConverter(str(original)).convert(str(folder), quantization=quantization, force=True)
    except Exception as error:  # Each of the libraries under transformers has its own.
        if isinstance(error, SimulectError) or (isinstance(error, OSError) and error.errno):
            raise
        cause = str(error).strip().partition("\n")[0].partition(". ")[0][:200]
        raise SimulectError(f"Cannot read the model {name} ({cause}). Download it again, with all its files.") from None
    if hasattr(tokenizer, "backend_tokenizer"):
        tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    else:
        source, target = tokenizer.spm_files if config.model_type == "marian" else [tokenizer.spm_file] * 2
        shutil.copyfile(source, folder / "source.spm")
        shutil.copyfile(target, folder / "target.spm")
    tags = {tag for one in directions for tags in one.starts.values() for tag in tags}
    special = frozenset({*tokenizer.all_special_tokens, *tags})
    # CTranslate2 4.9 gives other results for T5, with its relative positions, if it reads a prefix in one pass.
    card = Card(directions=directions, special=special, prefix_in_one_pass=config.model_type != "t5")
    (folder / "card.json").write_text(card.model_dump_json(), "utf-8")
