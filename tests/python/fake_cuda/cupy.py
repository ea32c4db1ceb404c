"""Stands in for CuPy: NumPy arrays whose DLPack capsules claim to be on a CUDA device."""

import contextlib
import ctypes
import types

import numpy as np

_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_uint64),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("dtype", ctypes.c_uint32),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class Versioned(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager_ctx", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", Tensor),
    )


def versioned(capsule):
    return Versioned.from_address(_pointer(capsule, b"dltensor_versioned"))


def _wrap(x):
    return ndarray(np.asarray(x)) if isinstance(x, np.ndarray | np.generic) else x


def _forward(function):
    def call(*args, **kwargs):
        args = (x.host if isinstance(x, ndarray) else x for x in args)
        with np.errstate(all="ignore"):
            return _wrap(function(*args, **kwargs))

    return call


class ndarray:
    def __init__(self, host):
        self.host, self.device = host, types.SimpleNamespace(id=0)

    def __dlpack_device__(self):
        return 2, self.device.id

    def __dlpack__(self, *, stream, max_version=None):
        assert stream == 1
        # Single precision goes by the old protocol, so that both are used.
        if max_version and self.dtype == np.float32:
            raise TypeError("unexpected keyword argument 'max_version'")
        if max_version:
            capsule = self.host.__dlpack__(max_version=max_version)
            tensor = versioned(capsule).tensor
        else:
            capsule = self.host.__dlpack__()
            tensor = Tensor.from_address(_pointer(capsule, b"dltensor"))
        tensor.device[:] = self.__dlpack_device__()
        for axis, stride in enumerate(self.strides):
            # As in CuPy, which divides these as unsigned numbers.
            if stride < 0:
                tensor.strides[axis] = stride % 2**64 // self.itemsize
        return capsule

    def __array__(self, dtype=None, copy=None):
        raise AssertionError("a trip to the host")

    def get(self):
        return self.host.copy()

    def __getattr__(self, name):
        found = getattr(self.host, name)
        return _forward(found) if callable(found) else _wrap(found)


for _name in ["getitem", "setitem", "ne", "lt", "ge", "ior", "bool"]:
    setattr(ndarray, f"__{_name}__", _forward(getattr(np.ndarray, f"__{_name}__")))


cuda = types.SimpleNamespace(
    Device=contextlib.nullcontext, runtime=types.SimpleNamespace(getDevice=lambda: 0)
)
asarray, empty, copyto = map(_forward, [np.array, np.empty, np.copyto])


def broadcast_to(x, shape):
    """It is writable, as CuPy's is."""
    strides = np.broadcast_to(x.host, shape).strides
    return ndarray(np.lib.stride_tricks.as_strided(x.host, shape, strides))
