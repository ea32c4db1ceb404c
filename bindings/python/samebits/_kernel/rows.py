"""The math functions of the library's table, on traced values."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .. import _native
from . import graph
from .errors import refusal
from .graph import BOOL, F32, F64, I32, RANK, WEAK, Type
from .traced import Traced, convert, select, value_of

#: The kinds of each row's parameters and results.
SIGNATURES = _native.signatures()
TIERS = ("correct", "precise", "fast", "rough", "native")
#: These have rows only for complex arguments.
_OF_REALS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "conj": Traced.copy,
}


def call(name: str, *arguments: Any, tier: str | None = None) -> Any:
    """As `sb.NAME`: a complex argument chooses the complex row, and the arguments the precision."""
    values = list(map(value_of, arguments))
    is_complex = any(value.type.kind == "c" for value in values)
    if name in _OF_REALS and not is_complex:
        real = _precision([value.type for value in values])
        return _OF_REALS[name](*[convert(value, real) for value in values])
    if (is_complex or name not in SIGNATURES) and "c" in SIGNATURES.get(f"c{name}", [""])[0]:
        name = f"c{name}"
    takes, gives = SIGNATURES[name]
    pairs = list(zip(values, takes, strict=True))
    for value, kind in pairs:
        if RANK[value.type.kind] > RANK[kind]:
            needed = "an integer" if kind == "i" else "a real number"
            raise refusal(f"`{name}` needs {needed} where it is given {value.type}")
    real = _precision([value.type for value, kind in pairs if kind != "i"])
    types = {"b": BOOL, "i": I32, "f": real, "c": graph.promote(real, WEAK[complex])}
    nodes = [(saturate if kind == "i" else convert)(x, types[kind]).node for x, kind in pairs]
    node = graph.emit("call", real, *nodes, detail=(name, checked(tier) or graph.thread.tier))
    results = tuple(map(Traced, graph.results(node, [types[kind] for kind in gives])))
    return results if len(results) > 1 else results[0]


def checked(tier: str | None) -> str | None:
    if tier is not None and str(tier).lower() not in TIERS:
        raise ValueError(f"`{tier}` is not a tier; use {', '.join(TIERS)}")
    return tier and tier.lower()


def _precision(types: list[Type]) -> Type:
    """Python's numbers adapt to arrays of their own kind or above, but beside integers a float is double."""
    strong = [t for t in types if not t.weak]
    ranks = [max((min(RANK[t.kind], 2) for t in each), default=-1) for each in (strong, types)]
    single = all(np.can_cast(t.dtype, np.complex64) for t in strong)
    return F32 if single and ranks[0] == ranks[1] else F64


def saturate(value: Traced, to: Type) -> Traced:
    """The nearest integer of a narrower type. A Python number that does not fit is refused."""
    value = Traced(graph.narrowest(value.node))
    is_checked = value.type.weak and value.node.operation in ("input", "literal")
    if not is_checked and not np.can_cast(value.dtype, to.dtype):
        own, limits = np.iinfo(value.dtype), np.iinfo(to.dtype)
        low, high = max(own.min, limits.min), min(own.max, limits.max)
        value = select(value < low, low, select(value > high, high, value))
    return convert(value, to)


class Math:
    """The functions of one tier as attributes. That of `None` is the launch's."""

    def __init__(self, tier: str | None = None) -> None:
        self._tier = tier

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return lambda *arguments: call(name, *arguments, tier=self._tier)
