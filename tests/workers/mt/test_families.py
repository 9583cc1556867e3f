"""Marian, M2M100 and NLLB against transformers' own output, on tiny random models."""

import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from protocol.errors import SimulectError
from protocol.settings import Settings
from tests.workers.mt import tiny_models
from tests.workers.mt.helpers import T5, segment, translate
from workers.mt import conversion
from workers.mt.conversion import converted
from workers.mt.converter import convert
from workers.mt.families import FAMILIES
from workers.mt.glossary import Glossary
from workers.mt.jobs import Job, Translation
from workers.mt.loading import load_local
from workers.mt.model import Decode, Model, Score
from workers.mt.writing import Policy

# The language that is translated into, and how transformers is told the two languages.
WAYS = {
    "marian": ("fr", ">>fr<< ", None, None),
    "m2m100": ("zh", "", "en", "__zh__"),
    "nllb": ("zh", "", "eng_Latn", "zho_Hans"),
}


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setattr(conversion, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache" / "mt"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folders = {family: tmp_path_factory.mktemp(family) for family in WAYS}
    return {family: (folder, *getattr(tiny_models, family)(folder, steps=120)) for family, folder in folders.items()}


def ask(model, requests):
    def task(request):
        return (yield request)

    return model.run([task(request) for request in requests])


def languages(folder):
    (service,) = load_local(str(folder), Settings(device="cpu")).services
    return service.source, service.target


@pytest.mark.parametrize("family", WAYS)
def test_tokens_scores_and_translations_are_those_of_transformers(built, family, tmp_path):
    (folder, original, tokenizer), (target, before, source_tag, target_tag) = built[family], WAYS[family]
    convert(folder, tmp_path / "exact", family, "float32")
    model, texts = Model(tmp_path / "exact"), tiny_models.SENTENCES[:5]
    if source_tag:
        tokenizer.src_lang = source_tag
    requests = [Decode(model.reading(text, "en", target), [], 1) for text in texts]
    ended = 0
    for text, request, ours in zip(texts, requests, ask(model, requests), strict=True):
        inputs = tokenizer(before + text, return_tensors="pt")
        assert request.reading.source == tokenizer.convert_ids_to_tokens(inputs.input_ids[0])
        written = original.generate(
            **inputs,
            forced_bos_token_id=target_tag and tokenizer.convert_tokens_to_ids(target_tag),
            suppress_tokens=[tokenizer.unk_token_id, *[tokenizer.pad_token_id] * (family == "marian")],
            max_new_tokens=request.most_tokens,
        )
        if written[0, -1] != tokenizer.eos_token_id:
            assert ours is None
            continue
        first = 1 + bool(target_tag)
        vocabulary = json.loads((tmp_path / "exact" / "shared_vocabulary.json").read_bytes())
        assert [vocabulary.index(token) for token in ours] == written[0, first:-1].tolist()
        if len(ours) > 9:
            ended += 1
            for known in (3, 9, len(ours)):
                assert ask(model, [request._replace(prefix=ours[:known])]) == [ours[known:]]
            foreign = request._replace(prefix=ours[:10][::-1])  # Alone, it is read in one pass.
            assert ask(model, [foreign]) == ask(model, [foreign] * 2)[:1]
            with torch.no_grad():
                logits = original(**inputs, decoder_input_ids=written[:, :-1]).logits[0]
            theirs = logits[:, : len(vocabulary)].log_softmax(-1).gather(1, written[0, 1:, None])[first - 1 : -1, 0]
            assert ask(model, [Score(request.reading, [ours])])[0][0] == pytest.approx(theirs.tolist(), abs=0.01)
    assert ended >= 2


@pytest.mark.parametrize("family", WAYS)
def test_even_a_model_that_babbles_keeps_formulas_and_ends(built, family):
    translator = load_local(str(built[family][0]), Settings(device="cpu"))
    for text in translate(
        translator, [f"the graph a² + b² = c² {one}" for one in tiny_models.SENTENCES[:4]], WAYS[family][0]
    ):
        assert "a² + b² = c²" in text
        assert not any(mark in text for mark in ("▁", "__", "_Latn", "<unk>"))


@pytest.mark.parametrize("target", ["zh", "de"])
def test_committed_text_only_grows_whatever_the_recogniser_and_the_model_do(built, target):
    translator, chance = load_local(str(built["m2m100"][0]), Settings(device="cpu")), random.Random(0)
    translator = replace(translator, policy=Policy(hidden_words=1, open_words=1))
    words = ["the", "graph", "has", "nodes", "图", "节点", "wald.", "The", "42.", "α", "+", "ist,"]
    grown = 0
    for _ in range(6):
        said, last = [], Translation("")
        for step in range(12):
            said += chance.choices(words, k=chance.randint(0, 3))
            draft = " ".join(chance.choices(words, k=chance.randint(0, 3) * (step < 11)))
            job = Job(segment(" ".join(said), draft, final=step == 11), target, Glossary(), memory=last.memory)
            (new,) = translator.translate([job])
            assert new.committed.startswith(last.committed)
            grown, last = grown + bool(last.committed and new.committed != last.committed), new
        assert last.committed
        assert not last.draft
    assert grown > 6


def test_languages_come_from_the_model(built, t5):
    assert {pair for service in t5.services for pair in service.pairs} == {("en", "de"), ("en", "fr"), ("en", "ro")}
    assert languages(built["marian"][0]) == (["en"], ["es", "fr"])
    sources, targets = languages(built["m2m100"][0])
    assert sources == targets
    assert len(targets) == 100
    assert {"zh", "tr", "ar", "uk", "no", "fil", "nso"} < set(targets)


def test_nllb_has_each_language_under_its_common_code_and_in_its_usual_script(built):
    (direction,) = load_local(str(built["nllb"][0]), Settings(device="cpu")).model.card.directions
    tags = {"zh": "zho_Hans", "ar": "arb_Arab", "fa": "pes_Arab", "no": "nob_Latn", "sw": "swh_Latn", "ks": "kas_Arab"}
    assert {code: direction.starts[code][0] for code in tags} == tags
    assert len(direction.starts) > 190


@pytest.mark.parametrize(
    ("source", "target", "tags", "expected"),
    [
        ("de", "en", (), ({"de"}, {"en": []})),
        (
            "eng",
            "zho",
            (">>cmn<<", ">>cmn_Hant<<", ">>cmn_Hans<<", ">>yue<<"),
            ({"en"}, {"zh": [">>cmn_Hans<<"], "yue": [">>yue<<"]}),
        ),
        ("fr+fr_BE+es", "en", (), ({"fr", "es"}, {"en": []})),
        ("gmq", "en", (), ({"da", "no", "en"}, {"en": []})),
    ],
)
def test_marian_names_its_languages_in_many_ways(tmp_path, source, target, tags, expected):
    model, tokenizer = tiny_models.marian(tmp_path, source, target, tags)
    (tmp_path / "README.md").write_text("---\nlanguage:\n- da\n- no\n- gmq\n- en\n---\n")
    (direction,) = FAMILIES["marian"](model.config, tokenizer, tmp_path)
    assert (set(direction.sources), direction.targets) == expected


def test_a_model_is_converted_once_and_again_when_it_changes(built, tmp_path, cache):
    folder = shutil.copytree(built["marian"][0], tmp_path / "model")
    first = converted(str(folder))
    written = (first / "model.bin").stat().st_mtime_ns
    assert converted(str(folder)) == first
    assert (first / "model.bin").stat().st_mtime_ns == written
    tiny_models.marian(folder, "de", "en", ())
    assert languages(folder) == (["de"], ["en"])
    assert not list(cache.glob("*.partial"))


def test_a_later_start_needs_neither_torch_nor_a_network(t5):
    script = f"""
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit("network"))
from protocol.settings import Settings
from workers.mt.loading import load_mt_engine
print(load_mt_engine({T5!r}, Settings(device="cpu")).description, {{"torch", "transformers"}} & set(sys.modules))
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert result.stdout == f"{T5} on CPU, int8 set()\n"


class _MakesFile:
    def __init__(self, path):
        self._path = path

    def __reduce__(self):
        return open, (str(self._path), "w")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: torch.save({"w": _MakesFile(folder / "ran")}, folder / "pytorch_model.bin"), "Cannot read"),
        (lambda folder: (folder / "pytorch_model.bin").write_bytes(b"PK\3\4"), "Cannot read"),
        (lambda folder: torch.save({}, folder / "pytorch_model.bin"), "Cannot read"),
        (lambda folder: (folder / "pytorch_model.bin").unlink(), "lacks"),
        (lambda folder: (folder / "source.spm").unlink(), "Cannot read"),
        (lambda folder: (folder / "config.json").write_text("{"), "damaged"),
        (
            lambda folder: (folder / "config.json").write_text('{"model_type": "whisper"}'),
            "not a model for translating",
        ),
        (lambda folder: tiny_models.marian(folder, "mul", "en", ()), "which languages"),
    ],
)
def test_a_bad_model_is_refused_in_one_line_and_leaves_nothing(built, tmp_path, cache, damage, message):
    folder = shutil.copytree(built["marian"][0], tmp_path / "model")
    damage(folder)
    with pytest.raises(SimulectError, match=message) as refusal:
        converted(str(folder))
    assert "\n" not in str(refusal.value)
    assert not (folder / "ran").exists()
    assert not [path for path in cache.glob("*") if path.is_dir()]
