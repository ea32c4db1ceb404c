"""From arguments as users give them to the plain types that the compiled code takes."""

import math
import os
import warnings
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]


def _wrong(name: str, value: object, expected: str) -> str:
    return f"`{name}` is {value!r:.80}, but must be {expected}"


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(_wrong(name, value, "a string"))
    return value


def number(name: str, value: Any) -> float:
    array = np.asarray(value if np.isscalar(value) or hasattr(value, "shape") else None)
    if array.size != 1 or array.dtype.kind not in "iuf" or np.ma.is_masked(value):
        raise TypeError(_wrong(name, value, "a real number"))
    if not math.isfinite(array.item()):
        raise ValueError(_wrong(name, value, "finite"))
    return float(array.item())


def count(name: str, value: Any) -> int:
    """Also takes a float that is whole, such as 2e9, or a number from a MAT file."""
    whole = value if type(value) is int else number(name, value)
    if not 0 <= whole < 1 << 63 or whole % 1:
        raise ValueError(_wrong(name, value, "a whole number from 0 to 2**63"))
    return int(whole)


def items(name: str, value: Any, length: int, expected: str) -> list[Any]:
    if isinstance(value, str | set | dict) or not np.iterable(value):
        raise TypeError(_wrong(name, value, expected))
    if len(found := list(value)) != length:
        raise ValueError(_wrong(name, value, expected))
    return found


def path(name: str, value: Any) -> str:
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"`{name}` must name files, but has a {type(value).__name__}")
    if "\0" in (decoded := os.fsdecode(value)):
        raise ValueError(_wrong(name, value, "a path without a null character"))
    return decoded


def paths(name: str, value: Any) -> list[str]:
    many = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    found = [path(name, each) for each in (value if many else [value])]
    if not found:
        raise ValueError(f"`{name}` names no file")
    return found


def warn(messages: Iterable[str]) -> None:
    """Points at the user's line, which called the caller."""
    for message in messages:
        warnings.warn(message, stacklevel=3)
