"""Math on arrays that are on a CUDA device.

Kernels take only dense arrays of their own dtype. The array's library copies any other on the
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

# The most elements in a launch that needs copies, and in one that does not.
COPIED, IN_PLACE = 1 << 25, 1 << 30

_FLOAT64, _INT32 = np.dtype("f8"), np.dtype("i4")
_Index = tuple[slice, ...]


def call(
    function: _native.Function,
    library: Library,
    like: Any,
    arguments: Sequence[Any],
    outs: Sequence[Any],
    tier: str,
) -> list[Any]:
    """Each argument is an array on the device of `like`, or a scalar. Gives a list of results."""
    on_device = [library_of(x) is not None for x in arguments]
    pairs = zip(arguments, on_device, strict=True)
    plan = function._plan(tuple(np.empty(0, library.dtype(x)) if on else x for x, on in pairs))
    if not any(on_device):
        # A launch takes its length from an array, so the first value is spread over `out`.
        first = library.from_numpy(np.array(arguments[0], plan.parameters[0][1]), like)
        return call(function, library, like, [first, *arguments[1:]], outs, tier)

    name = function.__name__
    arrays = [(x, *p) for x, p, on in zip(arguments, plan.parameters, on_device, strict=True) if on]
    shape = _common_shape([x for x, _, _ in arrays], outs, name)
    for out, dtype in zip(outs, plan.results, strict=True):
        if out is not None and library.dtype(out) != dtype:
            raise TypeError(f"`out` of {name} is {library.dtype(out)}, but must be {dtype}")
    for x, parameter, dtype in arrays:
        _check_integers(library, x, dtype, f"`{parameter}` of {name}")

    size = math.prod(shape)
    inputs = [_Input(library, x, dtype, size) for x, _, dtype in arrays]
    views = [None if out is None else CudaArray(out) for out in outs]
    if not all(view.writable for view in views if view):
        raise ValueError(f"`out` of {name} is read-only, or its elements share their memory")
    for a, b in itertools.combinations(filter(None, views), 2):
        # Two strided arrays may interleave, as the parts of a complex array do.
        if _overlap(a, b) and (a.dense or b.dense or a.span == b.span):
            raise ValueError(f"the arrays in `out` of {name} overlap")

    results, targets = [], []
    for out, view, dtype in zip(outs, views, plan.results, strict=True):
        if view and view.dense and dtype.kind != "b" and all(x.make_way(view) for x in inputs):
            result, target = out, view
        else:
            # Kernels write a truth value as an integer.
            result = library.empty(shape, _INT32 if dtype.kind == "b" else dtype, like)
            target = CudaArray(result)
        results.append(result)
        targets.append(target)

    start = 0
    for index, piece in _pieces(shape, IN_PLACE if all(x.ready for x in inputs) else COPIED):
        count = math.prod(piece)
        parts = [x.part(len(shape), index, piece, start) for x in inputs]
        plan.launch(parts, [(target, start) for target in targets], count, tier)
        start += count

    for at, (out, result, dtype) in enumerate(zip(outs, results, plan.results, strict=True)):
        if out is None and dtype.kind == "b":
            results[at] = library.cast(result, dtype)
        elif out is not None and out is not result:
            library.assign(out, result)
            results[at] = out
    return results


def total(library: Library, x: Any) -> Any:
    """The sum, as a NumPy scalar."""
    dtype = _native.sum_dtype(np.empty(0, library.dtype(x)))
    _check_integers(library, x, dtype, "`x` of sum")
    return _native.cuda_sum(dense(library, x, dtype), dtype)


def dense(library: Library, x: Any, dtype: DType) -> CudaArray:
    """The memory of `x`, or of a copy if it is not dense or has another dtype."""
    shape = tuple(x.shape)
    return _Input(library, x, dtype, math.prod(shape)).part(len(shape), (), shape, 0)[0]


class _Input:
    def __init__(self, library: Library, array: Any, dtype: DType, size: int) -> None:
        self.library, self.array, self.dtype = library, array, dtype
        self.view = CudaArray(array)
        # Whether its elements lie one after another, as those of the results do.
        self.in_step = self.view.dense and math.prod(array.shape) == size
        # Whether a kernel can read it where it lies.
        self.ready = self.in_step and library.dtype(array) == dtype

    def make_way(self, out: CudaArray) -> bool:
        """Whether pieces may be written straight to a dense `out`, if need be by copying ours."""
        if not _overlap(self.view, out):
            return True
        if self.in_step and self.view.span == out.span:
            self.ready = False
            return True
        return False

    def part(self, ndim: int, index: _Index, piece: Shape, start: int) -> tuple[CudaArray, int]:
        """Dense memory with a piece of the broadcast array, and where in it the piece starts."""
        if self.ready:
            return self.view, start
        library, x, dtype = self.library, self.array, self.dtype
        spans = zip(index[ndim - x.ndim :], x.shape, strict=False)
        if own := tuple(slice(None) if extent == 1 else span for span, extent in spans):
            x = x[own]
        if library.dtype(x).char not in "fF" or dtype.char not in "dD":
            return CudaArray(library.dense_copy(x, piece, dtype)), 0
        single = library.dense_copy(x, piece, np.dtype("F" if dtype.char == "D" else "f"))
        double = CudaArray(library.empty(piece, dtype, x))
        _native.cuda_widen(CudaArray(single), double)
        return double, 0


def _overlap(a: CudaArray, b: CudaArray) -> bool:
    return a.span[0] < b.span[1] and b.span[0] < a.span[1]


def _common_shape(arrays: Sequence[Any], outs: Sequence[Any], name: str) -> Shape:
    given = [tuple(out.shape) for out in outs if out is not None]
    shapes = [tuple(x.shape) for x in arrays] + given
    shape = shapes[0] if len(set(shapes)) == 1 else np.broadcast_shapes(*shapes)
    for found in given:
        if found != shape:
            raise ValueError(f"`out` of {name} has shape {found}, but the result has {shape}")
    return shape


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


def _check_integers(library: Library, x: Any, dtype: DType, label: str) -> None:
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
