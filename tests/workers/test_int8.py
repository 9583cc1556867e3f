import os
import platform
import subprocess
import sys

import pytest
import torch

from protocol.errors import SimulectError
from workers.compute import int8
from workers.compute.choice import choose_device
from workers.compute.int8 import Int8Linear
from workers.compute.layers import Linear, Norm

needs_int8 = pytest.mark.skipif(not int8.exact_weight_range(), reason="needs a CPU with int8 products in torch")


def layers(inputs, outputs, *, normed):
    torch.manual_seed(inputs)
    weight, bias = torch.randn(outputs, inputs) * torch.rand(outputs, 1) / inputs**0.5, torch.randn(outputs)
    norm = Norm(torch.rand(inputs) + 0.5, torch.randn(inputs)) if normed else None
    return Linear(weight, bias, norm), Int8Linear(weight, bias, norm)


def error(found, exact):
    """Of the worst row, so that a quiet row cannot hide behind a loud one."""
    return ((found - exact).norm(dim=1) / exact.norm(dim=1)).max()


@needs_int8
@pytest.mark.parametrize("count", [1, 2, 9, 33, 300])
@pytest.mark.parametrize("normed", [False, True])
def test_a_layer_matches_float32_for_loud_and_quiet_rows(count, normed):
    exact, quantised = layers(200, 72, normed=normed)
    rows = (torch.randn(count, 200) + 1) * torch.logspace(-2, 2, count)[:, None]
    assert error(quantised(rows), exact(rows)) < 0.03


@needs_int8
@pytest.mark.parametrize("value", [0.0, 3.0, -3.0])
def test_a_constant_row_is_no_special_case(value):
    exact, quantised = layers(64, 32, normed=False)
    rows = torch.full((1, 64), value)
    assert error(quantised(rows), exact(rows)) < 0.03


@needs_int8
@pytest.mark.parametrize("activation", ["relu", "silu", "gelu"])
def test_the_fused_feed_forward_matches_float32(activation):
    (up, quantised_up), (down, quantised_down) = layers(128, 512, normed=True), layers(512, 128, normed=False)
    rows = torch.randn(11, 128)
    exact, found = rows.clone(), rows.clone()
    up.feed_forward(exact, activation, down)
    quantised_up.feed_forward(found, activation, quantised_down)
    assert error(found - rows, exact - rows) < 0.02


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="needs an x86 CPU")
def test_a_cpu_without_vnni_gets_seven_bit_weights_and_the_right_words():
    program = """
from protocol.settings import Settings
from simulect.demo import SAMPLE
from tests.support.listening import AT_ONCE, clip, listen
from workers.compute.int8 import exact_weight_range
from workers.loading import load_speech_engine
engine = load_speech_engine(Settings(slots=1, device="cpu"))
print(exact_weight_range(), listen(engine, clip(SAMPLE, 0, 4), "en", step_seconds=AT_ONCE).text("en").lower())
"""
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}
    printed = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert printed.replace(",", "").startswith("63 good morning and welcome to the first lecture on graph theory")


def test_a_torch_without_onednn_computes_in_float32(monkeypatch):
    """As on a Mac with an Arm CPU. `test_models` shows that float32 gives transformers' own numbers."""
    monkeypatch.setattr(torch.ops, "onednn", object())
    monkeypatch.setattr(int8, "exact_weight_range", int8.exact_weight_range.__wrapped__)
    device = choose_device("cpu")
    assert (device.linear, device.dtype) == (Linear, torch.float32)


def test_asking_for_a_missing_gpu_names_the_remedy(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SimulectError, match=r"no CUDA device.*leave --device out"):
        choose_device("cuda")
