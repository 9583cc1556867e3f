"""Where a model runs: its number formats, its caches, and how a batch is laid out there."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from workers.compute.batch import SPARE_POSITIONS, Group, OneSlot, Span
from workers.compute.layers import Linear

Rows = NDArray[Any]
# One pass through a model: from a row for each new position to a row for each wanted one.
Pass = Callable[[Sequence[Group], Tensor], Tensor]


class Device:
    """A CPU. Nothing is padded, and caches are read in place."""

    def __init__(self, name: str, dtype: torch.dtype = torch.float32, linear: type[Linear] = Linear) -> None:
        self.name, self.dtype, self.linear = name, dtype, linear
        self.where = torch.device("cpu")

    def place(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.where, self.dtype).contiguous()

    def cache(self, slots: int, positions: int, width: int, dtype: torch.dtype | None = None) -> Tensor:
        """Left uninitialised, so that only the slots in use take up memory."""
        return torch.empty(slots, positions + SPARE_POSITIONS, width, dtype=dtype or self.dtype)

    @torch.inference_mode()
    def run(self, model_pass: Pass, spans: Sequence[Span], inputs: Sequence[Rows], limit: int) -> list[Rows]:
        """Give each span its input rows, and return its wanted rows. No sequence has more than `limit` positions."""
        groups = [
            Group(
                first_row,
                size=1,
                count=span.end - span.start,
                wanted=span.wanted,
                own=OneSlot(span.slot, span.end),
                source=OneSlot(span.source_slot, span.source_length),
            )
            for span, first_row in zip(spans, accumulate(map(len, inputs), initial=0), strict=False)
        ]
        results = model_pass(groups, torch.from_numpy(np.concatenate(inputs))).numpy()
        return [results[a:b] for a, b in pairwise(accumulate((span.wanted for span in spans), initial=0))]
