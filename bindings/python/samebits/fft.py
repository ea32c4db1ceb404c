"""Fourier transforms of any length, with the conventions of `numpy.fft`.

Single precision stays single, and integers are taken as float64. A line's bits depend on neither
its axis, the other lines nor the device. NumPy's `fftfreq` and `fftshift` serve as they are.
"""

import operator
from collections.abc import Sequence
from typing import Any, Literal, Protocol

from numpy.lib.array_utils import normalize_axis_index

from . import _native
from ._algorithms.dtypes import complex_of, inexact, real_of
from ._algorithms.place import Memory, Place, exact

__all__ = [
    "fft",
    "fft2",
    "fftn",
    "ifft",
    "ifft2",
    "ifftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]

_Norm = Literal["backward", "ortho", "forward"] | None


def _transform(
    place: Place,
    a: Any,
    lengths: Sequence[int | None] | None,
    axes: Sequence[int] | None,
    norm: _Norm,
    out: Any,
) -> Any:
    a, kind = place.array(a, "a"), place.name.rstrip("2n")
    if norm not in (None, "backward", "ortho", "forward"):
        raise ValueError(f'`norm` is {norm!r}, but must be "backward", "ortho" or "forward"')
    if axes is None:
        axes = range(-(a.ndim if lengths is None else len(lengths)), 0)
    if lengths is not None and len(lengths) != len(axes):
        raise ValueError(f"{place.name} has {len(lengths)} lengths for {len(axes)} axes")
    steps = []
    for axis, n in zip(axes, [None] * len(axes) if lengths is None else lengths, strict=True):
        axis = normalize_axis_index(axis, a.ndim)
        # Among several lengths, -1 stands for the axis's own.
        n = a.shape[axis] if n == -1 and kind != place.name else n
        if n is not None and operator.index(n) < 1:
            raise ValueError(f"the length of a transform must be 1 or more, not {n}")
        steps.append((axis, n))

    stored = inexact(place.dtype(a))
    if kind == "rfft" and stored.kind == "c":
        raise TypeError(f"{place.name} takes real numbers, not {stored}")
    real, shape = real_of(stored), tuple(a.shape)
    transform = kind, shape, steps, norm or "backward"
    result = tuple(_native.fft_shape(transform))
    memory = place.dense(a, real if kind == "rfft" else complex_of(real))

    def write(to: Memory) -> None:
        _native.fft(real.name, transform, memory, to, place.options)

    dtype = real if kind == "irfft" else complex_of(real)
    return place.compute(write, [memory], result, dtype, out)


class _OneAxis(Protocol):
    def __call__(
        self,
        a: Any,
        n: int | None = None,
        axis: int = -1,
        norm: _Norm = None,
        out: Any = None,
        *,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any: ...


class _Axes(Protocol):
    def __call__(
        self,
        a: Any,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = ...,
        norm: _Norm = None,
        out: Any = None,
        *,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any: ...


def _named(function: Any, name: str, doc: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return exact(function)


def _along_one(name: str, doc: str) -> _OneAxis:
    def function(
        a: Any,
        n: int | None = None,
        axis: int = -1,
        norm: _Norm = None,
        out: Any = None,
        *,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        with Place(name, [a, out], device, threads) as place:
            return _transform(place, a, [n], [axis], norm, out)

    named: _OneAxis = _named(function, name, doc)
    return named


def _along_several(name: str, usual: tuple[int, int] | None, doc: str) -> _Axes:
    def function(
        a: Any,
        s: Sequence[int] | None = None,
        axes: Sequence[int] | None = usual,
        norm: _Norm = None,
        out: Any = None,
        *,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        with Place(name, [a, out], device, threads) as place:
            return _transform(place, a, s, axes, norm, out)

    named: _Axes = _named(function, name, doc)
    return named


fft = _along_one("fft", "`X[k] = sum(a[j] exp(-2 pi i j k / n))`; `a` is cut or padded to `n`.")
ifft = _along_one("ifft", "The inverse of `fft`.")
rfft = _along_one("rfft", "The first `n // 2 + 1` elements of the `fft` of real numbers.")
irfft = _along_one("irfft", "The inverse of `rfft`. By default, m elements give `2 (m - 1)`.")
fft2 = _along_several("fft2", (-2, -1), "`fft` along two axes.")
ifft2 = _along_several("ifft2", (-2, -1), "The inverse of `fft2`.")
rfft2 = _along_several("rfft2", (-2, -1), "`rfft` along the second of two axes, then `fft`.")
irfft2 = _along_several("irfft2", (-2, -1), "The inverse of `rfft2`.")
fftn = _along_several("fftn", None, "`fft` along `axes`, or all, with the lengths `s`.")
ifftn = _along_several("ifftn", None, "The inverse of `fftn`.")
rfftn = _along_several("rfftn", None, "`rfft` along the last of `axes`, then `fft` along the rest.")
irfftn = _along_several("irfftn", None, "The inverse of `rfftn`.")
