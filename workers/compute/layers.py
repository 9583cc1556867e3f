"""Linear layers, with the steps around them that a device may fuse."""

from dataclasses import dataclass
from typing import Literal, Self

import torch.nn.functional as F
from torch import Tensor

Activation = Literal["relu", "silu", "gelu"]
NORM_EPSILON = 1e-5


@dataclass(frozen=True)
class Norm:
    """Layer normalisation."""

    weight: Tensor
    bias: Tensor

    def __call__(self, rows: Tensor) -> Tensor:
        return F.layer_norm(rows, self.weight.shape, self.weight, self.bias, NORM_EPSILON)


class Linear:
    """`weight · norm(row) + bias` for each row, in the weights' own floating-point type."""

    def __init__(self, weight: Tensor, bias: Tensor, norm: Norm | None = None) -> None:
        self._weight, self._bias, self._norm = weight, bias, norm

    def __call__(self, rows: Tensor) -> Tensor:
        return F.linear(self._norm(rows) if self._norm else rows, self._weight, self._bias)

    def add_to(self, residual: Tensor, rows: Tensor) -> None:
        """Add this layer's output for `rows` to `residual`, in place."""
        residual += self(rows)

    def feed_forward(self, residual: Tensor, activation: Activation, second: Self) -> None:
        """Add `second(activation(self(residual)))` to `residual`, in place."""
        second.add_to(residual, getattr(F, activation)(self(residual)))
