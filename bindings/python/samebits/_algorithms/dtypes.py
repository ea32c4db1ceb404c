"""The types in which the algorithms compute."""

from typing import Any

import numpy as np

from .._libraries import DType

INT64, FLOAT64 = np.dtype("i8"), np.dtype("f8")


def check_numeric(dtype: DType, label: str) -> None:
    if dtype.kind not in "biufc" or dtype.itemsize > (16 if dtype.kind == "c" else 8):
        raise TypeError(f"{label} has dtype {dtype}, which samebits does not compute in")


def widened(dtype: DType) -> DType:
    """The narrowest type of 32 bits or more that holds the same values."""
    return np.dtype(f"{dtype.kind.replace('b', 'i')}{max(dtype.itemsize, 4)}")


def inexact(*dtypes: DType) -> DType:
    """The real or complex type for a mix of these. Integers alone are taken as float64."""
    common = np.result_type(*dtypes)
    return widened(common) if common.kind in "fc" else FLOAT64


def real_of(dtype: DType) -> DType:
    return np.dtype(dtype.char.lower())


def complex_of(dtype: DType) -> DType:
    return np.dtype(dtype.char.upper())


def summed(stored: DType, asked: Any, name: str) -> tuple[DType, DType]:
    """The types of the terms and of their sum, when the caller asks for that `dtype=`."""
    total = np.dtype(asked)
    if total.str[1:] not in ("i8", "u8", "f4", "f8", "c8", "c16"):
        raise TypeError(
            f"{name} adds in int64, uint64, float32, float64, complex64 or complex128, not {total}"
        )
    if not np.can_cast(stored, total, "safe" if total.kind in "iu" else "same_kind"):
        raise TypeError(f"{name} cannot add {stored} in {total}")
    total = total.newbyteorder("=")
    narrow = widened(stored)
    return narrow if total.kind in "iu" and narrow.kind == total.kind else total, total
