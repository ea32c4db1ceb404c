"""Random numbers from Philox. Element k depends only on the seed, the stream and k."""

import hashlib
import math
import operator
import secrets
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._algorithms.dtypes import widened
from ._algorithms.place import Memory, Place, exact
from ._kernel.element import check_single_draw
from ._libraries import DType, Shape

__all__ = ["Generator"]

_Size = int | Sequence[int] | None
# Threads that share a generator get different elements.
_ADVANCING = threading.Lock()


def _word(value: Any, name: str) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be an integer, not {value!r}") from None
    if not 0 <= number < 1 << 64:
        raise ValueError(f"`{name}` is {number}, but must be from 0 to 2**64 - 1")
    return number


def _shape(size: _Size, out: Any) -> Shape:
    if size is None:
        return tuple(getattr(out, "shape", ()))
    extents: Any = size if np.ndim(size) else [size]
    shape = tuple(map(operator.index, extents))
    if any(extent < 0 for extent in shape):
        raise ValueError(f"`size` is {size}, but an extent must not be negative")
    return shape


class Generator:
    """A place in a stream of random numbers, with the methods of NumPy's generator of this name.

    A call gives the elements from `position` on, in row-major order, and moves past them. So two
    calls give what one call gives for both sizes, and setting `position` jumps at no cost. Streams
    of one seed are independent. Without a seed the system gives one, which `seed` then shows.

    Results are NumPy's, wherever `device` computes them. With `out=`, or with an array of CuPy,
    PyTorch or JAX as `like=`, they are of that library and on that device.
    """

    def __init__(self, seed: int | None = None, stream: int = 0, position: int = 0) -> None:
        self.seed = secrets.randbits(64) if seed is None else _word(seed, "seed")
        self.stream, self.position = _word(stream, "stream"), _word(position, "position")
        self._children = 0

    def __repr__(self) -> str:
        return f"Generator({self.seed}, stream={self.stream}, position={self.position})"

    def spawn(self, count: int) -> list["Generator"]:
        """New generators, whose streams are hashes of this stream and of their own numbers."""
        with _ADVANCING:
            numbers = range(self._children, self._children + _word(count, "count"))
            self._children = numbers.stop
        hashes = (hashlib.blake2b(f"{self.stream} {k}".encode(), digest_size=8) for k in numbers)
        return [Generator(self.seed, int(each.hexdigest(), 16)) for each in hashes]

    def _draw(
        self,
        place: Place,
        distribution: str,
        shape: Shape,
        dtype: DType,
        out: Any,
        ends: tuple[int, int] = (0, 0),
    ) -> Any:
        def write(to: Memory) -> None:
            seed, stream = _word(self.seed, "seed"), _word(self.stream, "stream")
            with _ADVANCING:
                start = _word(self.position, "position")
                self.position = (start + math.prod(shape)) % (1 << 64)
            try:
                state = seed, stream, start
                _native.draw(distribution, dtype.name, state, ends, to, place.options)
            except BaseException:
                with _ADVANCING:
                    if self.position == (start + math.prod(shape)) % (1 << 64):
                        self.position = start
                raise

        if not shape:
            check_single_draw()
        return place.compute(write, [], shape, dtype, out)

    @exact
    def _reals(
        self,
        name: str,
        size: _Size,
        dtype: DTypeLike | None,
        out: Any,
        like: Any,
        device: str | None,
        threads: int | None,
    ) -> Any:
        with Place(name, [out, like], device, threads) as place:
            if dtype is None:
                dtype = "f8" if out is None else place.dtype(place.target(out, "out"))
            if (dtype := np.dtype(dtype)).char not in "fd":
                raise TypeError(f"`dtype` of {name} must be float32 or float64, not {dtype}")
            distribution = "uniform" if name == "random" else name.removeprefix("standard_")
            return self._draw(place, distribution, _shape(size, out), widened(dtype), out)

    def random(
        self,
        size: _Size = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        *,
        like: Any = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        """Uniform in [0, 1). `dtype` is float32, or by default float64 or that of `out`."""
        return self._reals("random", size, dtype, out, like, device, threads)

    def standard_normal(
        self,
        size: _Size = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        *,
        like: Any = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        """Normal, with mean 0 and standard deviation 1."""
        return self._reals("standard_normal", size, dtype, out, like, device, threads)

    def standard_exponential(
        self,
        size: _Size = None,
        dtype: DTypeLike | None = None,
        out: Any = None,
        *,
        like: Any = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        """Exponential, with mean 1."""
        return self._reals("standard_exponential", size, dtype, out, like, device, threads)

    @exact
    def _scaled(self, name: str, shift: Any, scale: Any, size: _Size, **options: Any) -> Any:
        """`shift + scale * x`, with two roundings in the type of the standard variate x."""
        given = np.broadcast_shapes(np.shape(shift), np.shape(scale))
        shape = (
            given
            if size is None and options.get("out") is None
            else _shape(size, options.get("out"))
        )
        if np.broadcast_shapes(given, shape) != shape:
            raise ValueError(f"parameters of shape {given} do not fit a result of shape {shape}")
        if np.iscomplexobj(shift) or np.iscomplexobj(scale) or np.any(np.less(scale, 0)):
            raise ValueError("the parameters must be real, and a scale or a width not negative")
        x = getattr(self, name)(shape, **options)
        out = options.get("out")
        with Place(name, [x], options.get("device"), options.get("threads")) as place:
            dtype = place.dtype(place.array(x, "x"))
            for function, operand in ("mul", scale), ("add", shift):
                operand = np.asarray(operand, dtype)
                if place.on_gpu and operand.ndim:
                    operand = place.library.from_numpy(operand, x)
                x = _native.functions[function](x, operand, out=out, threads=options.get("threads"))
        return x

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: _Size = None, **options: Any) -> Any:
        """`low + (high - low) * random()`. Its keywords are those of `random`."""
        return self._scaled("random", low, np.subtract(high, low, dtype="f8"), size, **options)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: _Size = None, **options: Any) -> Any:
        """`loc + scale * standard_normal()`. Its keywords are those of `standard_normal`."""
        return self._scaled("standard_normal", loc, scale, size, **options)

    def exponential(self, scale: Any = 1.0, size: _Size = None, **options: Any) -> Any:
        """`scale * standard_exponential()`. Its keywords are those of `standard_exponential`."""
        return self._scaled("standard_exponential", 0.0, scale, size, **options)

    @exact
    def integers(
        self,
        low: int,
        high: int | None = None,
        size: _Size = None,
        dtype: DTypeLike | None = None,
        endpoint: bool = False,
        *,
        out: Any = None,
        like: Any = None,
        device: str | None = None,
        threads: int | None = None,
    ) -> Any:
        """Uniform from `low` up to `high`, or from 0 up to `low`, and to it with `endpoint`.

        `dtype` is by default int64 or that of `out`. It changes no value.
        """
        first, end = map(operator.index, (0, low) if high is None else (low, high))
        last = end - (not endpoint)
        if last < first:
            raise ValueError(f"there is no integer from {first} to {last}")
        with Place("integers", [out, like], device, threads) as place:
            if dtype is None:
                dtype = "i8" if out is None else place.dtype(place.target(out, "out"))
            if (dtype := np.dtype(dtype)).kind not in "iu":
                raise TypeError(f"`dtype` of integers must be an integer type, not {dtype}")
            if first < np.iinfo(dtype).min or last > np.iinfo(dtype).max:
                raise ValueError(f"{dtype} cannot hold all integers from {first} to {last}")
            shape, wide = _shape(size, out), widened(dtype)
            if wide.itemsize == dtype.itemsize:
                return self._draw(place, "integers", shape, wide, out, (first, last))
            place.check_out(out, shape, dtype)
            drawn = self._draw(place, "integers", shape, wide, None, (first, last))
            return place.deliver(place.library.cast(place.array(drawn, "x"), dtype), out)
