"""Hands arrays to the compiled code, which checks and converts them as it does a file's."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native, _numbers
from .._libraries import CuPy, Torch, library_of


def numbers(name: str, value: ArrayLike, kinds: str) -> NDArray[Any]:
    """In main memory. `kinds` lists the letters by which NumPy knows the types that will do."""
    if library := library_of(value):
        plain = library.plain(value)
        # These two leave a GPU only when told to.
        fetch = {CuPy.name: "get", Torch.name: "cpu"}.get(library.name)
        value = getattr(plain, fetch)() if fetch else plain
    return _numbers.numbers(name, value, kinds)


def contiguous(name: str, value: ArrayLike) -> tuple[NDArray[Any], NDArray[np.uint8]]:
    """In row- or column-major order, and its memory as bytes. It is not copied if it is so already."""
    array = numbers(name, value, "iufcV" if name == "signal" else "iuf")
    # The format of a long double depends on the machine, so only NumPy reads it.
    if double := {"g": np.float64, "G": np.complex128}.get(array.dtype.char):
        array = _native.with_standard_floats(array.astype, double)
    if not array.flags.forc:
        array = array.copy()
    return array, array.ravel("A").view(np.uint8)


def single(signal: NDArray[Any]) -> NDArray[np.complex64]:
    """Contiguous and in single precision. It is not copied if it is so already."""
    if signal.dtype == np.complex64 and signal.flags.c_contiguous and signal.flags.aligned:
        return signal
    return _native.sar_signal(contiguous("signal", signal))
