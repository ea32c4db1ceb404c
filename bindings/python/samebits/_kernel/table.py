"""Arrays that a kernel reads at any position."""

import copy
import functools
import operator
from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from . import graph
from .errors import refusal
from .graph import I32, I64, U32, U64, WEAK, DType, Source, Type
from .traced import ROUTINES, Traced, convert, select, type_named, value_of

#: OpenCL promises 64 KiB for all of a kernel's constants, and the math functions need some.
MOST_CONSTANT_BYTES = 2**14


class Table(NDArrayOperatorsMixin):
    """A whole array that a kernel indexes with integers, such as `table[i]` or `table[i, j]`.

    As a parameter's annotation it takes an array of any size, which does not broadcast.
    `Table(values)` is a small one that becomes part of the kernel.

    A negative index counts from the end. One that is outside the table reads the last entry of its
    axis, and an empty table reads zeros.
    """

    __module__ = "samebits"
    _is_traced = True

    #: The type of its entries.
    dtype: DType
    #: Its extents, which are traced integers unless it is a constant.
    shape: tuple[Any, ...]
    _content: Source | bytes
    _stored: Type
    #: The indices of the axes that have been dropped, with their extents.
    _leading: tuple[tuple[Any, Any], ...] = ()

    def __init__(self, values: Any) -> None:
        if isinstance(values, Table):
            vars(self).update(vars(values))
            return
        if isinstance(values, Traced):
            raise refusal("this is one element; annotate its parameter `sb.Table` to get the array")
        array = np.asarray(values)
        self.dtype, self.shape = type_named(array.dtype, half=True).dtype, array.shape
        self._stored = Type(self.dtype) if self.dtype.itemsize >= 4 else I32
        if array.size * self._stored.dtype.itemsize > MOST_CONSTANT_BYTES:
            raise refusal(
                f"a constant table has at most {MOST_CONSTANT_BYTES:,} bytes; pass this one to the "
                "kernel as an argument, and annotate its parameter `sb.Table`"
            )
        entries = array.astype(self._stored.dtype)
        self._content = entries.tobytes() or bytes(entries.itemsize)

    def __class_getitem__(cls, _: object) -> type["Table"]:
        return cls

    def __repr__(self) -> str:
        return f"<table of {self.dtype} with {self.ndim} axes>"

    @property
    def ndim(self) -> int:
        """The number of its axes."""
        return len(self.shape)

    @property
    def size(self) -> Any:
        """The number of its entries."""
        return functools.reduce(operator.mul, self.shape) if self.shape else 1

    @property
    def flat(self) -> "Table":
        """Its entries along one axis, row by row."""
        table = copy.copy(self)
        table.shape = (self.size,)
        return table

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key,)
        if len(keys) > self.ndim:
            raise refusal(f"a table with {self.ndim} axes is given {len(keys)} indices")
        table = copy.copy(self)
        table._leading += tuple(zip(map(_integer, keys), self.shape, strict=False))
        table.shape = self.shape[len(keys) :]
        if table.shape:
            return table
        position = convert(0, U32)
        for axis, (index, extent) in enumerate(table._leading):
            extent = convert(extent, U32)
            place = _from_start(index, extent)
            # The read itself stays within the whole table.
            if len(table._leading) > 1:
                place = select(place < extent, place, extent - 1)
            position = position * extent + place if axis else place
        entry = graph.emit("read", self._stored, position.node, detail=self._content, scalar=False)
        return convert(Traced(entry), Type(self.dtype))

    def searchsorted(self, v: Any, side: str = "left") -> Traced:
        """As `np.searchsorted`, by bisection."""
        if self.ndim != 1 or side not in ("left", "right"):
            raise refusal(
                "`searchsorted` needs a table with one axis, and the side 'left' or 'right'"
            )
        v = value_of(v)
        v, initial = convert(v, Type(v.dtype)), [convert(x, U32).node for x in (0, self.size)]
        with graph.nested() as block:
            variables = tuple(graph.fresh("state", U32) for _ in range(3))
            low, high = map(Traced, variables[1:])
            graph.fresh("while", graph.BOOL, (low < high).node)
            middle = low + (high - low >> 1)
            # NaN is sorted last.
            first, second = (self[middle], v) if side == "left" else (v, self[middle])
            less = (first < second) | (np.isnan(second) & ~np.isnan(first))
            beyond = less if side == "left" else ~less
            following = select(beyond, middle + 1, low).node, select(beyond, high, middle).node
        loop = graph.Loop(block, variables, following)
        return convert(Traced(graph.close_loop(graph.literal(32, U32), initial, loop)[0]), I64)

    def __len__(self) -> int:
        if isinstance(self.shape[0], int):
            return self.shape[0]
        raise refusal(
            "a table's length is not known while tracing; write `table.shape[0]`, and go through it "
            "with `sb.loop(table.shape[0], step, state)`"
        )

    def __iter__(self) -> Iterator[Any]:
        return (self[k] for k in range(len(self)))

    def __setitem__(self, *_: object) -> NoReturn:
        raise refusal("a kernel only reads its tables; return the value, or use `kernel.add_at`")

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise refusal(
            "a table is a whole array, and a kernel computes with its entries; write `table[i]`, "
            "or go through it with `sb.loop(len(table), step, state)`"
        )

    def __array_ufunc__(self, *_: object, **__: object) -> NoReturn:
        self.__array__()

    def __array_function__(self, function: Any, _: Any, args: Any, kwargs: Any) -> Any:
        if function not in (np.interp, np.searchsorted, np.take):
            self.__array__()
        return ROUTINES[function](*args, **kwargs)


def parameter(argument: int, type: Type, ndim: int) -> Table:
    """The table that a launch takes as this argument."""
    table = Table.__new__(Table)
    table.dtype, table._stored, table._content = type.dtype, type, Source("table", argument)
    extents = [graph.source(Source("extent", argument, axis), U32) for axis in range(ndim)]
    table.shape = tuple(convert(Traced(extent), WEAK[int]) for extent in extents)
    return table


def _integer(key: Any) -> Traced:
    index = value_of(key) if isinstance(key, Traced | int | np.generic | float) else None
    if index is None or index.type.kind not in "iu":
        given = index.type if index is not None else type(key).__name__
        raise refusal(
            f"a table's index must be an integer, not {given}; write `x.astype(int)` for a real"
        )
    return Traced(graph.narrowest(index.node))


def _from_start(index: Traced, extent: Traced) -> Traced:
    """The index as a `uint32`, which is at least `extent` if it is outside."""
    if index.dtype.itemsize < 8:
        word = convert(index, U32)
        return select(index < 0, word + extent, word) if index.type.kind == "i" else word
    if index.node.operation == "literal" and abs(index.node.detail) > 2**32:
        return extent
    word = convert(convert(index, Type(index.dtype)), U64)
    word = select(index < 0, word + extent, word)
    return select(word < extent, convert(word, U32), extent)


def length(x: Any) -> Any:
    """`len`, which may give a traced value."""
    return x.shape[0] if isinstance(x, Table) and x.shape else len(x)
