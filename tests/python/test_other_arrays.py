"""Subclasses of `ndarray`, and the arrays of other libraries in main memory."""

import array

import numpy as np
import pytest
from support import assert_same_bits

import samebits as sb

X = np.linspace(-3, 3, 12).reshape(3, 4)


def test_masks_are_joined():
    x, y = np.ma.array([3, 2**53 + 1], mask=[0, 1]), np.ma.array([[4.0], [0]], mask=[[0], [1]])
    assert sb.hypot(x, y).tolist() == [[5, None], [None, None]]
    assert sb.sin(np.ma.masked) is np.ma.masked and sb.cos(np.ma.array(0.0)) == 1
    sine, cosine = sb.sincos(x)
    sine[1] = 0
    assert cosine.mask[1] and x.mask[1]
    assert sb.sum(x) == 3 and sb.sum(x[1:]) is np.ma.masked


def test_out_takes_the_mask():
    x = np.ma.array([4.0, 9.0], mask=[0, 1])
    assert sb.sqrt(x, out=x) is x and x.tolist() == [2, None]
    with pytest.raises(TypeError, match="`out` must be a masked array"):
        sb.sqrt(x, out=np.zeros(2))
    assert sb.sqrt([1, 16], out=x).tolist() == [1, 4]


def test_subclasses_are_kept_as_by_numpy():
    class Tagged(np.ndarray):
        def __array_finalize__(self, model):
            self.tag = getattr(model, "tag", None)

    tagged, mapped = X.view(Tagged), np.memmap("x", X.dtype, "w+", shape=X.shape)
    tagged.tag = "kept"
    assert sb.hypot(1, tagged).tag == "kept"
    assert sb.sin(tagged, out=mapped) is mapped and type(sb.sin(mapped)) is np.ndarray
    assert_same_bits(mapped, sb.sin(X))


def test_arrays_with_units_are_refused():
    class Degrees(np.ndarray):
        def __array_ufunc__(self, *arguments, **options):
            return NotImplemented

    for function in sb.sin, sb.sum:
        with pytest.raises(TypeError, match="a Degrees means more than its numbers"):
            function(X.view(Degrees))


def test_labels_of_unknown_libraries_are_dropped_but_never_misaligned():
    class Series:
        __array_ufunc__ = None

        def __array__(self, dtype=None, copy=None):
            return X

    assert_same_bits(sb.hypot(Series(), 2), sb.hypot(X, 2))
    with pytest.raises(TypeError, match="would not be aligned"):
        sb.hypot(Series(), Series())


class Exporter:
    def __init__(self, kind):
        self.kind = kind

    def __dlpack__(self, **options):
        return X.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.kind, 0


def test_whatever_numpy_can_read():
    for x in range(3), array.array("f", [0, 1, 2]), memoryview(np.arange(3.0)):
        assert sb.square(x).tolist() == [0, 1, 4] and sb.sum(x) == 3
    assert_same_bits(sb.sin(Exporter(1)), sb.sin(X))
    assert sb.fmax(np.float32(0), range(2)).dtype == "f8"
    assert sb.fmax(array.array("f", [0]), 0.1).dtype == "f4"


def test_unknown_arrays_on_a_gpu_are_refused():
    with pytest.raises(TypeError, match="on cuda:0 is not an array of CuPy, PyTorch or JAX"):
        sb.sin(Exporter(2))
    with pytest.raises(TypeError, match="device type 10"):
        sb.sin(Exporter(10))


def test_torch_on_the_cpu():
    torch = pytest.importorskip("torch")
    x, z = torch.tensor(X), torch.tensor(X + 1j)
    for found, expected in [
        (sb.hypot(x.T, X[:, 0]), sb.hypot(X.T, X[:, 0])),
        (sb.sincos(x[0, 0])[1], sb.sincos(X[0, 0])[1]),
        (sb.arg(z.conj()), sb.arg(X - 1j)),
        (sb.signbit(z.conj().imag), X < 9),
        (sb.square(torch.tensor([1.5]).bfloat16()), np.float32([2.25])),
        (sb.sum(x), sb.sum(X)),
    ]:
        assert_same_bits(found.numpy(), expected)
    conjugate = z.conj()
    assert sb.cis(X, out=conjugate) is conjugate and sb.exp(x, out=x) is x
    assert_same_bits(z.numpy(), sb.cis(X).conj())
    assert_same_bits(x.numpy(), sb.exp(X))


def test_torch_loses_no_gradient_silently():
    torch = pytest.importorskip("torch")
    weight, x = torch.ones(2, requires_grad=True), torch.ones(2)
    assert sb.sin(weight).requires_grad
    product = (weight * x).sum()
    with torch.no_grad():
        sb.sin(weight, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.backward()


def test_jax_on_the_cpu():
    jax = pytest.importorskip("jax")
    with jax.enable_x64(False):
        x = jax.device_put(X.astype("f4"), jax.devices("cpu")[0])
        assert sb.sin(x).device == x.device
        assert_same_bits(sb.sin(x), sb.sin(X.astype("f4")))
        assert_same_bits(sb.abs(x.astype("bfloat16")), abs(x.astype("bfloat16").astype("f4")))
        with pytest.raises(TypeError, match="needs float64, which JAX would round"):
            sb.sin(x.astype("i4"))
