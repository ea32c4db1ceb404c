"""Where a call's arrays are, and the dense memory that the compiled part is given for them."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .. import _cuda, _foreign, _native, _subclasses
from .._libraries import DType, Library, Shape, library_of, uncompiled
from .dtypes import INT64, check_numeric

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")

# A dense NumPy array, or a view of a dense one on a GPU.
Memory = Any


def exact(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Keeps a host's flush-to-zero mode from NumPy's conversions."""

    @functools.wraps(function)
    def wrapped(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        return _native.with_standard_floats(function, *args, **kwargs)

    return uncompiled(wrapped)


class _NumPy(Library):
    name, module = "NumPy", "numpy"

    def empty(self, shape: Shape, dtype: DType, like: Any) -> Any:
        return np.empty(shape, dtype)

    def assign(self, target: Any, source: Any) -> None:
        np.copyto(target, source, casting="unsafe")


_NUMPY = _NumPy()


class Place:
    """One call's device and array library. Its work is done inside `with`."""

    def __init__(
        self, name: str, operands: Sequence[Any], device: str | None, threads: int | None
    ) -> None:
        self.name, self.options = name, (device, threads)
        # The library of the results.
        self.home, self.like, self.on_gpu = _foreign.home_of(operands, device)
        # That of the arrays which `array` gives.
        self.library = self.home if self.home and self.on_gpu else _NUMPY
        self._scope = self.library.scope(self.like)
        # Each holds its array, whose `id` is then no other's.
        self._views: dict[int, tuple[Any, Memory]] = {}

    def __enter__(self) -> "Place":  # noqa: PYI034 (Python 3.10 has no `Self`)
        self._scope.__enter__()
        return self

    def __exit__(self, *fault: object) -> None:
        self._scope.__exit__(None, None, None)

    def array(self, x: Any, parameter: str) -> Any:
        """A plain array of NumPy's, or of the library's on a GPU."""
        if type(x) is not np.ndarray or self.on_gpu:
            if np.ma.isMaskedArray(x):
                raise TypeError(
                    f"{self.name} would ignore the mask of `{parameter}`; "
                    "give it the array's `filled(value)` or `compressed()`"
                )
            x = _foreign.operand(x, self.home, self.like, self.on_gpu) if self.home else x
            if not library_of(x):
                x = np.asarray(_subclasses.unwrap(x))
                x = self.library.from_numpy(x, self.like) if self.on_gpu else x
        check_numeric(self.dtype(x), f"`{parameter}` of {self.name}")
        return x

    def dtype(self, x: Any) -> DType:
        return self.library.dtype(x)

    def _view(self, x: Any) -> Memory:
        """That of an argument on a GPU. It takes several microseconds, so it is made once."""
        if id(x) not in self._views:
            self._views[id(x)] = x, self.library.view(x)
        return self._views[id(x)][1]

    def is_dense(self, x: Any) -> bool:
        return (
            self._view(x).dense if self.on_gpu else bool(x.flags.c_contiguous and x.flags.aligned)
        )

    def dense(self, x: Any, dtype: DType, shape: Shape | None = None) -> Memory:
        """The memory of `x`, or of a copy if it must be gathered, converted or broadcast."""
        stored = self.dtype(x)
        if dtype.kind in "fc" and stored.kind in "iu":
            _cuda.check_integers(self.library, x, dtype, f"an argument of {self.name}")
        if shape is not None and shape != tuple(x.shape):
            x = self.library.broadcast(x, shape)
        if self.on_gpu:
            is_ready = stored == dtype and self.is_dense(x)
            return self._view(x) if is_ready else _cuda.dense(self.library, x, dtype)
        return x if stored == dtype and self.is_dense(x) else np.array(x, dtype, order="C")

    def target(self, out: Any, parameter: str) -> Any:
        """The caller's array as `array` gives it, once it is known that writing to it works."""
        label = f"`{parameter}` of {self.name}"
        if not (library_of(out) or isinstance(out, np.ndarray)) or np.ma.isMaskedArray(out):
            raise TypeError(f"{label} must be an array without a mask, not {type(out).__name__}")
        if self.home and library_of(out):
            self.home.check_writable(out, label)
        target = self.array(out, parameter)
        if self.on_gpu:
            writable = self.library.view(target).writable
        else:
            repeats = any(
                n > 1 and not s for n, s in zip(target.shape, target.strides, strict=True)
            )
            writable = target.flags.writeable and not (repeats and target.size)
        if not writable:
            raise ValueError(f"{label} is read-only, or its elements share their memory")
        return target

    def in_place(self, target: Any, dtype: DType, inputs: Sequence[Memory]) -> Memory | None:
        """The memory of `target`, if an algorithm that reads `inputs` can write it directly."""
        if self.dtype(target) != dtype:
            return None
        if self.on_gpu:
            view = self.library.view(target)
            apart = not any(_cuda.overlap(view, x) for x in inputs)
            return view if view.dense and apart else None
        apart = not any(np.may_share_memory(target, x) for x in inputs)
        return target if self.is_dense(target) and apart else None

    def empty(self, shape: Shape, dtype: DType) -> tuple[Any, Memory]:
        array = self.library.empty(shape, dtype, self.like)
        return array, self.library.view(array) if self.on_gpu else array

    def check_out(self, out: Any, shape: Shape, dtype: DType) -> Any:
        """What `target` gives for `out=`, or None."""
        if out is None:
            return None
        target = self.target(out, "out")
        if (found := tuple(target.shape)) != shape:
            raise ValueError(f"`out` of {self.name} has shape {found}, but the result has {shape}")
        if self.dtype(target).str[1:] != dtype.str[1:]:
            raise TypeError(f"`out` of {self.name} is {self.dtype(target)}, but must be {dtype}")
        return target

    def compute(
        self,
        write: Callable[[Memory], object],
        inputs: Sequence[Memory],
        shape: Shape,
        dtype: DType,
        out: Any,
    ) -> Any:
        """The result that `write` makes of `inputs`, as the caller gets it."""
        target = self.check_out(out, shape, dtype)
        if target is not None and (memory := self.in_place(target, dtype, inputs)) is not None:
            write(memory)
            return out
        result, memory = self.empty(shape, dtype)
        write(memory)
        return self.deliver(result, out)

    def compute_counts(
        self, write: Callable[[Memory], object], inputs: Sequence[Memory], shape: Shape, out: Any
    ) -> Any:
        """The same for an int64 result below 2^31, which JAX by default holds only as int32."""
        if self.home is None or self.home.holds(INT64):
            return self.compute(write, inputs, shape, INT64, out)
        halves, memory = self.empty((*shape, 2), np.dtype("i4"))
        write(memory if self.on_gpu else memory.view(INT64))
        return self.deliver(halves[..., 0], out)

    def deliver(self, result: Any, out: Any) -> Any:
        """Copies a result to `out`, or makes it one of the library's arrays or a NumPy scalar."""
        if out is not None:
            target = self.check_out(out, tuple(result.shape), self.dtype(result))
            self.library.assign(target, result)
            return out
        if self.on_gpu:
            return result
        return self.home.from_numpy(np.asarray(result), self.like) if self.home else result[()]
