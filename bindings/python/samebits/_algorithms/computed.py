"""Reductions and scatter of a kernel's results, which are never stored."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _native
from .._libraries import DType, Shape
from . import reductions
from .dtypes import INT64, inexact, real_of, widened
from .lines import Axes, Lines, lines_of, one_axis
from .place import Memory, Place

_EXTREMES = ("min", "max", "argmin", "argmax")


def terms_of(name: str, result: DType) -> DType:
    """The type in which the reduction of this name takes a kernel's result."""
    if name in _EXTREMES and result.kind == "c":
        raise TypeError(f"complex numbers have no order, so {name} takes none")
    return widened(result) if name in _EXTREMES else inexact(result)


class Computed:
    """A launch whose arrays are in one place, and have the kernel's types."""

    def __init__(
        self, place: Place, launcher: _native.Launcher, arguments: Sequence[Any], tier: str | None
    ) -> None:
        self.place, roles = place, launcher._roles
        arrays = {
            at: place.array(x, "an argument")
            for at, (x, role) in enumerate(zip(arguments, roles, strict=True))
            if role == "table" or (role == "value" and not np.isscalar(x))
        }
        given = [self._view(arrays[at]) if at in arrays else x for at, x in enumerate(arguments)]
        self.plan = launcher._plan(tuple(given), tier)
        inputs = self.plan.inputs
        for at, _, dtype, is_table in inputs:
            if is_table or place.dtype(arrays[at]) != dtype or not self._is_usable(given[at]):
                given[at] = place.dense(arrays[at], dtype)
        self.arguments, self.memory = tuple(given), [given[at] for at, *_ in inputs]
        self.shape = _native.results_shape(self.plan, [arrays[at].shape for at, *_ in inputs])
        self.size, self.has_index = math.prod(self.shape), "index" in roles
        self._spread = [arrays[at] for at, *_, is_table in inputs if not is_table]

    def _view(self, x: Any) -> Memory:
        return self.place.library.view(x) if self.place.on_gpu else x

    def _is_usable(self, x: Memory) -> bool:
        if self.place.on_gpu:
            return bool(x.is_usable(False))
        return x.flags.aligned and not any(stride % x.itemsize for stride in x.strides)

    def lines(self, name: str, axis: Axes, keepdims: bool) -> Lines | None:
        """None if the results must be stored to be reduced."""
        axis = one_axis(axis, name) if name.startswith("arg") else axis
        lines = lines_of(self.shape, axis, keepdims)
        # An index counts the elements in the order in which they are computed.
        if not self.size or (self.has_index and lines.order is not None):
            return None
        outer, length, inner = lines.axis
        if length * inner <= _native.MAX_LEN:
            return lines
        if length <= _native.MAX_LEN and not self.has_index:
            kept = lines_of(self.shape, axis, keepdims=True).reduced
            order = sorted(range(len(kept)), key=lambda k: kept[k] != self.shape[k])
            return Lines(tuple(order), (outer * inner, length, 1), lines.reduced)
        is_flat = all(self.place.is_dense(x) and x.shape == self.shape for x in self._spread)
        if name in ("sum", "mean") and length == self.size and is_flat:
            return lines
        raise ValueError(
            f"{name} takes at most {_native.MAX_LEN:,} elements at once, and this one needs "
            f"{length * inner:,} of the shape {self.shape}; reduce along the last axis first"
        )

    def reduce(
        self, name: str, lines: Lines, ddof: float, stored: Sequence[DType], outs: Sequence[Any]
    ) -> list[Any]:
        """`stored` has the types that the results have before `terms_of` widens them."""
        place, terms = self.place, self.plan.results
        if name.startswith("arg"):
            results = self._positions(name, lines)
        elif lines.axis[1] > _native.MAX_LEN:
            results = [self._total(name, lines, blocks) for blocks in self._blocks(lines)]
        else:
            dtypes = [real_of(t) if name in ("var", "std", "norm") else t for t in terms]
            results = self._run(name, lines, ddof, lines.reduced, dtypes)
        if name in ("min", "max"):
            pairs = zip(results, stored, terms, strict=True)
            results = [x if own == term else place.library.cast(x, own) for x, own, term in pairs]
        for result, out in zip(results, outs, strict=True):
            place.check_out(out, lines.reduced, place.dtype(result))
        return [place.deliver(result, out) for result, out in zip(results, outs, strict=True)]

    def _run(
        self, name: str, lines: Lines, ddof: float, shape: Shape, dtypes: Sequence[DType]
    ) -> list[Any]:
        arrays, memory = zip(*(self.place.empty(shape, dtype) for dtype in dtypes), strict=True)
        order, options = lines.order or range(len(self.shape)), self.place.options
        _native.reduce_results(
            self.plan, self.arguments, (name, ddof), order, lines.axis, memory, options
        )
        return list(arrays)

    def _positions(self, name: str, lines: Lines) -> list[Any]:
        """Those of all results lie side by side. JAX by default holds only their low halves."""
        count, home = len(self.plan.results), self.place.home
        words, dtype = (1, INT64) if home is None or home.holds(INT64) else (2, np.dtype("i4"))
        (positions,) = self._run(name, lines, 0, (*lines.reduced, count * words), [dtype])
        return [positions[..., k * words] for k in range(count)]

    def _blocks(self, lines: Lines) -> list[Any]:
        return self._run("sum", lines, 0, (-(-self.size // _native.MAX_LEN),), self.plan.results)

    def _total(self, name: str, lines: Lines, blocks: Any) -> Any:
        """Sums of blocks of a power of two continue the tree."""
        sums = np.array([block.item() for block in blocks], self.place.dtype(blocks))
        total = np.array(reductions.sum(sums, device="cpu"), ndmin=1)
        if name == "mean":
            total.view(real_of(total.dtype))[...] /= self.size
        total = total.reshape(lines.reduced)
        return self.place.library.from_numpy(total, blocks) if self.place.on_gpu else total

    def add_at(self, bins: Any) -> None:
        """`bins` comes from `Place.target`, and has one axis and the type of the second result."""
        place, dtype = self.place, self.plan.results[1]
        if not self.size:
            return
        if (memory := place.in_place(bins, dtype, self.memory)) is not None:
            _native.scatter_results(self.plan, self.arguments, memory, place.options)
            return
        sums, memory = place.empty(tuple(bins.shape), dtype)
        place.library.assign(sums, bins)
        _native.scatter_results(self.plan, self.arguments, memory, place.options)
        place.library.assign(bins, sums)
