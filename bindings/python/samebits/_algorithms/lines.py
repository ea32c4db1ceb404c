"""From NumPy's `axis=` to the lines of a dense array."""

import math
import operator
from typing import Any, NamedTuple

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .._libraries import Shape

Axes = int | tuple[int, ...] | None


class Lines(NamedTuple):
    # The order of the array's axes in which the chosen ones are neighbours, if it is not their own.
    order: tuple[int, ...] | None
    # In that order the array is (outer, length, inner), and has outer * inner lines.
    axis: tuple[int, int, int]
    # The shape with one element for each line.
    reduced: Shape


def lines_of(shape: Shape, axis: Axes, keepdims: bool) -> Lines:
    """A line runs through the chosen axes in row-major order."""
    every = range(len(shape))
    if axis is None:
        return Lines(None, (1, math.prod(shape), 1), (1,) * len(shape) * keepdims)
    if type(axis) is int:
        k = normalize_axis_index(axis, len(shape))
        before, after = shape[:k], shape[k + 1 :]
        reduced = before + (1,) * keepdims + after
        return Lines(None, (math.prod(before), shape[k], math.prod(after)), reduced)
    chosen = sorted(normalize_axis_tuple(axis, len(shape)))
    reduced = tuple(1 if k in chosen else shape[k] for k in every if keepdims or k not in chosen)
    length = math.prod(shape[k] for k in chosen)
    if chosen and chosen[-1] - chosen[0] < len(chosen):
        before, after = shape[: chosen[0]], shape[chosen[-1] + 1 :]
        return Lines(None, (math.prod(before), length, math.prod(after)), reduced)
    order = (*(k for k in every if k not in chosen), *chosen)
    return Lines(order, (math.prod(reduced), length, 1), reduced)


def one_axis(axis: Any, name: str) -> int | None:
    try:
        return None if axis is None else operator.index(axis)
    except TypeError:
        raise TypeError(f"`axis` of {name} must be an integer or None, not {axis!r}") from None
