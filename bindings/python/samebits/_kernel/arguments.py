"""A call's arguments, parted into the numbers that a launch takes and what a trace takes as given."""

import enum
import functools
import inspect
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .._libraries import library_of
from . import trees
from .standins import seen
from .table import Table

_ARRAY_PROTOCOLS = ("__array__", "__array_ufunc__", "__array_interface__", "__dlpack__")


def table_parameters(signature: inspect.Signature) -> frozenset[str]:
    """An annotation may be a string, and an optional table is one too."""
    pairs = signature.parameters.items()
    return frozenset(
        name for name, parameter in pairs if re.search(r"\bTable\b", str(parameter.annotation))
    )


class Fixed:
    """An argument that is not a number, such as a string or a function. Each gets its own trace."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def _key(self) -> object:
        value = self.value
        if hasattr(value, "__func__") and hasattr(value, "__self__"):
            return id(value.__self__), id(value.__func__)
        return (type(value), value) if isinstance(value, str | bytes | np.dtype) else id(value)

    def __hash__(self) -> int:
        return hash(self._key())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Fixed) and self._key() == other._key()


class Layout(NamedTuple):
    """Where a launch's arguments belong in the function's."""

    #: That of the dictionary of all arguments.
    form: trees.Branch | None
    #: For each leaf: its value, or the role of the launch's next argument, "value" or "table".
    leaves: tuple[Fixed | str, ...]

    @property
    def roles(self) -> list[str]:
        return [leaf for leaf in self.leaves if isinstance(leaf, str)]

    @property
    def fixed(self) -> list[Any]:
        return [leaf.value for leaf in self.leaves if isinstance(leaf, Fixed)]

    def labels(self, kernel: str) -> list[str]:
        """What messages call each of the launch's arguments."""
        pairs = zip(_labels(kernel, self.form), self.leaves, strict=True)
        return [label for label, leaf in pairs if isinstance(leaf, str)]

    def filled(self, numbers: Iterable[Any]) -> dict[str, Any]:
        rest = iter(numbers)
        leaves = [
            seen(leaf.value) if isinstance(leaf, Fixed) else next(rest) for leaf in self.leaves
        ]
        named: dict[str, Any] = trees.unflatten(self.form, leaves)
        return named


@functools.lru_cache(256)
def _labels(kernel: str, form: trees.Branch | None) -> list[str]:
    names = [re.sub(r"^\['(\w+)'\]", r"\1", path) for path in trees.paths(form)]
    return [f"`{name}` of {kernel}" for name in names]


def part(named: dict[str, Any], tables: frozenset[str]) -> tuple[Layout, list[Any]]:
    forms: list[trees.Branch | None] = []
    leaves: list[Fixed | str] = []
    numbers = []
    for name, argument in named.items():
        if name in tables and argument is not None and not isinstance(argument, Table):
            forms.append(None)
            leaves.append("table")
            numbers.append(_table(name, argument))
            continue
        own: list[Any] = []
        forms.append(trees.flatten(argument, own, lists=False))
        for leaf in own:
            is_numeric = _is_numeric(leaf)
            leaves.append("value" if is_numeric else Fixed(leaf))
            numbers.extend([leaf] * is_numeric)
    return Layout(trees.Branch(dict, tuple(named), tuple(forms)), tuple(leaves)), numbers


def _is_numeric(x: Any) -> bool:
    """Python's `True` and `False` are not, nor an enumeration's members, so that `if` works on them."""
    if isinstance(x, bool | str | enum.Enum | Table):
        return False
    return isinstance(x, int | float | complex | list | range) or any(
        hasattr(type(x), protocol) for protocol in _ARRAY_PROTOCOLS
    )


def _table(name: str, x: Any) -> Any:
    if np.ma.isMaskedArray(x):
        raise TypeError(f"`{name}` is a table, which cannot be masked; give `x.filled(value)`")
    return x if library_of(x) else np.asarray(x)


def typed(x: Any) -> Any:
    """A Python number, or an array that has a dtype."""
    if type(x) in (int, float, complex) or isinstance(x, np.ndarray | np.generic) or library_of(x):
        return x
    if hasattr(x, "__dlpack__") and not hasattr(x, "__array__"):
        return np.from_dlpack(x)
    return np.asarray(x)
