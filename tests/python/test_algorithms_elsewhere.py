"""The algorithms give NumPy arrays' bits for other libraries' arrays, on a CPU or a GPU."""

import numpy as np
import pytest
from cuda_libraries import Library
from support import assert_same_bits

import samebits as sb

RNG = np.random.default_rng(9)
X = RNG.normal(size=(70, 3, 130)).astype("f4")
X[1, 1, 1] = 1e-41
Z = (X + 1j * X[::-1]).astype("c8")
INDEX = RNG.integers(0, 50, 70).astype("i4")


class OnHost:
    def __init__(self, name):
        self.name, self.xp = name, pytest.importorskip(name)

    def put(self, x):
        if self.name == "torch":
            return self.xp.from_numpy(np.array(x))
        return self.xp.device_put(np.array(x), self.xp.devices("cpu")[0])

    def get(self, x):
        assert isinstance(x, self.xp.Tensor if self.name == "torch" else self.xp.Array)
        return np.asarray(x)

    check = Library.check


@pytest.fixture(params=["torch on a CPU", "jax on a CPU", "cupy", "torch", "jax"])
def library(request):
    name, *on_host = request.param.split()
    library = OnHost(name) if on_host else Library(name)
    if name != "jax":
        yield library
        return
    with library.xp.enable_x64():
        yield library


def test_reductions(library):
    for function in sb.sum, sb.mean, sb.var, sb.norm, sb.max, sb.argmin, sb.cumsum:
        for axis in None, 0, 2:
            library.check(function, X, axis=axis)
    library.check(sb.sum, Z, axis=(0, 2), keepdims=True)
    library.check(lambda x: sb.sum(x.T, 0), X[:, 0])
    library.check(sb.min, INDEX.astype("i2"))
    library.check(sb.cumsum, INDEX)
    library.check(sb.sum, INDEX)
    library.check(sb.sum, X[:0], axis=0)


def test_products_and_transforms(library):
    library.check(lambda a, b: sb.matmul(a, b.T), X, X[:, 0])
    library.check(sb.dot, X[0], Z[0, 0])
    library.check(sb.vecdot, Z, X[0])
    library.check(sb.fft.fft, X)
    library.check(sb.fft.rfft2, X, s=(4, 64))
    library.check(sb.fft.irfft, Z, axis=0)


def test_bins_and_random_numbers(library):
    library.check(sb.bincount, INDEX)
    library.check(sb.bincount, INDEX, X[:, 1, 1])
    library.check(lambda x: sb.random.Generator(1).standard_normal(999, "f4", like=x), X)
    library.check(lambda x: sb.random.Generator(1).normal([1, 2], 3, (9, 2), like=x), X)
    library.check(lambda x: sb.random.Generator(1).integers(9, size=9, dtype="i2", like=x), X)


def test_writing(library):
    def written(target, index, values):
        sb.add_at(target, index, values)
        sb.add_at(target, (index, index % 3), 0.5)
        sb.add_at(target[::2], index[:35] > 20, 2)
        return sb.cumsum(target, 0, out=target)

    if library.name == "jax":
        with pytest.raises(TypeError, match="cannot change"):
            written(*map(library.put, (X, INDEX, X)))
        return
    target = library.put(X)
    assert_same_bits(
        library.get(written(target, *map(library.put, (INDEX, X)))), written(X.copy(), INDEX, X)
    )
    before = library.get(target).copy()
    with pytest.raises(IndexError, match="70"):
        sb.add_at(target, library.put(np.int32([0, 70])), 1)
    assert_same_bits(library.get(target), before)


def test_jax_gets_positions_and_counts_in_its_default_integers():
    jax = pytest.importorskip("jax")
    with jax.enable_x64(False):
        x, index = jax.numpy.asarray(X), jax.numpy.asarray(INDEX)
        assert_same_bits(np.asarray(sb.argmax(x, 0)), X.argmax(0).astype("i4"))
        assert_same_bits(np.asarray(sb.bincount(index)), np.bincount(INDEX).astype("i4"))
        assert sb.argmax(x) == X.argmax()
