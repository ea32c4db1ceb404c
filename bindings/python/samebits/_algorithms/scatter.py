"""Sums into bins. Each bin gets the exact sum of its terms, rounded once."""

import math
import operator
from typing import Any

import numpy as np

from .. import _native
from .._libraries import DType, Shape
from .dtypes import INT64, inexact, widened
from .place import Memory, Place, exact


def _indices(place: Place, index: Any) -> Any:
    array = place.array(index, "index")
    if isinstance(index, list | tuple) and not math.prod(array.shape):
        return place.library.cast(array, INT64)
    if place.dtype(array).kind not in "biu":
        raise (IndexError if place.name == "add_at" else TypeError)(
            f"`index` of {place.name} must hold integers, not {place.dtype(array)}"
        )
    return array


def _flat_index(place: Place, index: Any, shape: Shape) -> tuple[Any, int]:
    """Positions among the first axes of an array of this shape, and the number of those axes."""
    parts = index if isinstance(index, tuple) else (index,)
    if not parts or any(part is None or isinstance(part, slice | type(...)) for part in parts):
        raise TypeError("`index` of add_at must be integers, a mask, or a tuple of integer arrays")
    arrays = [_indices(place, part) for part in parts]
    if any(place.dtype(array).kind == "b" for array in arrays):
        mask, library = arrays[0], place.library
        if len(arrays) > 1 or not mask.ndim or tuple(mask.shape) != shape[: mask.ndim]:
            raise IndexError(f"a mask must be the whole index, with the first extents of {shape}")
        return library.positions(mask.reshape(-1)), mask.ndim
    if len(arrays) > len(shape):
        raise IndexError(f"{len(arrays)} indices are too many for a target of shape {shape}")
    if len(arrays) == 1:
        return arrays[0], 1
    try:
        np.broadcast_shapes(*(tuple(array.shape) for array in arrays))
    except ValueError:
        shapes = " and ".join(str(tuple(array.shape)) for array in arrays)
        raise IndexError(f"indices of shapes {shapes} do not broadcast") from None
    flat: Any = 0
    for axis, (array, extent) in enumerate(zip(arrays, shape, strict=False)):
        for end in map(int, (array.min(), array.max()) if math.prod(array.shape) else ()):
            if not -extent <= end < extent:
                raise IndexError(f"index {end} is out of range for axis {axis} of {extent}")
        flat = flat * extent + place.library.cast(array, INT64) % max(extent, 1)
    return flat, len(arrays)


def _working_type(stored: DType, values: Any, given: DType) -> DType:
    """One that holds the target's values and the terms. A Python number takes the target's."""
    common = np.result_type(stored, values if type(values) in (int, float, complex) else given)
    if stored.kind == "b" or common.kind.replace("u", "i") != stored.kind.replace("u", "i"):
        raise TypeError(f"add_at cannot add {given} to a target of {stored}")
    return widened(common)


def _check_range(sums: Any, stored: DType) -> None:
    if stored.kind in "iu" and math.prod(sums.shape):
        for end in int(sums.min()), int(sums.max()):
            if not np.iinfo(stored).min <= end <= np.iinfo(stored).max:
                raise OverflowError(f"a sum of add_at is {end}, which {stored} cannot hold")


@exact
def add_at(
    target: Any,
    index: Any,
    values: Any,
    /,
    *,
    device: str | None = None,
    threads: int | None = None,
) -> None:
    """`target[index] += values`, where a repeated index adds each of its values, as in `np.add.at`.

    `index` is an array of integers, a tuple of them for the first axes, or a mask. The order of
    the values changes no bit. After an error, `target` is as it was.
    """
    parts = index if isinstance(index, tuple) else (index,)
    with Place("add_at", [target, *parts, values], device, threads) as place:
        bins, terms = place.target(target, "target"), place.array(values, "values")
        stored, shape = place.dtype(bins), tuple(bins.shape)
        dtype = _working_type(stored, values, place.dtype(terms))
        if type(values) is int:
            terms = place.array(np.array(values, dtype), "values")
        flat, axes = _flat_index(place, index, shape)
        selected, width = (*flat.shape, *shape[axes:]), math.prod(shape[axes:])
        extents = zip(terms.shape[::-1], selected[::-1], strict=False)
        if terms.ndim > len(selected) or any(own not in (1, n) for own, n in extents):
            raise ValueError(
                f"`values` of add_at has shape {tuple(terms.shape)}, but the index picks {selected}"
            )
        if not width:
            return
        index_type = widened(place.dtype(flat))
        positions = place.dense(flat, index_type)
        single = math.prod(terms.shape) == 1
        addends = place.dense(terms, dtype, None if single else selected)

        def add(to: Memory) -> None:
            types = dtype.name, index_type.name
            _native.add_at(types, to, width, positions, addends, place.options)

        if (memory := place.in_place(bins, dtype, [positions, addends])) is not None:
            add(memory)
            return
        sums, memory = place.empty(shape, dtype)
        place.library.assign(sums, bins)
        add(memory)
        _check_range(sums, stored)
        place.library.assign(bins, sums)


@exact
def bincount(
    index: Any,
    /,
    weights: Any = None,
    minlength: int = 0,
    *,
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """How often each number from 0 up is in `index`, or the sum of its `weights`.

    Real and complex weights keep their precision, and integers are taken as float64.
    """
    with Place("bincount", [index, weights], device, threads) as place:
        index, minlength = _indices(place, index), operator.index(minlength)
        if index.ndim != 1:
            raise ValueError(f"`index` of bincount must have one axis, not {index.ndim}")
        if minlength < 0:
            raise ValueError(f"`minlength` of bincount is {minlength}, but must not be negative")
        index_type, dtype, addends = widened(place.dtype(index)), INT64, None
        if weights is not None:
            weights = place.array(weights, "weights")
            if tuple(weights.shape) != tuple(index.shape):
                raise ValueError(
                    f"`weights` of bincount has shape {tuple(weights.shape)}, "
                    f"but `index` has {tuple(index.shape)}"
                )
            dtype = inexact(place.dtype(weights))
            addends = place.dense(weights, dtype)
        positions = place.dense(index, index_type)
        count = _native.count_bins(index_type.name, positions, minlength, place.options)

        def write(to: Memory) -> None:
            _native.bincount((dtype.name, index_type.name), positions, addends, to, place.options)

        if weights is None:
            return place.compute_counts(write, [], (count,), None)
        return place.compute(write, [], (count,), dtype, None)
