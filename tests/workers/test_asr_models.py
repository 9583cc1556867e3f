"""The recognisers' maths against transformers' own, on tiny random models, and what their files must say."""

import json
import string

import numpy as np
import pytest
import torch
import transformers

from protocol.audio import to_samples
from protocol.errors import SimulectError
from protocol.settings import DEFAULT_ASR_MODEL
from workers.calibration import recognition_capacity
from workers.compute.cuda import PaddedDevice
from workers.compute.device import Device
from workers.compute.weights import Weights
from workers.fetching import fetch_model
from workers.models import load_recogniser
from workers.models.checkpoint import Checkpoint
from workers.models.parakeet import Parakeet
from workers.recognition.model import Decode, Place
from workers.streaming.model import FRAME_SAMPLES, Encode

STABLE = {"do_stable_layer_norm": True, "feat_extract_norm": "layer", "conv_bias": True}
DESIGNS = pytest.mark.parametrize("design", [{}, STABLE], ids=["base", "stable-layer-norm"])


def frames_of(pcm, count, first=0):
    return to_samples(pcm)[first * FRAME_SAMPLES : (first + count) * FRAME_SAMPLES]


@torch.no_grad()
def randomised(model):
    torch.manual_seed(0)
    for name, tensor in model.state_dict().items():
        if tensor.is_floating_point():
            is_gain = "norm" in name and "bias" not in name
            tensor.copy_(torch.rand_like(tensor) + 0.5 if is_gain else torch.randn_like(tensor) / 5)
    return model.eval()


def save_wav2vec2(folder, letters=string.ascii_lowercase, **design):
    tokens = ["[PAD]", "[UNK]", "|", *letters]
    shape = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = transformers.Wav2Vec2Config(vocab_size=len(tokens), conv_dim=[16] * 7, **shape, **design)
    theirs = randomised(transformers.Wav2Vec2ForCTC(config))
    theirs.save_pretrained(folder)
    (folder / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
    return theirs


def load(folder, device=None):
    device = device or Device("test")
    model = load_recogniser(Checkpoint(str(folder)), device)
    device.reserve(recognition_capacity(3))
    return model


def small_parakeets(device):
    """Ours and transformers', with the same weights."""
    shape = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 8, "num_key_value_heads": 8}
    encoder = shape | {"num_hidden_layers": 2, "num_mel_bins": 128, "subsampling_conv_channels": 8}
    config = transformers.ParakeetTDTConfig(encoder_config=encoder, decoder_hidden_size=32)
    theirs, tokenizer = randomised(transformers.ParakeetForTDT(config)), Checkpoint(DEFAULT_ASR_MODEL).tokenizer()
    state = theirs.state_dict()
    ours = Parakeet(Weights(state.get, frozenset(state), device), config.to_dict(), tokenizer, ["en"])
    device.reserve(recognition_capacity(3))
    return ours, theirs, tokenizer


@DESIGNS
@torch.no_grad()
def test_wav2vec2_computes_what_transformers_does(tmp_path, sample, design):
    theirs, audio = save_wav2vec2(tmp_path, **design), frames_of(sample, 37)
    features = transformers.Wav2Vec2FeatureExtractor()(np.pad(audio, (0, 80)), sampling_rate=16000, return_tensors="pt")
    expected, ours = theirs(**features).logits[0].log_softmax(-1), load(tmp_path)
    (rows,) = ours.encode([Encode(0, 0, audio)])
    np.testing.assert_allclose(rows.reshape(expected.shape), expected, atol=1e-3)

    special = {"pad_token": "[PAD]", "unk_token": "[UNK]"}
    text = transformers.Wav2Vec2CTCTokenizer(tmp_path / "vocab.json", **special).decode(expected.argmax(-1))
    (words,) = ours.decode([Decode(rows, 0, Place(0), "en")])
    assert "".join(word.text for word in words) == text.replace("[UNK]", "").replace(" ", "") != ""


@torch.no_grad()
def test_parakeet_gives_a_text_the_likelihood_that_transformers_does(sample):
    (ours, theirs, tokenizer), audio, text = small_parakeets(Device("test")), frames_of(sample, 20), "Good morning"
    features = transformers.ParakeetFeatureExtractor(feature_size=128)(audio, sampling_rate=16000, return_tensors="pt")
    tokens, blank = tokenizer.encode(text, add_special_tokens=False).ids, theirs.config.blank_token_id
    logits = theirs(**features, decoder_input_ids=torch.tensor([[blank, *tokens]])).logits[0, :20]
    words, durations = logits[..., : blank + 1].log_softmax(-1).double(), logits[..., blank + 1 :].softmax(-1).double()
    reached = torch.zeros(25, len(tokens) + 1, dtype=torch.double)
    reached[0, 0] = 1
    for frame, written, duration in np.ndindex(20, len(tokens) + 1, 5):
        onward = reached[frame, written] * durations[frame, written, duration] * words[frame, written].exp()
        reached[frame + max(duration, 1), written] += onward[blank]
        if written < len(tokens):
            reached[frame + duration, written + 1] += onward[tokens[written]]
    (rows,) = ours.encode([Encode(0, 0, audio)])
    (found,) = ours.likelihoods(Decode(rows, 0, Place(0), "en"), [text])
    assert found == pytest.approx(reached[20:, -1].sum().log().item(), abs=0.01)


@pytest.mark.parametrize("design", [None, {}, STABLE], ids=["parakeet", "base", "stable-layer-norm"])
def test_a_padded_batch_gives_each_lecture_what_it_gets_alone(tmp_path, sample, design):
    if design is not None:
        save_wav2vec2(tmp_path, **design)

    def results(device):
        model = small_parakeets(device)[0] if design is None else load(tmp_path, device)
        numbers, texts = [], []
        for lengths, keeps in [((20, 30, 21), (0, 0, 0)), ((23, 19, 31), (0, 0, 0)), ((45, 20, 375), (21, 19, 25))]:
            encoded = model.encode([Encode(n, n, frames_of(sample, lengths[n], 50 * n), keeps[n]) for n in range(3)])
            requests = [Decode(rows[:12], 0, Place(0), "en") for rows in encoded]
            texts += [[word[:3] for word in words] for words in model.decode(requests)]
            numbers += [*(rows.ravel() for rows in encoded), model.likelihoods(requests[0], ["a day"])]
        return np.concatenate(numbers), texts

    (padded, padded_texts), (exact, texts) = (
        results(PaddedDevice("test", torch.device("cpu"), torch.float32)),
        results(Device("test")),
    )
    np.testing.assert_allclose(padded, exact, atol=1e-3)
    assert padded_texts == texts
    assert any(texts)


def test_weights_saved_before_safetensors_load_too(tmp_path, sample):
    state, request = save_wav2vec2(tmp_path).state_dict(), [Encode(0, 0, frames_of(sample, 10))]
    expected = load(tmp_path).encode(request)
    (tmp_path / "model.safetensors").unlink()
    old = {"parametrizations.weight.original0": "weight_g", "parametrizations.weight.original1": "weight_v"}
    prefix = "wav2vec2.encoder.pos_conv_embed.conv."
    state |= {prefix + name: state.pop(prefix + new) for new, name in old.items()}
    torch.save(state, tmp_path / "pytorch_model.bin")
    np.testing.assert_array_equal(load(tmp_path).encode(request), expected)
    (tmp_path / "pytorch_model.bin").write_bytes(b"version https://git-lfs")
    with pytest.raises(SimulectError, match=r"pytorch_model\.bin is damaged"):
        load(tmp_path)


@pytest.mark.parametrize(
    ("letters", "config", "card", "languages"),
    [
        ("ABC'", {}, "A model.", ["en"]),
        ("abcäöüß", {}, "---\nlicense: mit\n---\n", ["de"]),
        ("abc", {}, "\ufeff---\r\nlanguage: de-CH\r\n---\r\n", ["de"]),
        ("abcå", {}, "---\nlanguage:\n- no\n- Swedish\n- multilingual\n---\n", ["no", "sv"]),
        ("abcé", {"language": "fr"}, "---\nlanguage: en\n---\n", ["fr"]),
    ],
)
def test_a_ctc_models_language_is_stated_or_follows_from_its_letters(tmp_path, letters, config, card, languages):
    save_wav2vec2(tmp_path, letters, **config)
    (tmp_path / "README.md").write_bytes(card.encode())
    assert load(tmp_path).languages == languages


@pytest.mark.parametrize(
    ("design", "files", "cause"),
    [
        ({"letters": "abcé"}, {}, 'does not say which language.*"language"'),
        ({"add_adapter": True}, {}, "has adapters"),
        ({}, {"README.md": "---\nlanguage: [\n---\n"}, "metadata.*damaged"),
        ({}, {"vocab.json": '{"a": 500}'}, "does not fit"),
        ({}, {"vocab.json": "["}, "vocab.json is damaged"),
    ],
)
def test_a_ctc_model_that_cannot_serve_is_refused_with_the_cause(tmp_path, design, files, cause):
    save_wav2vec2(tmp_path, **design)
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(SimulectError, match=cause):
        load(tmp_path)


def test_a_wav2vec2_that_was_never_tuned_to_write_is_refused(tmp_path):
    save_wav2vec2(tmp_path).wav2vec2.save_pretrained(tmp_path)
    with pytest.raises(SimulectError, match="no CTC head"):
        load(tmp_path)


def test_fetching_names_what_is_missing(tmp_path):
    (tmp_path / "b.bin").touch()
    assert fetch_model(str(tmp_path), ["a.json|*.bin"], ["c.txt"]) == tmp_path
    with pytest.raises(SimulectError, match=r"lacks a\.json or c\.txt"):
        fetch_model(str(tmp_path), ["b.bin", "a.json|c.txt"])
    with pytest.raises(SimulectError, match="no folder"):
        fetch_model(str(tmp_path / "absent"), ["b.bin"])
