"""Frozen layers in 8-bit arithmetic, which is the quickest on a CPU.

Each row has its own scale, as in the built-in engine, so the adapter learns with the rounding
that it will meet when it answers.
"""

from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import torch

_ZERO = 128
_WIDEST_WEIGHT = 63
"""Without VNNI, two products are summed in 16 bits, which full bytes would overflow."""


class _Matrix:
    """Packed weights. The compiler can't trace them, so it is given their `number`."""

    def __init__(self, weight: torch.Tensor) -> None:
        self.scales = weight.abs().amax(1).clamp_min(1e-12) / _WIDEST_WEIGHT
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        rounded = (weight / self.scales[:, None]).round().to(torch.int8).contiguous()
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, None)
        self.number = torch.tensor(number := next(_NUMBERS))
        _MATRICES[number] = self


_NUMBERS = count()
_MATRICES: WeakValueDictionary[int, _Matrix] = WeakValueDictionary()


@torch.library.custom_op("autohop::multiply", mutates_args=())
def _multiply(rounded: torch.Tensor, number: torch.Tensor, width: int) -> torch.Tensor:
    matrix = _MATRICES[int(number)]
    operands = rounded, 1.0, _ZERO, matrix.packed, matrix.scales, matrix.zeros, None
    product: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
        *operands, 1.0, 0, torch.float32, "none", [], ""
    )
    return product


@_multiply.register_fake
def _shape(rounded: torch.Tensor, number: torch.Tensor, width: int) -> torch.Tensor:
    return rounded.new_empty((rounded.shape[0], width), dtype=torch.float32)


def _times(values: torch.Tensor, number: torch.Tensor, width: int) -> torch.Tensor:
    rows = values.reshape(-1, values.shape[-1]).float()
    scales = rows.abs().amax(1, keepdim=True).clamp_min(1e-20) / (_ZERO - 1)
    rounded = (rows * scales.reciprocal()).add_(_ZERO + 0.5).to(torch.uint8)
    product: torch.Tensor = _multiply(rounded, number, width) * scales
    return product.view(*values.shape[:-1], width)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, values: torch.Tensor, weight: torch.Tensor, transposed: torch.Tensor, width: int
    ) -> torch.Tensor:
        ctx.save_for_backward(transposed)
        ctx.width = values.shape[-1]
        return _times(values, weight, width)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> Any:
        return _times(gradient, ctx.saved_tensors[0], ctx.width), None, None, None


class _Linear(torch.nn.Linear):
    matrices: tuple[_Matrix, _Matrix]

    def forward(self, input: torch.Tensor) -> Any:
        weight, transposed = self.matrices
        operands = input, weight.number, transposed.number, self.out_features
        return _Product.apply(*operands)  # type: ignore[no-untyped-call]


def quantise(model: torch.nn.Module) -> None:
    """Turn the model's frozen linear layers into 8-bit ones.

    The output layer stays as it is, since most of its gradient would be rounded to nothing.
    """
    for name, layer in model.named_modules():
        is_frozen = isinstance(layer, torch.nn.Linear) and not layer.weight.requires_grad
        if is_frozen and layer.bias is None and not name.endswith("lm_head"):
            layer.matrices = _Matrix(layer.weight), _Matrix(layer.weight.T)
            layer.weight.data, layer.__class__ = layer.weight.new_empty(0), _Linear
