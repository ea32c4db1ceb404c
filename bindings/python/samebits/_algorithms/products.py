"""Dot products and matrix products."""

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from .. import _native
from .._libraries import DType, Shape
from .dtypes import inexact, summed
from .lines import lines_of
from .place import Memory, Place, exact


def _mismatch(place: Place, a: Any, b: Any, why: str) -> ValueError:
    return ValueError(f"{place.name} of shapes {tuple(a.shape)} and {tuple(b.shape)}: {why}")


def _check_lengths(place: Place, a: Any, b: Any, of_a: int, of_b: int) -> None:
    if of_a != of_b:
        raise _mismatch(place, a, b, f"the axes to be summed have {of_a} and {of_b} elements")


def _broadcast(place: Place, a: Any, b: Any, of_a: Shape, of_b: Shape) -> Shape:
    try:
        return np.broadcast_shapes(of_a, of_b)
    except ValueError:
        raise _mismatch(place, a, b, f"{of_a} and {of_b} do not broadcast") from None


def _matrices(place: Place, x: Any, shape: Shape, dtype: DType) -> tuple[Memory, Shape, bool]:
    """Dense memory, its shape, and whether it holds the transposes of the matrices."""
    if x.ndim > 1 and not place.is_dense(x):
        turned = place.library.permute(x, (*range(x.ndim - 2), x.ndim - 1, x.ndim - 2))
        if place.is_dense(turned):
            return place.dense(turned, dtype), tuple(turned.shape), True
    return place.dense(x, dtype), shape, False


def _multiply(place: Place, a: Any, b: Any, shape: Shape, out: Any) -> Any:
    """`a @ b`, given the shape `shape`. A vector is a row on the left, and a column on the right."""
    dtype = inexact(place.dtype(a), place.dtype(b))
    left = _matrices(place, a, tuple(a.shape) if a.ndim > 1 else (1, *a.shape), dtype)
    right = _matrices(place, b, tuple(b.shape) if b.ndim > 1 else (*b.shape, 1), dtype)

    def write(to: Memory) -> None:
        _native.matmul(dtype.name, left, right, to, place.options)

    return place.compute(write, [left[0], right[0]], shape, dtype, out)


def _dot_lines(
    place: Place,
    conjugate: bool,
    arrays: list[Any],
    dtypes: tuple[DType, DType],
    axis: int,
    out: Any,
) -> Any:
    (a, b), (terms, total) = arrays, dtypes
    shape = _broadcast(place, a, b, tuple(a.shape), tuple(b.shape))
    lines, name = lines_of(shape, axis, False), "vdot" if conjugate else "dot"
    memories = [place.dense(x, terms, shape) for x in arrays]

    def write(to: Memory) -> None:
        _native.reduce(name, terms.name, memories, lines.axis, 0, to, place.options)

    return place.compute(write, memories, lines.reduced, total, out)


@exact
def matmul(
    a: Any, b: Any, /, *, out: Any = None, device: str | None = None, threads: int | None = None
) -> Any:
    """`a @ b`, with NumPy's rules for vectors and batches. Integers are taken as float64.

    An element's bits depend only on its row of `a` and its column of `b`.
    """
    with Place("matmul", [a, b, out], device, threads) as place:
        a, b = place.array(a, "a"), place.array(b, "b")
        if not (a.ndim and b.ndim):
            raise _mismatch(place, a, b, "a scalar is not a matrix")
        _check_lengths(place, a, b, a.shape[-1], b.shape[-min(b.ndim, 2)])
        batch = _broadcast(place, a, b, tuple(a.shape[:-2]), tuple(b.shape[:-2]))
        return _multiply(place, a, b, (*batch, *a.shape[-2:-1], *b.shape[1:][-1:]), out)


@exact
def dot(
    a: Any, b: Any, /, *, out: Any = None, device: str | None = None, threads: int | None = None
) -> Any:
    """NumPy's `dot`. Two vectors are summed as by `sum`, and all else as by `matmul`."""
    with Place("dot", [a, b, out], device, threads) as place:
        a, b = place.array(a, "a"), place.array(b, "b")
        dtypes = (inexact(place.dtype(a), place.dtype(b)),) * 2
        if not (a.ndim and b.ndim):
            return _dot_lines(place, False, [a[..., None], b[..., None]], dtypes, -1, out)
        length = a.shape[-1]
        _check_lengths(place, a, b, length, b.shape[-min(b.ndim, 2)])
        if a.ndim == b.ndim == 1:
            return _dot_lines(place, False, [a, b], dtypes, 0, out)
        columns = (*b.shape[:-2], *b.shape[1:][-1:])
        if b.ndim > 2:
            b = place.library.permute(b, (b.ndim - 2, *range(b.ndim - 2), b.ndim - 1))
            b = b.reshape(length, math.prod(columns))
        return _multiply(place, a, b, (*a.shape[:-1], *columns), out)


@exact
def vecdot(
    a: Any,
    b: Any,
    /,
    *,
    axis: int = -1,
    dtype: DTypeLike | None = None,
    out: Any = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The sum of `conj(a) * b` along `axis`; the other axes broadcast. `dtype` is as for `sum`."""
    with Place("vecdot", [a, b, out], device, threads) as place:
        a, b = place.array(a, "a"), place.array(b, "b")
        stored = np.result_type(place.dtype(a), place.dtype(b))
        dtypes = (inexact(stored),) * 2 if dtype is None else summed(stored, dtype, "vecdot")
        of_a, of_b = normalize_axis_index(axis, a.ndim), normalize_axis_index(axis, b.ndim)
        _check_lengths(place, a, b, a.shape[of_a], b.shape[of_b])
        if a.ndim - of_a != b.ndim - of_b:
            a, b = (
                place.library.permute(x, (*(k for k in range(x.ndim) if k != own), own))
                for x, own in ((a, of_a), (b, of_b))
            )
            axis = -1
        return _dot_lines(place, True, [a, b], dtypes, axis, out)
