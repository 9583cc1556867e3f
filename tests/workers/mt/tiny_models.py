"""Tiny random models in the layout that each family has on the hub."""

import io
import json
import random

import sentencepiece
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

_WORDS = ["the", "graph", "has", "nodes", "and", "edges", "ein", "baum", "ist", "kein", "kreis", "wald", "图", "节点"]
_chance = random.Random(0)
SENTENCES = [" ".join(_chance.choices(_WORDS, k=_chance.randint(10, 14))) + "." for _ in range(200)]
_SIZES = {
    "d_model": 32, "encoder_layers": 2, "decoder_layers": 2, "encoder_attention_heads": 2, "decoder_attention_heads": 2,
    "encoder_ffn_dim": 64, "decoder_ffn_dim": 64, "scale_embedding": True, "activation_function": "relu",
    "max_position_embeddings": 512,
}  # fmt: skip


def _sentencepiece(path, size):
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES),
        model_writer=written,
        vocab_size=size,
        model_type="bpe",
        num_threads=1,
        minloglevel=2,
    )
    path.write_bytes(written.getvalue())
    processor = sentencepiece.SentencePieceProcessor(str(path))
    return [processor.id_to_piece(index) for index in range(3, size)]


def _vocabulary(folder, tokens):
    (folder / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(dict.fromkeys(tokens))}))
    return str(folder / "vocab.json")


def _save(folder, tokenizer, architecture, config, steps, start=None):
    torch.manual_seed(0)
    model = architecture(config).eval()
    # As it starts, a model repeats one token for ever. A few steps of learning to copy make its output vary and end.
    optimiser = torch.optim.Adam(model.parameters(), 0.005)
    batch = tokenizer(SENTENCES[:3], padding=True, return_tensors="pt")
    labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
    if start:
        labels[:, 0] = tokenizer.convert_tokens_to_ids(start)
    for _ in range(steps):
        optimiser.zero_grad()
        model(**batch, labels=labels).loss.backward()
        optimiser.step()
    with torch.no_grad():
        model.get_input_embeddings().weight[tokenizer.pad_token_id] = 0  # Marian starts from it, as on the hub.
    tokenizer.save_pretrained(folder)
    config.save_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    return model, tokenizer


def marian(folder, source="en", target="ROMANCE", tags=(">>fr<<", ">>fr_BE<<", ">>es<<"), steps=0):
    pieces = _sentencepiece(folder / "source.spm", 50) + _sentencepiece(folder / "target.spm", 60)
    vocabulary = _vocabulary(folder, ["</s>", "<unk>", *pieces, *tags, "<pad>"])
    tokenizer = transformers.MarianTokenizer(
        str(folder / "source.spm"), str(folder / "target.spm"), vocabulary, source_lang=source, target_lang=target
    )
    pad = tokenizer.pad_token_id
    ids = {"pad_token_id": pad, "decoder_start_token_id": pad, "eos_token_id": 0, "forced_eos_token_id": None}
    config = transformers.MarianConfig(vocab_size=pad + 1, **ids, **_SIZES)
    return _save(folder, tokenizer, transformers.MarianMTModel, config, steps)


def m2m100(folder, steps):
    pieces = _sentencepiece(folder / "sentencepiece.bpe.model", 60)
    vocabulary = _vocabulary(folder, ["<s>", "<pad>", "</s>", "<unk>", *pieces])
    tokenizer = transformers.M2M100Tokenizer(vocabulary, str(folder / "sentencepiece.bpe.model"))
    config = transformers.M2M100Config(vocab_size=4 + len(pieces) + 100 + 8, **_SIZES)
    return _save(folder, tokenizer, transformers.M2M100ForConditionalGeneration, config, steps, "__zh__")


def nllb(folder, steps):
    trained = Tokenizer(models.BPE())
    trained.pre_tokenizer = pre_tokenizers.Metaspace()
    special = ["<s>", "<pad>", "</s>", "<unk>"]
    trained.train_from_iterator(
        SENTENCES, trainers.BpeTrainer(vocab_size=60, special_tokens=special, show_progress=False)
    )
    merges = [tuple(pair) for pair in json.loads(trained.to_str())["model"]["merges"]]
    tokenizer = transformers.NllbTokenizer(vocab=trained.get_vocab(), merges=merges)
    config = transformers.M2M100Config(vocab_size=len(tokenizer) + 2, **_SIZES)
    return _save(folder, tokenizer, transformers.M2M100ForConditionalGeneration, config, steps, "zho_Hans")
