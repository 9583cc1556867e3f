"""The pretrained parts that a network may start from: wav2vec 2.0, and a text translator."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import transformers
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer, models
from transformers.tokenization_utils_base import generate_merges

from lab.xstnet.vocabulary import finished
from protocol.errors import SimulectError
from workers.fetching import fetch_model
from workers.models.wav2vec2 import is_usual
from workers.mt.conversion import family_of, fetch_translator
from workers.mt.converter import load_tokenizer, reading
from workers.mt.families import FAMILIES
from workers.stock import load_weights

_T5_TAG = "<extra_id_0>"  # T5 has learnt to write English after it.


class Speech(NamedTuple):
    model: Any
    normalise: bool


class Translator(NamedTuple):
    config: Any
    model: Any  # None for one that is trained from scratch.
    tokenizer: Tokenizer
    text_tag: list[int]
    starts: dict[str, list[int]]


def load_speech(name: str, layers: int | None) -> Speech:
    """With its first `layers` layers only, if that is given."""
    folder = fetch_model(name, ["config.json", "model.safetensors|pytorch_model.bin"], ["preprocessor_config.json"])
    with reading(name):
        config = json.loads((folder / "config.json").read_bytes())
        if config.get("model_type") != "wav2vec2" or not is_usual(config):
            raise SimulectError(f"{name} is no plain wav2vec2 or XLS-R model. Name one as model.speech.")
        if (layers or 0) > config["num_hidden_layers"]:
            raise SimulectError(f"{name} has {config['num_hidden_layers']} layers. Lower model.speech_layers.")
        model = load_weights(
            transformers.Wav2Vec2Model, str(folder), num_hidden_layers=layers or config["num_hidden_layers"]
        )
        preprocessor = folder / "preprocessor_config.json"
        return Speech(
            model, not preprocessor.exists() or json.loads(preprocessor.read_bytes()).get("do_normalize", True)
        )


def load_translator(name: str, source: str, target: str) -> Translator:
    """Its own way of naming the languages stands for the tags."""
    folder = fetch_translator(name)
    with reading(name):
        config = _shared_transformer(folder, name)
        tokenizer = load_tokenizer(folder)
        directions = FAMILIES[config.model_type](config, tokenizer, folder)
        if not (way := next((one for one in directions if source in one.sources and target in one.targets), None)):
            raise SimulectError(f"{name} does not translate {source} into {target}. Name another model.translator.")
        ids, first = tokenizer.convert_tokens_to_ids, [config.decoder_start_token_id]
        starts = {
            source: first + ids(way.starts.get(source) or [_T5_TAG]),
            target: first + ids(way.starts.get(target, [])),
        }
        model = load_weights(transformers.AutoModelForSeq2SeqLM, str(folder))
        return Translator(config, model, _backend(tokenizer), ids(way.sources[source] + way.targets[target]), starts)


def _shared_transformer(folder: Path, name: str) -> Any:
    if family_of(folder) in ("t5", "m2m_100"):
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if config.model_type == "m2m_100":
            if config.activation_function == "relu":
                return config
        elif (
            config.feed_forward_proj == "relu"
            and config.scale_decoder_outputs
            and config.num_heads * config.d_kv == config.d_model
        ):
            return config
    raise SimulectError(f"{name} has layers of another shape. Name M2M100, NLLB, or t5-small, -base or -large.")


def _backend(tokenizer: Any) -> Tokenizer:
    """M2M100 brings only a SentencePiece model, and numbers its pieces in another file."""
    if hasattr(tokenizer, "backend_tokenizer"):
        return Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    pieces, numbers = SentencePieceProcessor(tokenizer.spm_file), tokenizer.get_vocab()
    scores = {piece: pieces.get_score(n) for n in range(len(pieces)) if (piece := pieces.id_to_piece(n)) in numbers}
    model = models.BPE(numbers, generate_merges(scores, scores), unk_token=tokenizer.unk_token, fuse_unk=True)
    return finished(model, [*tokenizer.all_special_tokens, *tokenizer.lang_token_to_id])
