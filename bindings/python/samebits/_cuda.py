"""Math on arrays that are on a CUDA device.

Kernels take arrays of their own dtype in any layout. The array's library converts any other on the
device, a piece at a time, and allocates the results from its own pool.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from . import _native
from ._libraries import DType, Library, Shape, library_of
from ._native import CudaArray

# The most elements in a launch that needs copies.
COPIED = 1 << 25

_FLOAT64, _INT32 = np.dtype("f8"), np.dtype("i4")
_Index = tuple[slice, ...]


def call(
    function: _native.Function | _native.Launcher,
    library: Library,
    like: Any,
    arguments: Sequence[Any],
    outs: Sequence[Any],
    tier: str | None,
) -> list[Any]:
    """Each argument is an array on the device of `like`, a scalar or a shape."""
    given = [library.view(x) if library_of(x) else x for x in arguments]
    views = [None if out is None else library.view(out) for out in outs]
    plan, name = function._plan(tuple(given), tier), function.__name__
    shape = plan.shape(tuple(given), views)
    for out, dtype in zip(outs, plan.results, strict=True):
        if out is not None and library.dtype(out) != dtype:
            raise TypeError(f"`out` of {name} is {library.dtype(out)}, but must be {dtype}")
    if not all(view.writable for view in views if view):
        raise ValueError(f"`out` of {name} is read-only, or its elements share their memory")
    for a, b in itertools.combinations(filter(None, views), 2):
        # Two strided arrays may interleave, as the parts of a complex array do.
        if overlap(a, b) and (a.dense or b.dense or a.span == b.span):
            raise ValueError(f"the arrays in `out` of {name} overlap")

    inputs: dict[int, _Input] = {}
    taken: list[CudaArray] = []
    for at, label, dtype, is_table in plan.inputs:
        if plan.keeps_integers:
            check_integers(library, arguments[at], dtype, label)
        if is_table:
            given[at] = dense(library, arguments[at], dtype)
            taken.append(given[at])
        else:
            inputs[at] = _Input(library, arguments[at], given[at], dtype, shape)

    results, targets = [], []
    for out, view, dtype, stored in zip(outs, views, plan.results, plan.stored, strict=True):
        is_direct = view is not None and stored == dtype and view.is_usable(True)
        if view and is_direct and not any(overlap(view, other) for other in taken):
            is_direct = all(x.make_way(view) for x in inputs.values())
        else:
            is_direct = False
        results.append(out if is_direct else library.empty(shape, stored, like))
        targets.append(view if view and is_direct else library.view(results[-1]))
        taken.append(targets[-1])

    first, size = 0, math.prod(shape)
    for index, piece in _pieces(shape, size if all(x.ready for x in inputs.values()) else COPIED):
        for at, x in inputs.items():
            given[at] = x.part(len(shape), index)
        plan.launch(tuple(given), [target.part(index) for target in targets], first)
        first += math.prod(piece)

    for at, (out, result, dtype) in enumerate(zip(outs, results, plan.results, strict=True)):
        if out is None and plan.stored[at] != dtype:
            results[at] = library.cast(result, dtype)
        elif out is not None and out is not result:
            library.assign(out, result)
            results[at] = out
    return results


def dense(library: Library, x: Any, dtype: DType) -> CudaArray:
    """The memory of `x`, or of a copy if it is not dense or has another dtype."""
    view = library.view(x)
    return view if view.dense and library.dtype(x) == dtype else _copy(library, x, dtype)


def _copy(library: Library, x: Any, dtype: DType) -> CudaArray:
    shape = tuple(x.shape)
    if library.dtype(x).char not in "fF" or dtype.char not in "dD":
        return library.view(library.dense_copy(x, shape, dtype)).reshaped(shape)
    single = library.dense_copy(x, shape, np.dtype("F" if dtype.char == "D" else "f"))
    double = library.view(library.empty(shape, dtype, x))
    _native.cuda_widen(library.view(single), double)
    return double


class _Input:
    """An array that broadcasts to `shape`."""

    def __init__(
        self, library: Library, array: Any, view: CudaArray, dtype: DType, shape: Shape
    ) -> None:
        self.library, self.array, self.view, self.dtype = library, array, view, dtype
        # Whether its elements lie one after another, as those of a dense result do.
        self.in_step = view.dense and math.prod(array.shape) == math.prod(shape)
        # Whether a kernel can read it where it lies.
        self.ready = view.is_usable(False) and library.dtype(array) == dtype

    def make_way(self, out: CudaArray) -> bool:
        """Whether pieces may be written straight to `out`, if need be by copying ours."""
        if not overlap(self.view, out):
            return True
        if self.in_step and out.dense and self.view.span == out.span:
            self.ready = False
            return True
        return False

    def part(self, ndim: int, index: _Index) -> CudaArray:
        """What a piece of the broadcast array needs of it, in memory that a kernel can read."""
        x = self.array
        spans = zip(index[ndim - x.ndim :], x.shape, strict=False)
        own = tuple(slice(None) if extent == 1 else span for span, extent in spans)
        if self.ready:
            return self.view.part(own)
        return _copy(self.library, x[own] if own else x, self.dtype)


def overlap(a: CudaArray, b: CudaArray) -> bool:
    return a.span[0] < b.span[1] and b.span[0] < a.span[1]


def _pieces(shape: Shape, most: int) -> Iterator[tuple[_Index, Shape]]:
    """The index and shape of consecutive parts of a dense array, with at most `most` elements."""
    if math.prod(shape) <= most:
        yield from [((), shape)] if all(shape) else []
        return
    axis = next(axis for axis in range(len(shape)) if math.prod(shape[axis + 1 :]) <= most)
    extent, inner = shape[axis], shape[axis + 1 :]
    step = most // math.prod(inner)
    for outer in np.ndindex(shape[:axis]):
        for first in range(0, extent, step):
            last = min(first + step, extent)
            index = (*(slice(at, at + 1) for at in outer), slice(first, last))
            yield index, (*[1] * axis, last - first, *inner)


def check_integers(library: Library, x: Any, dtype: DType, label: str) -> None:
    stored, wanted = library.dtype(x), _INT32 if dtype == _INT32 else _FLOAT64
    if stored.kind not in "iu" or (stored.itemsize < 8 and np.can_cast(stored, wanted)):
        return
    converted = library.cast(x, wanted)
    lost = library.cast(converted, stored) != x
    # The way back can hide a loss, by wrapping around or by saturating.
    if wanted == _FLOAT64:
        lost |= converted >= float(np.iinfo(stored).max)
    elif stored.kind == "u":
        lost |= converted < 0
    if lost.any():
        raise ValueError(f"{label} holds {x[lost][0].item()}, which {wanted} cannot hold exactly")
