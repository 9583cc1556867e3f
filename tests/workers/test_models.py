"""Our models' maths against transformers' own, and a GPU's padded layout against a CPU's exact one."""

import shutil

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers

from lab.measures import word_error_rate
from protocol.audio import to_samples
from protocol.errors import SimulectError
from protocol.settings import DEFAULT_SPEECH_MODEL
from simulect.demo import SAMPLE
from tests.support.listening import AT_ONCE, clip, line_audio, listen
from tests.support.processes import TINY_MODEL
from workers.compute.cuda import PaddedDevice, bucket
from workers.compute.device import Device
from workers.compute.weights import Weights
from workers.models import load_speech_model
from workers.models.canary import Canary
from workers.models.checkpoint import Checkpoint
from workers.speech import SpeechEngine
from workers.streaming.model import FRAME_SAMPLES, Capacity, Encode, Predict
from workers.streaming.pace import PACES
from workers.streaming.studio import capacity_for

CPU = torch.device("cpu")


def small_config():
    shape = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 8, "num_key_value_heads": 8}
    return transformers.CanaryConfig(
        encoder_config=shape | {"num_hidden_layers": 2, "num_mel_bins": 128, "subsampling_conv_channels": 8},
        decoder_config=shape | {"num_hidden_layers": 4, "head_dim": 8},
    )


def frames_of(pcm, count, first=0):
    return to_samples(pcm)[first * FRAME_SAMPLES : (first + count) * FRAME_SAMPLES]


def assert_same_scores(model, audio, tokens, logits):
    frames = len(audio) // FRAME_SAMPLES
    model.encode([Encode(0, 0, audio)])
    (found,) = model.predict([Predict(0, 0, frames, tokens, 0, len(tokens))])
    logits[:, list(model.vocabulary.banned)] = -torch.inf
    expected = logits.log_softmax(-1)
    assert [one.best for one in found] == expected.argmax(-1).tolist()
    np.testing.assert_allclose([one.best_score for one in found], expected.amax(-1), atol=2e-3)
    np.testing.assert_allclose(found[-2].given_score, expected[-2, tokens[-1]], atol=2e-3)


@torch.no_grad()
def small_canaries(device):
    """Ours and transformers', with the same weights. They are large, so that attention has clear peaks."""
    torch.manual_seed(0)
    config = small_config()
    theirs = transformers.CanaryForConditionalGeneration(config).eval()
    state = theirs.state_dict()
    for name, tensor in state.items():
        if tensor.is_floating_point():
            is_gain = "norm" in name and "bias" not in name
            tensor.copy_(torch.rand_like(tensor) + 0.5 if is_gain else torch.randn_like(tensor) / 5)
    tokenizer = Checkpoint(DEFAULT_SPEECH_MODEL).tokenizer()
    return Canary(Weights(state.get, frozenset(state), device), config.to_dict(), tokenizer), theirs


@torch.no_grad()
def test_canary_computes_what_transformers_does(sample):
    device = Device("test")
    ours, theirs = small_canaries(device)
    device.reserve(Capacity(1, 1, 1))
    audio, tokens = frames_of(sample, 37), [*ours.prompt("de", "en"), 2000, 3000, 4000]
    features = transformers.ParakeetFeatureExtractor(feature_size=128)(audio, sampling_rate=16000, return_tensors="pt")
    assert_same_scores(ours, audio, tokens, theirs(**features, decoder_input_ids=torch.tensor([tokens])).logits[0])


@torch.no_grad()
def test_whisper_computes_what_transformers_does(sample):
    device, checkpoint = Device("test"), Checkpoint(TINY_MODEL)
    ours = load_speech_model(checkpoint, device)
    device.reserve(Capacity(1, 1, 1))
    theirs = transformers.WhisperForConditionalGeneration.from_pretrained(checkpoint.folder).eval()
    audio = frames_of(sample, 50)
    tokens = ours.prompt("en", "en") + checkpoint.tokenizer().encode(" Good morning and", add_special_tokens=False).ids
    features = transformers.WhisperFeatureExtractor()(audio, sampling_rate=16000, return_tensors="pt")
    assert_same_scores(ours, audio, tokens, theirs(**features, decoder_input_ids=torch.tensor([tokens])).logits[0])


def test_a_padded_batch_gives_each_sequence_what_it_gets_alone(sample):
    """Shapes recur with other spans and slots, as they do when a CUDA graph is replayed."""

    def scores(device):
        model, _ = small_canaries(device)
        device.reserve(Capacity(3, 4, 4))
        found = []
        for lengths, keeps in [((20, 30, 21), (0, 0, 0)), ((23, 19, 31), (0, 0, 0)), ((45, 30, 375), (21, 2, 25))]:
            model.encode([Encode(n, 3 - n, frames_of(sample, lengths[n], 50 * n), keeps[n]) for n in range(3)])
            texts = [list(range(2000 + n, 2005 + 2 * n)) for n in range(3)]
            found += model.predict([Predict(n + 1, 3 - n, lengths[n], texts[n], 0, n + 1) for n in range(3)])
            found += model.predict(
                [Predict(n + 1, 3 - n, lengths[n], [*texts[n], 200], len(texts[n]), 1) for n in range(3)]
            )
        return np.array([one for predictions in found for one in predictions])

    padded = PaddedDevice("test", CPU, torch.float32)
    np.testing.assert_allclose(scores(padded), scores(Device("test")), atol=1e-4)


def test_a_gpus_layout_and_number_format_give_the_right_words(sample):
    device = PaddedDevice("test", CPU, torch.bfloat16)
    model = load_speech_model(Checkpoint(DEFAULT_SPEECH_MODEL), device)
    device.reserve(capacity_for(1))
    heard = listen(
        SpeechEngine(model, PACES["balanced"], device.capacity, "test"), clip(sample, 0, 4), "en", ["de"], 1.2
    )
    assert word_error_rate(SAMPLE.with_suffix(".txt").read_text().splitlines()[0], heard.text("en")) == 0
    assert heard.text("de").startswith("Guten Morgen")


def test_buckets_hold_their_count_with_little_padding():
    assert [bucket(count) for count in (0, 1, 2, 3, 4, 5, 7, 9, 13, 400)] == [1, 1, 2, 3, 4, 6, 8, 12, 16, 512]


def test_canarys_prompt_begins_with_the_word_boundary():
    """Without it, German words are left in the English, at a cost of 9 BLEU."""
    tokenizer = Checkpoint(DEFAULT_SPEECH_MODEL).tokenizer()
    prompt = small_canaries(Device("test"))[0].prompt("de", "en")
    assert prompt[0] == 16053
    assert "".join(map(tokenizer.id_to_token, prompt)) == (
        "▁<|startofcontext|><|startoftranscript|><|emo:undefined|><|de|><|en|><|pnc|><|noitn|><|notimestamp|><|nodiarize|>"
    )


def test_models_offer_only_the_pairs_that_work(canary, tiny):
    canary_pairs, whisper_pairs = ({(one.source, one.target) for one in engine.services} for engine in (canary, tiny))
    assert {("de", "de"), ("de", "en"), ("en", "uk")} <= canary_pairs
    assert ("de", "fr") not in canary_pairs
    assert {("zh", "zh"), ("zh", "en"), ("jv", "jv"), ("he", "en")} <= whisper_pairs
    assert ("en", "de") not in whisper_pairs


def test_whisper_translates_into_english(tiny, shared):
    english = listen(tiny, line_audio(shared, "de-read-2", 3, 4), "de", ["en"], AT_ONCE).text("en").lower()
    assert "asked myself" in english


def test_a_model_on_disk_is_loaded_without_asking_the_hub(monkeypatch):
    Checkpoint(TINY_MODEL)
    download = huggingface_hub.snapshot_download

    def only_from_disk(*arguments, **options):
        assert options.get("local_files_only")
        return download(*arguments, **options)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", only_from_disk)
    assert Checkpoint(TINY_MODEL).config["model_type"] == "whisper"


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("tokenizer.json", None, "lacks tokenizer.json"),
        ("tokenizer.json", b"{", "tokenizer.json is damaged"),
        ("config.json", b"{", "config.json is damaged"),
        ("config.json", b'{"model_type": "bert"}', "of type bert"),
        ("model.safetensors", b"version https://git-lfs", "model.safetensors is damaged"),
    ],
)
def test_a_broken_model_folder_is_refused_with_the_cause(tmp_path, file, content, cause):
    folder = shutil.copytree(Checkpoint(TINY_MODEL).folder, tmp_path / "model")
    (folder / file).unlink()
    if content:
        (folder / file).write_bytes(content)
    with pytest.raises(SimulectError, match=cause):
        load_speech_model(Checkpoint(str(folder)), Device("test"))
