"""PyTorch's gradient of a sum or a mean."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import numpy as np


def recorded(
    reduce: Callable[..., Any], x: Any, axis: Any, is_mean: bool, out: Any, **options: Any
) -> Any:
    """`reduce(x, axis, **options)`, of a tensor that requires a gradient."""
    if out is not None:
        raise ValueError(f"{reduce.__name__} cannot write to `out`, since `x` requires a gradient")
    return _function().apply(functools.partial(reduce, **options), x, axis, is_mean)


@functools.cache
def _function() -> Any:
    torch: Any = sys.modules["torch"]

    class Sum(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(context: Any, reduce: Any, x: Any, axis: Any, is_mean: bool) -> Any:
            result = reduce(x, axis)
            axes = range(x.ndim) if axis is None else np.atleast_1d(axis) % max(x.ndim, 1)
            context.kept = [1 if k in axes else extent for k, extent in enumerate(x.shape)]
            context.shape = x.shape
            context.share = result.numel() / max(x.numel(), 1) if is_mean else 1
            return result

        @staticmethod
        def backward(context: Any, cotangent: Any) -> Any:
            gradient = (cotangent * context.share).reshape(context.kept).expand(context.shape)
            return None, gradient, None, None

    return Sum
