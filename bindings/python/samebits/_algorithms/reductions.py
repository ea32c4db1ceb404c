"""Reductions and prefix sums. A line's result has the bits of that line alone, in any layout."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _native
from .._libraries import DType, needs_gradient
from .dtypes import INT64, inexact, real_of, summed, widened
from .gradients import recorded
from .lines import Axes, lines_of, one_axis
from .place import Memory, Place, exact

# The core takes 2^31 elements at most. Sums of blocks of a power of two continue its tree.
_SUM_BLOCK = 1 << 30


def _reduce(
    place: Place,
    x: Any,
    dtypes: tuple[DType, DType],
    axis: Axes,
    keepdims: bool,
    out: Any,
    ddof: float = 0,
) -> Any:
    """Runs the core's function that `place` is named after. `dtypes` are its terms' and result's."""
    (terms, result), library = dtypes, place.library
    lines = lines_of(tuple(x.shape), axis, keepdims)
    if x.ndim > 1 and isinstance(axis, int) and out is None and not place.is_dense(x):
        reverse = tuple(reversed(range(x.ndim)))
        if place.is_dense(turned := library.permute(x, reverse)):
            found = _reduce(place, turned, dtypes, -1 - axis, keepdims, None, ddof)
            return (place.home or library).permute(found, reverse[x.ndim - found.ndim :])
    memory = place.dense(x if lines.order is None else library.permute(x, lines.order), terms)

    def write(to: Memory) -> None:
        _native.reduce(place.name, terms.name, [memory], lines.axis, ddof, to, place.options)

    if place.name.startswith("arg"):
        return place.compute_counts(write, [memory], lines.reduced, out)
    return place.compute(write, [memory], lines.reduced, result, out)


def _sum_unmasked(x: Any, axis: Axes, keepdims: bool, out: Any, **options: Any) -> Any:
    if out is not None:
        raise TypeError("the sum of a masked array has a mask of its own, and takes no `out`")
    total = sum(np.asarray(x.filled(0)), axis, keepdims=keepdims, **options)
    missing = np.ma.getmaskarray(x).all(axis, keepdims=keepdims) & bool(x.size)
    return np.ma.MaskedArray(total, missing)[()]


@exact
def sum(
    x: Any,
    /,
    axis: Axes = None,
    *,
    dtype: DTypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The sum along `axis`, or of all elements in row-major order.

    Neighbours are added in pairs, then those pairs in pairs, so the error grows only with the
    logarithm of the length. Integers are added as float64. With `dtype=np.int64` or `np.uint64`
    their sum is exact, or else an OverflowError. Masked elements are left out.
    """
    if type(x) is np.ndarray and axis is dtype is out is None and not keepdims:
        return _native.sum(x, device=device, threads=threads)
    if needs_gradient(x):
        options = {"dtype": dtype, "keepdims": keepdims, "device": device, "threads": threads}
        return recorded(sum, x, axis, False, out, **options)
    if np.ma.isMaskedArray(x):
        return _sum_unmasked(x, axis, keepdims, out, dtype=dtype, device=device, threads=threads)
    with Place("sum", [x, out], device, threads) as place:
        x = place.array(x, "x")
        stored = place.dtype(x)
        dtypes = (inexact(stored),) * 2 if dtype is None else summed(stored, dtype, "sum")
        if axis is not None or dtype is not None:
            return _reduce(place, x, dtypes, axis, keepdims, out)
        if not place.on_gpu:
            total = np.asarray(_native.sum(x, device=device, threads=threads))
        elif math.prod(x.shape) > _SUM_BLOCK:
            flat, starts = x.reshape(-1), range(0, math.prod(x.shape), _SUM_BLOCK)
            sums = np.array([sum(flat[k : k + _SUM_BLOCK]).item() for k in starts], dtypes[1])
            total = place.library.from_numpy(np.asarray(sum(sums, device="cpu")), x)
        else:
            return _reduce(place, x, dtypes, None, keepdims, out)
        return place.deliver(total.reshape((1,) * x.ndim * keepdims), out)


@exact
def mean(
    x: Any,
    /,
    axis: Axes = None,
    *,
    out: Any = None,
    keepdims: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The mean along `axis`, or of all elements. That of none is NaN."""
    if needs_gradient(x):
        return recorded(mean, x, axis, True, out, keepdims=keepdims, device=device, threads=threads)
    with Place("mean", [x, out], device, threads) as place:
        x = place.array(x, "x")
        stored = place.dtype(x)
        return _reduce(place, x, (widened(stored), inexact(stored)), axis, keepdims, out)


def _spread(place: Place, x: Any, axis: Axes, keepdims: bool, out: Any, ddof: float = 0) -> Any:
    x = place.array(x, "x")
    stored = place.dtype(x)
    return _reduce(place, x, (widened(stored), real_of(inexact(stored))), axis, keepdims, out, ddof)


@exact
def var(
    x: Any,
    /,
    axis: Axes = None,
    *,
    ddof: float = 0,
    out: Any = None,
    keepdims: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The variance: the sum of `abs(x - mean(x)) ** 2` over n elements, divided by `n - ddof`."""
    with Place("var", [x, out], device, threads) as place:
        return _spread(place, x, axis, keepdims, out, ddof)


@exact
def std(
    x: Any,
    /,
    axis: Axes = None,
    *,
    ddof: float = 0,
    out: Any = None,
    keepdims: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The standard deviation: the square root of `var`."""
    with Place("std", [x, out], device, threads) as place:
        return _spread(place, x, axis, keepdims, out, ddof)


@exact
def norm(
    x: Any,
    /,
    *,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The square root of the sum of `abs(x) ** 2`, without needless overflow or underflow."""
    with Place("norm", [x, out], device, threads) as place:
        return _spread(place, x, axis, keepdims, out)


def _extreme(place: Place, x: Any, axis: Axes, keepdims: bool, out: Any) -> Any:
    x = place.array(x, "x")
    stored = place.dtype(x)
    terms = widened(stored)
    if stored.kind == "c":
        raise TypeError(f"complex numbers have no order, so {place.name} takes none")
    if stored.kind == "f" or stored.itemsize > 2 or place.name.startswith("arg"):
        return _reduce(place, x, (terms, terms), axis, keepdims, out)
    wide = place.array(_reduce(place, x, (terms, terms), axis, keepdims, None), "x")
    return place.deliver(place.library.cast(wide, stored.newbyteorder("=")), out)


@exact
def min(
    x: Any,
    /,
    axis: Axes = None,
    *,
    out: Any = None,
    keepdims: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The smallest element along `axis`, or of all. It is NaN if any is."""
    with Place("min", [x, out], device, threads) as place:
        return _extreme(place, x, axis, keepdims, out)


@exact
def max(
    x: Any,
    /,
    axis: Axes = None,
    *,
    out: Any = None,
    keepdims: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The largest element along `axis`, or of all. It is NaN if any is."""
    with Place("max", [x, out], device, threads) as place:
        return _extreme(place, x, axis, keepdims, out)


@exact
def argmin(
    x: Any,
    /,
    axis: int | None = None,
    *,
    out: Any = None,
    keepdims: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The position of the first NaN, or else of the first of the smallest elements."""
    with Place("argmin", [x, out], device, threads) as place:
        return _extreme(place, x, one_axis(axis, "argmin"), keepdims, out)


@exact
def argmax(
    x: Any,
    /,
    axis: int | None = None,
    *,
    out: Any = None,
    keepdims: bool = False,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The position of the first NaN, or else of the first of the largest elements."""
    with Place("argmax", [x, out], device, threads) as place:
        return _extreme(place, x, one_axis(axis, "argmax"), keepdims, out)


@exact
def cumsum(
    x: Any,
    /,
    axis: int | None = None,
    *,
    dtype: DTypeLike | None = None,
    out: Any = None,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """The prefix sums along `axis`, or of the flattened array.

    Element k of a line has the bits of `sum(line[: k + 1])`. Integers give exact sums of 64 bits,
    or else an OverflowError.
    """
    with Place("cumsum", [x, out], device, threads) as place:
        x, axis = place.array(x, "x"), one_axis(axis, "cumsum")
        stored = place.dtype(x)
        usual = {"b": INT64, "i": INT64, "u": np.dtype("u8")}.get(stored.kind, widened(stored))
        terms, total = summed(stored, usual if dtype is None else dtype, "cumsum")
        shape = (math.prod(x.shape),) if axis is None else tuple(x.shape) or (1,)
        lines, memory = lines_of(shape, axis, False), place.dense(x, terms)

        def write(to: Memory) -> None:
            _native.reduce("cumsum", terms.name, [memory], lines.axis, 0, to, place.options)

        return place.compute(write, [memory], shape, total, out)
