"""`simulect bench encoder`: a window's encoding on the CPU against the time that its int8 products alone must take."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import torch
from torch import Tensor

from lab.report import Row
from protocol.errors import SimulectError
from protocol.settings import Settings
from workers.compute import int8
from workers.compute.choice import choose_device
from workers.compute.kernels import Floats, Levels
from workers.models import load_speech_model
from workers.models.checkpoint import Checkpoint
from workers.streaming.model import FRAME_SAMPLES, FRAME_SECONDS, Capacity, Encode
from workers.streaming.pace import PACES

_WINDOW_SECONDS = (2, 4, 8, 16)
_ROUNDS = 15


def _seconds(work: Callable[[], object]) -> list[float]:
    times = []
    for _ in range(_ROUNDS):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return times


def _peak_operations() -> float:
    """A second, in the best of some products whose weights stay in cache."""
    rows, width = 1024, 2048
    product = int8.Product(torch.ones(width, width, dtype=torch.int8), torch.ones(width))
    levels = np.ones((rows, width), np.uint8)
    return 2 * rows * width * width / min(_seconds(lambda: product(levels)))


def time_encoder(settings: Settings) -> list[Row]:
    operations = 0

    class Counting(int8.Int8Linear):
        def __init__(self, weight: Tensor, *others: Any) -> None:
            super().__init__(weight, *others)
            product, size = self._product, 2 * weight.numel()

            def counted(levels: Levels) -> Floats:
                nonlocal operations
                operations += size * len(levels)
                return product(levels)

            self._product = counted

    device = choose_device("cpu")
    if device.linear is not int8.Int8Linear:
        raise SimulectError("This benchmark is of int8 products, which this CPU lacks. Use `bench capacity`.")
    device.linear = Counting
    model = load_speech_model(Checkpoint(settings.speech_model), device)
    device.reserve(Capacity(1, 1, 1))
    peak = _peak_operations()
    rows: list[Row] = []
    for seconds in _WINDOW_SECONDS:
        frames, operations = round(seconds / FRAME_SECONDS), 0
        audio = np.random.default_rng(0).normal(0, 0.05, frames * FRAME_SAMPLES).astype(np.float32)
        whole = median(_seconds(partial(model.encode, [Encode(0, 0, audio)])))
        limit = operations / _ROUNDS / peak
        step = median(
            _seconds(partial(model.encode, [Encode(0, 0, audio, max(0, frames - PACES[settings.pace].step_frames))]))
        )
        times = {"whole_ms": 1000 * whole, "limit_ms": 1000 * limit, "ratio": whole / limit, "step_ms": 1000 * step}
        rows.append({"window_seconds": seconds, **times, "peak_gops": peak / 1e9})
    return rows
