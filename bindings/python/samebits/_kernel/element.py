"""What an element has besides its arguments: its place, and random numbers."""

from typing import Any

import numpy as np

from . import graph
from .errors import refusal
from .graph import I64, U64, Source, Type
from .traced import Traced, convert, operate, type_named, value_of


def index() -> Any:
    """In a kernel, the element's number as an `int64`, counted row by row through the result."""
    return convert(Traced(graph.source(Source("index"), U64)), I64)


def indices(ndim: int) -> tuple[Any, ...]:
    """In a kernel, the element's `int64` positions along the result's last `ndim` axes."""
    rest, found = index(), []
    for axis in range(1, ndim + 1):
        rest, position = divmod(rest, Traced(graph.source(Source("axis", axis=-axis), I64)))
        found.append(position)
    return tuple(reversed(found))


class Stream:
    """In a kernel, one of the 2^64 independent streams of random numbers that a seed has.

    It has no state. Each method gives number `k` of a sequence of its own, so the same `k` gives the
    same number again. Stream 0 has the numbers of `sb.random.Generator(seed)`.
    """

    __module__ = "samebits"

    def __init__(self, seed: Any, number: Any = 0) -> None:
        self._seed, self._number = _word("a seed", seed), _word("a stream's number", number)

    def random(self, k: Any, dtype: Any = np.float64) -> Any:
        """A uniform number, from 0 up to but not including 1."""
        return self._real("uniform", k, dtype)

    def standard_normal(self, k: Any, dtype: Any = np.float64) -> Any:
        """A normal number of mean 0 and variance 1."""
        return self._real("normal", k, dtype)

    def standard_exponential(self, k: Any, dtype: Any = np.float64) -> Any:
        """An exponential number of mean 1."""
        return self._real("exponential", k, dtype)

    def integers(self, k: Any, low: Any, high: Any, dtype: Any = np.int64) -> Any:
        """An integer from `low` up to but not including `high`, or `low` if there is none."""
        to, low, high = type_named(dtype), value_of(low), value_of(high)
        if any(each.kind not in "iu" for each in (to, low.type, high.type)):
            raise refusal("`integers` needs integers for its bounds and its dtype")
        last = high.node.detail - 1 if high.node.operation == "literal" else high - 1
        first = convert(low, to)
        return self._draw("integer", k, to, first, np.where(low < high, convert(last, to), first))

    def _real(self, distribution: str, k: Any, dtype: Any) -> Traced:
        if type_named(dtype).kind != "f":
            raise refusal(f"these random numbers are float32 or float64, not {np.dtype(dtype)}")
        return self._draw(distribution, k, type_named(dtype))

    def _draw(self, distribution: str, k: Any, to: Type, *bounds: Any) -> Traced:
        return operate(distribution, to, self._seed, self._number, _word("`k`", k), *bounds)


def check_single_draw() -> None:
    """Comes before a generator gives one number."""
    if graph.thread.block is not None:
        raise refusal(
            "a generator would give every element the same number; write "
            "`sb.Stream(seed, sb.index()).random(0)`, or draw outside the kernel and pass the result"
        )


def _word(name: str, value: Any) -> Traced:
    if value_of(value).type.kind not in "iu":
        raise refusal(f"{name} must be an integer, not {value_of(value).type}")
    return convert(value, U64)
