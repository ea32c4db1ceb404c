"""What DLPack lets a producer say. The capsules are those of the mock, and no kernel runs."""

import sys

import numpy as np
import pytest
from fake_cuda import cupy

import samebits as sb
from samebits import _libraries
from samebits._native import CudaArray


@pytest.fixture(autouse=True)
def mock(monkeypatch):
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    monkeypatch.setattr(_libraries, "_INSTANCES", {})


def altered(host, change, device=(2, 0)):
    """An array whose `DLManagedTensorVersioned` goes through `change`."""

    class Altered(cupy.ndarray):
        def __dlpack_device__(self):
            return device

        def __dlpack__(self, **options):
            capsule = super().__dlpack__(**options)
            change(cupy.versioned(capsule))
            return capsule

    return Altered(host)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
@pytest.mark.parametrize("index", [np.s_[1:], np.s_[::-1], np.s_[::2, ::-3], np.s_[1, 2, ...]])
def test_the_span_is_that_of_numpy(dtype, index):
    host = np.zeros((9, 8), dtype)[index]
    view = CudaArray(cupy.ndarray(host))
    assert view.span == np.lib.array_utils.byte_bounds(host)
    assert view.dense == host.flags.c_contiguous and view.writable


def test_an_offset_and_no_strides():
    def change(managed):
        managed.tensor.data -= 256
        managed.tensor.byte_offset, managed.tensor.strides = 256, None

    view = CudaArray(altered(host := np.zeros((3, 4)), change))
    assert view.dense and view.span == np.lib.array_utils.byte_bounds(host)


@pytest.mark.parametrize("flag", [1, 2], ids=["read-only", "copied"])
def test_out_must_be_the_arrays_own_writable_memory(flag):
    out = altered(np.zeros(3), lambda managed: setattr(managed, "flags", flag))
    with pytest.raises(ValueError, match="`out` of sin is read-only"):
        sb.sin(cupy.asarray(np.ones(3)), out=out)


def test_managed_memory_is_used_on_the_gpu_of_its_library():
    def change(managed):
        managed.tensor.device[1] = 0

    with pytest.raises(RuntimeError, match="cuda:99 is not available"):
        sb.sum(altered(np.zeros(3), change, device=(13, 99)))


def test_the_memory_is_released_even_if_its_version_is_refused():
    def change(managed):
        managed.version[0] = 2

    host = np.zeros(3)
    plain, newer = cupy.ndarray(host), altered(host, change)
    before, view = sys.getrefcount(host), CudaArray(plain)
    assert sys.getrefcount(host) == before + 1
    del view
    with pytest.raises(TypeError, match="DLPack 2 is not supported"):
        CudaArray(newer)
    assert sys.getrefcount(host) == before
