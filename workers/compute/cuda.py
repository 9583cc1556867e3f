"""A GPU: bf16, all sequences in one padded group, and each shape of pass replayed as a CUDA graph."""

import itertools
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from workers.compute.batch import Group, PaddedSlots, Span
from workers.compute.device import Device, Pass, Rows
from workers.streaming.model import Capacity

_MOST_GRAPHS = 512
_MOST_ROWS = 16_384  # In one pass, which bounds its memory when many lectures are replayed at once.


class Shape(NamedTuple):
    """All that a pass's kernels depend on."""

    size: int
    rows: int
    wanted: int
    length: int
    source_length: int


class Recorded(NamedTuple):
    """A pass that reads its spans and inputs from these tensors each time it is replayed."""

    table: Tensor
    inputs: Tensor
    replay: Callable[[], Tensor]


def bucket(count: int) -> int:
    """The next of 1, 2, 3, 4, 6, 8, 12, 16, …, so that few shapes arise and padding stays under a third."""
    power = 1 << max(count - 1, 0).bit_length()
    return 3 * power // 4 if power >= 4 and count <= 3 * power // 4 else power


class PaddedDevice(Device):
    """Lays batches out for a GPU. The layout works on any device, which is how it is tested without one."""

    wide_rows = 512

    def __init__(self, name: str, where: torch.device, dtype: torch.dtype) -> None:
        super().__init__(name, dtype)
        self.where = where
        self._recorded: OrderedDict[tuple[Pass, Shape], Recorded] = OrderedDict()

    def reserve(self, capacity: Capacity) -> None:
        self._recorded.clear()  # They hold the old caches' addresses.
        super().reserve(capacity)
        for _, cache in self._caches:
            cache.zero_()

    @torch.inference_mode()
    def run(self, model_pass: Pass, spans: Sequence[Span], inputs: Sequence[Rows], limit: int) -> list[Rows]:
        """Sequences with very different numbers of new rows go apart, so that a long one does not pad all."""
        classes: dict[int, list[int]] = {}
        for n, rows in enumerate(inputs):
            classes.setdefault((len(rows) - 1).bit_length() + 1 >> 1, []).append(n)
        results: dict[int, Rows] = {}
        for members in classes.values():
            most = _MOST_ROWS // max(len(inputs[n]) for n in members)
            for part in (members[at : at + most] for at in range(0, len(members), most)):
                found = self._run_padded(model_pass, [spans[n] for n in part], [inputs[n] for n in part], limit)
                results.update(zip(part, found, strict=True))
        return [results[n] for n in range(len(spans))]

    def _run_padded(self, model_pass: Pass, spans: list[Span], inputs: list[Rows], limit: int) -> list[Rows]:
        rows = min(bucket(max(map(len, inputs))), limit)
        shape = Shape(
            size=bucket(len(spans)),
            rows=rows,
            wanted=rows if any(span.wanted > 1 for span in spans) else 1,
            length=min(max(_power(max(span.end for span in spans)), rows), limit),
            source_length=_power(max(span.source_length for span in spans)),
        )
        # A padding sequence has no new positions, so it writes nothing.
        table = torch.tensor(spans + [Span(0, 1, 1, source_length=1)] * (shape.size - len(spans)))
        padded = np.zeros((shape.size, rows, inputs[0].shape[1]), inputs[0].dtype)
        for target, given in zip(padded, inputs, strict=False):
            target[rows - len(given) :] = given
        flat = torch.from_numpy(padded).flatten(0, 1)

        if recorded := self._recorded.pop((model_pass, shape), None):
            recorded.table.copy_(table)
            recorded.inputs.copy_(flat)
        else:
            recorded = self._prepare(model_pass, shape, table.to(self.where), flat.to(self.where))
        self._recorded[model_pass, shape] = recorded
        if len(self._recorded) > _MOST_GRAPHS:
            self._recorded.popitem(last=False)
        output = recorded.replay().cpu().numpy().copy()
        ends = [(n + 1) * shape.wanted for n in range(len(spans))]
        return [output[end - span.wanted : end] for span, end in zip(spans, ends, strict=True)]

    def _prepare(self, model_pass: Pass, shape: Shape, table: Tensor, inputs: Tensor) -> Recorded:
        def compute() -> Tensor:
            slot, start, end, _, source_slot, source_end = table.unbind(1)
            own = PaddedSlots(slot, start, end, shape.length)
            source = PaddedSlots(source_slot, start, source_end, shape.source_length)
            return model_pass([Group(0, shape.size, shape.rows, shape.wanted, own, source)], inputs)

        return Recorded(table, inputs, self._record(compute))

    def _record(self, compute: Callable[[], Tensor]) -> Callable[[], Tensor]:
        return compute


def _power(length: int) -> int:
    """Lengths are rounded more coarsely than rows: they cost attention only."""
    return max(64, 1 << (length - 1).bit_length())


class Cuda(PaddedDevice):
    def __init__(self) -> None:
        dtype = torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
        super().__init__(torch.cuda.get_device_name(), torch.device("cuda"), dtype)
        self._stream = torch.cuda.Stream()

    def reserve(self, capacity: Capacity) -> None:
        super().reserve(capacity)
        self._memory = torch.cuda.graph_pool_handle()  # Graphs run one at a time, so they can share it.

    def _free_bytes(self) -> int:
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info()[0]

    def _record(self, compute: Callable[[], Tensor]) -> Callable[[], Tensor]:
        """A shape is captured when it comes a second time. Many never do."""
        graph, runs = torch.cuda.CUDAGraph(), itertools.count()
        captured: list[Tensor] = []

        def replay() -> Tensor:
            if not next(runs):
                return compute()
            if not captured:
                self._stream.wait_stream(torch.cuda.current_stream())
                with torch.cuda.stream(self._stream):
                    compute()  # Libraries set up their workspaces for this stream. A pass may run twice unharmed.
                with torch.cuda.graph(graph, pool=self._memory, stream=self._stream):
                    captured.append(compute())
            graph.replay()
            return captured[0]

        return replay
