"""Converts a model from transformers' format to CTranslate2's."""

import errno
import re
import shutil
import warnings
from pathlib import Path
from typing import Any

import transformers
from ctranslate2.converters import TransformersConverter

from protocol.errors import SimulectError
from workers.mt.families import FAMILIES, Card

_COMPUTED_WEIGHTS = re.compile("embed_positions|final_logits_bias")


class _Converter(TransformersConverter):  # type: ignore[misc]
    def load_model(self, model_class: Any, folder: str, **options: Any) -> Any:
        """A `.bin` file is read as tensors alone, so no code in it runs."""
        model, report = model_class.from_pretrained(folder, weights_only=True, output_loading_info=True, **options)
        if not all(map(_COMPUTED_WEIGHTS.search, report["missing_keys"])):
            raise ValueError("weights are missing")  # transformers would make up random ones.
        return model

    def load_tokenizer(self, tokenizer_class: Any, folder: str, **options: Any) -> Any:
        tokenizer = tokenizer_class.from_pretrained(folder, trust_remote_code=False)
        if hasattr(tokenizer, "lang_token_to_id"):  # M2M100's may leave its language tags out of the vocabulary.
            tokenizer.get_vocab = lambda: tokenizer.encoder | tokenizer.lang_token_to_id
        return tokenizer


def convert(original: Path, folder: Path, name: str, quantization: str = "int8") -> None:
    """Write the model, its tokenizer and its `Card` into `folder`."""
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")  # Marian's tokenizer never calls it.
    try:
        _convert(original, folder, name, quantization)
    except Exception as error:  # Each of the libraries under transformers has its own.
        if isinstance(error, SimulectError) or (isinstance(error, OSError) and error.errno not in (None, errno.ENOENT)):
            raise
        cause = str(error).strip().partition("\n")[0].partition(". ")[0][:200]
        raise SimulectError(f"Cannot read the model {name} ({cause}). Download it again, with all its files.") from None


def _convert(original: Path, folder: Path, name: str, quantization: str) -> None:
    converter = _Converter(str(original))
    config = transformers.AutoConfig.from_pretrained(original, trust_remote_code=False)
    tokenizer = converter.load_tokenizer(transformers.AutoTokenizer, str(original))
    directions = [
        one for one in FAMILIES[config.model_type](config, tokenizer, original) if one.sources and one.targets
    ]
    if not directions:
        raise SimulectError(f"{name} does not say which languages it translates. See docs/translation.md.")
    if getattr(tokenizer, "separate_vocabs", False):
        raise SimulectError(f"{name} has two vocabularies, which CTranslate2 cannot convert. Name another model.")
    converter.convert(str(folder), quantization=quantization, force=True)
    if hasattr(tokenizer, "backend_tokenizer"):
        tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    else:
        source, target = tokenizer.spm_files if config.model_type == "marian" else [tokenizer.spm_file] * 2
        shutil.copyfile(source, folder / "source.spm")
        shutil.copyfile(target, folder / "target.spm")
    special = frozenset([*tokenizer.all_special_tokens, *getattr(tokenizer, "lang_token_to_id", [])])
    # For Marian and T5, CTranslate2 4.9 gives other results if it reads a prefix in one pass.
    card = Card(directions=directions, special=special, prefix_in_one_pass=config.model_type == "m2m_100")
    (folder / "card.json").write_text(card.model_dump_json(), "utf-8")
