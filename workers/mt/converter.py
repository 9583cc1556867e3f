"""Converts a model from transformers' format to CTranslate2's."""

import errno
import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import transformers
from ctranslate2.converters import TransformersConverter

from protocol.errors import SimulectError
from workers.mt.conversion import family_of
from workers.mt.families import FAMILIES, Card, Direction
from workers.stock import load_weights


def load_tokenizer(folder: Path) -> Any:
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    if hasattr(tokenizer, "lang_token_to_id"):  # M2M100's may leave its language tags out of the vocabulary.
        tokenizer.get_vocab = lambda: tokenizer.encoder | tokenizer.lang_token_to_id  # type: ignore[method-assign]
    return tokenizer


class _Converter(TransformersConverter):  # type: ignore[misc]
    """Of the folder it reads the configuration, and the weights unless it is given the model."""

    def __init__(self, folder: Path, tokenizer: Any, model: Any = None) -> None:
        super().__init__(str(folder))
        self.load_tokenizer = lambda *_, **__: tokenizer
        self.load_model = (lambda *_, **__: model) if model else load_weights


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns whatever transformers raises for a damaged model into one error."""
    warnings.filterwarnings("ignore", "Recommended: pip install sacremoses")  # Marian's tokenizer never calls it.
    try:
        yield
    except Exception as error:  # Each of the libraries under transformers has its own.
        if isinstance(error, SimulectError) or (isinstance(error, OSError) and error.errno not in (None, errno.ENOENT)):
            raise
        cause = str(error).strip().partition("\n")[0].partition(". ")[0][:200]
        raise SimulectError(f"Cannot read the model {name} ({cause}). Download it again, with all its files.") from None


def convert(original: Path, folder: Path, name: str, quantization: str = "int8") -> None:
    """Write the model, its tokenizer and its `Card` into `folder`."""
    with reading(name):
        card = (_convert_xstnet if family_of(original) == "xstnet" else _convert)(original, folder, name, quantization)
        (folder / "card.json").write_text(card.model_dump_json(), "utf-8")


def _convert_xstnet(original: Path, folder: Path, name: str, quantization: str) -> Card:
    """Its shared Transformer, without the parts that hear."""
    from workers.xstnet import storage
    from workers.xstnet.tokens import special_tokens

    network, pieces = storage.load(str(original))
    design, config = network.design, network.text.config
    if "mt" not in design.tasks:
        raise SimulectError(f"{name} has not been trained to translate text. Name one whose recipe has the task mt.")
    end, pad = map(pieces.id_to_token, (design.end, config.pad_token_id))
    tokenizer = transformers.TokenizersBackend(  # type: ignore[no-untyped-call]
        tokenizer_object=pieces, bos_token=end, eos_token=end, pad_token=pad, unk_token="<unk>"
    )
    with TemporaryDirectory() as described:
        config.save_pretrained(described)
        _Converter(Path(described), tokenizer, network.text).convert(str(folder), quantization=quantization, force=True)
    pieces.save(str(folder / "tokenizer.json"))
    tag, start = (list(map(pieces.id_to_token, one)) for one in (design.text_tag, design.starts[design.target][1:]))
    way = Direction(sources={design.source: tag}, targets={design.target: []}, starts={design.target: start})
    special = frozenset(special_tokens(pieces).values())
    untranslated = list(map(pieces.id_to_token, design.untranslated))
    return Card(directions=[way], special=special, prefix_in_one_pass=not design.is_t5, untranslated=untranslated)


def _convert(original: Path, folder: Path, name: str, quantization: str) -> Card:
    config = transformers.AutoConfig.from_pretrained(original, trust_remote_code=False)
    tokenizer = load_tokenizer(original)
    directions = [
        one for one in FAMILIES[config.model_type](config, tokenizer, original) if one.sources and one.targets
    ]
    if not directions:
        raise SimulectError(f"{name} does not say which languages it translates. See docs/translation.md.")
    if getattr(tokenizer, "separate_vocabs", False):
        raise SimulectError(f"{name} has two vocabularies, which CTranslate2 cannot convert. Name another model.")
    _Converter(original, tokenizer).convert(str(folder), quantization=quantization, force=True)
    if hasattr(tokenizer, "backend_tokenizer"):
        tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    else:
        source, target = tokenizer.spm_files if config.model_type == "marian" else [tokenizer.spm_file] * 2
        shutil.copyfile(source, folder / "source.spm")
        shutil.copyfile(target, folder / "target.spm")
    special = frozenset([*tokenizer.all_special_tokens, *getattr(tokenizer, "lang_token_to_id", [])])
    # For Marian and T5, CTranslate2 4.9 gives other results if it reads a prefix in one pass.
    return Card(directions=directions, special=special, prefix_in_one_pass=config.model_type == "m2m_100")
