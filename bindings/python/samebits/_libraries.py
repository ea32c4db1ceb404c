"""What the math functions need of CuPy, PyTorch and JAX. None is imported before its arrays come."""

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._native import CudaArray

DType = np.dtype[Any]
Shape = tuple[int, ...]
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class Library:
    """The base follows NumPy's names. `like` is an array on the device that is meant."""

    name: str
    module: str
    array_type: str

    def __init__(self) -> None:
        self.xp: Any = sys.modules[self.module]

    def plain(self, x: Any) -> Any:
        """An array whose memory holds the values of `x`, in a type that NumPy has."""
        return self.cast(x, np.dtype("f4")) if x.dtype.name == "bfloat16" else x

    def check_unrecorded(self, x: Any) -> None:
        """Refuses an array whose library is recording its operations, and would miss ours."""

    def view(self, x: Any) -> CudaArray:
        """The memory of a plain array on the current GPU."""
        return CudaArray(x)

    def ready_view(self, x: Any) -> CudaArray | None:
        """The same for any array, or None if that would take `plain` or `scope`, or is no GPU's."""
        return None

    def dtype(self, x: Any) -> DType:
        dtype: DType = x.dtype
        return dtype

    def cast(self, x: Any, dtype: DType) -> Any:
        return x.astype(dtype)

    def scope(self, like: Any) -> contextlib.AbstractContextManager[object]:
        """Makes a CUDA device the current one."""
        return contextlib.nullcontext()

    def empty(self, shape: Shape, dtype: DType, like: Any) -> Any:
        """A dense array that nothing else refers to."""
        raise NotImplementedError

    def dense_copy(self, x: Any, shape: Shape, dtype: DType) -> Any:
        copy = self.empty(shape, dtype, x)
        self.assign(copy, x)
        return copy

    def assign(self, target: Any, source: Any) -> None:
        raise NotImplementedError

    def prepare_to_write(self, out: Any) -> None:
        """Comes before any change to an array of the caller's."""

    def check_writable(self, out: Any, label: str) -> None:
        """The same, for a caller that writes only to what `plain` gives."""
        self.prepare_to_write(out)
        if self.plain(out).dtype != out.dtype:
            raise TypeError(f"{label} is {out.dtype}, which no result is")

    def holds(self, dtype: DType) -> bool:
        return True

    def permute(self, x: Any, order: Shape) -> Any:
        return x.transpose(order)

    def broadcast(self, x: Any, shape: Shape) -> Any:
        return self.xp.broadcast_to(x, shape)

    def positions(self, mask: Any) -> Any:
        """Where a mask of one axis is set."""
        return self.xp.where(mask)[0]

    def to_numpy(self, x: Any) -> NDArray[Any]:
        """A view of an array in main memory."""
        return np.asarray(x)

    def from_numpy(self, x: NDArray[Any], like: Any) -> Any:
        raise NotImplementedError


class CuPy(Library):
    name, module, array_type = "CuPy", "cupy", "ndarray"

    def plain(self, x: Any) -> Any:
        # DLPack counts strides in elements, and CuPy would round these down.
        if any(n > 1 and stride % x.itemsize for n, stride in zip(x.shape, x.strides, strict=True)):
            raise ValueError(
                f"an array of {x.dtype} has strides of {x.strides} bytes, which are not whole "
                "elements; copy the array before taking this view of it"
            )
        return super().plain(x)

    def ready_view(self, x: Any) -> CudaArray | None:
        if not x.flags.c_contiguous and any(stride % x.itemsize for stride in x.strides):
            return None
        view = CudaArray(x)
        return view if view.has_dtype and view.ordinal == self.xp.cuda.runtime.getDevice() else None

    def scope(self, like: Any) -> contextlib.AbstractContextManager[object]:
        device: contextlib.AbstractContextManager[object] = self.xp.cuda.Device(like.device.id)
        return device

    def empty(self, shape: Shape, dtype: DType, like: Any) -> Any:
        return self.xp.empty(shape, dtype)

    def assign(self, target: Any, source: Any) -> None:
        self.xp.copyto(target, source, casting="unsafe")

    def from_numpy(self, x: NDArray[Any], like: Any) -> Any:
        return self.xp.asarray(x)


class Torch(Library):
    name, module, array_type = "PyTorch", "torch", "Tensor"

    def __init__(self) -> None:
        super().__init__()
        self._own = functools.cache(self._find_own)
        # The public ways to a stream and to a capsule would be half of a small call's time.
        self._stream = getattr(self.xp._C, "_cuda_getCurrentRawStream", None)
        self._export = self.xp.utils.dlpack.to_dlpack
        self._forward = self.xp.autograd.forward_ad
        self._is_tracing = self.xp._C._is_tracing
        self._modes = self.xp._C._len_torch_dispatch_stack
        self._transforms = self.xp._C._are_functorch_transforms_active

    def _is_observed(self) -> bool:
        """Whether PyTorch may be following its operations in some other way than for a backward pass."""
        return bool(
            self._forward._current_level >= 0
            or self._is_tracing()
            or self._modes()
            or self._transforms()
        )

    def check_unrecorded(self, x: Any) -> None:
        """PyTorch does not see what we do with a tensor's memory, and would take the result as a constant."""
        if not self._is_observed():
            return
        core = self.xp._C
        if self._is_tracing() or core._get_dispatch_mode(core._TorchDispatchModeKey.PROXY):
            raise TypeError(
                "samebits cannot be recorded by `torch.jit.trace`, `torch.export` or `make_fx`; call "
                "it outside the traced function, or wrap it with `torch.library.custom_op`"
            )
        if core._functorch.is_functorch_wrapped_tensor(x):
            raise TypeError(
                "samebits does not work inside the transforms of `torch.func`; give it the whole "
                "batch, and use `torch.autograd.grad` or `sb.grad` for derivatives"
            )
        if self._forward.unpack_dual(x).tangent is not None:
            raise TypeError(
                "samebits would drop the tangent of a dual tensor; use `sb.grad`, or PyTorch's backward mode"
            )

    def view(self, x: Any) -> CudaArray:
        is_in_order = self._stream is not None and x.is_cuda and not self._stream(x.get_device())
        return CudaArray(self._export(x) if is_in_order else x)

    def ready_view(self, x: Any) -> CudaArray | None:
        if type(x) is not self.xp.Tensor or not x.is_cuda or self._stream is None:
            return None
        if x.requires_grad or x.is_conj() or x.is_neg() or self._stream(x.get_device()):
            return None
        if self._is_observed():
            return None
        view = CudaArray(self._export(x))
        return view if view.has_dtype else None

    def plain(self, x: Any) -> Any:
        self.check_unrecorded(x)
        if x.requires_grad:
            if self.xp.is_grad_enabled():
                raise ValueError(
                    "this function of samebits computes no gradients, so give it `tensor.detach()`"
                )
            x = x.detach()
        x = x.resolve_conj().resolve_neg()
        return x.float() if x.dtype == self.xp.bfloat16 else x

    def dtype(self, x: Any) -> DType:
        return np.dtype(str(x.dtype).removeprefix("torch."))

    def _find_own(self, dtype: DType) -> Any:
        return getattr(self.xp, dtype.type.__name__ if dtype.kind in "fc" else dtype.name)

    def cast(self, x: Any, dtype: DType) -> Any:
        return x.to(self._own(dtype))

    def scope(self, like: Any) -> contextlib.AbstractContextManager[object]:
        device: contextlib.AbstractContextManager[object] = self.xp.cuda.device(like.device)
        return device

    def empty(self, shape: Shape, dtype: DType, like: Any) -> Any:
        return self.xp.empty(shape, dtype=self._own(dtype), device=like.device)

    def assign(self, target: Any, source: Any) -> None:
        target.copy_(source)

    def prepare_to_write(self, out: Any) -> None:
        # Autograd must learn that values which it may have saved have changed.
        self.xp.autograd.graph.increment_version(out)

    def check_writable(self, out: Any, label: str) -> None:
        if out.is_conj() or out.is_neg():
            raise ValueError(f"{label} is a conjugated or negated view, which cannot be written")
        super().check_writable(out, label)

    def permute(self, x: Any, order: Shape) -> Any:
        return x.permute(order)

    def to_numpy(self, x: Any) -> NDArray[Any]:
        array: NDArray[Any] = x.numpy()
        return array

    def from_numpy(self, x: NDArray[Any], like: Any) -> Any:
        return self.xp.from_numpy(x).to(like.device)


class Jax(Library):
    name, module, array_type = "JAX", "jax", "Array"

    def holds(self, dtype: DType) -> bool:
        return bool(self.xp.dtypes.canonicalize_dtype(dtype) == dtype)

    def broadcast(self, x: Any, shape: Shape) -> Any:
        return self.xp.numpy.broadcast_to(x, shape)

    def _check(self, dtype: DType) -> None:
        if not self.holds(dtype):
            raise TypeError(
                f"this call needs {dtype}, which JAX would round; "
                "give it single precision, or set jax_enable_x64"
            )

    def plain(self, x: Any) -> Any:
        # XLA's arithmetic on a CPU flushes subnormal numbers, so this conversion moves bits.
        if x.dtype.name == "bfloat16":
            return (x.view("u2").astype("u4") << 16).view("f4")
        return x

    def cast(self, x: Any, dtype: DType) -> Any:
        self._check(dtype)
        return x.astype(dtype)

    def empty(self, shape: Shape, dtype: DType, like: Any) -> Any:
        self._check(dtype)
        # A zero without dimensions might be a constant that JAX shares.
        return self.xp.numpy.zeros(shape or 1, dtype, device=like.device).reshape(shape)

    def dense_copy(self, x: Any, shape: Shape, dtype: DType) -> Any:
        # One dimension has only one layout.
        return self.xp.numpy.broadcast_to(self.cast(x, dtype), shape).reshape(-1)

    def prepare_to_write(self, out: Any) -> None:
        raise TypeError("a JAX array cannot change, so it cannot be `out` or a target")

    def from_numpy(self, x: NDArray[Any], like: Any) -> Any:
        self._check(x.dtype)
        return self.xp.device_put(x, like.device)


_INSTANCES: dict[type[Library], Library] = {}


def library_of(x: object) -> Library | None:
    for kind in CuPy, Torch, Jax:
        if isinstance(x, getattr(sys.modules.get(kind.module), kind.array_type, ())):
            return _INSTANCES.get(kind) or _INSTANCES.setdefault(kind, kind())
    return None


def ready_on_gpu(x: object) -> tuple[Library | None, CudaArray | None]:
    """An array's library and its `ready_view`. The compiled part calls this."""
    library = library_of(x)
    return library, library.ready_view(x) if library else None


def needs_gradient(x: Any) -> bool:
    torch = sys.modules.get("torch")
    return bool(
        torch and isinstance(x, torch.Tensor) and x.requires_grad and torch.is_grad_enabled()
    )


def uncompiled(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Keeps `torch.compile` out of a function, whose NumPy it would replace with its own operations."""
    disabled: list[Callable[_Parameters, _Result]] = []

    @functools.wraps(function)
    def wrapped(*args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result:
        if "torch._dynamo" not in sys.modules:
            return function(*args, **kwargs)
        if not disabled:
            disabled.append(sys.modules["torch"].compiler.disable(function))
        return disabled[0](*args, **kwargs)

    return wrapped
