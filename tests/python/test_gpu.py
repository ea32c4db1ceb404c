"""Arrays that are on a CUDA device. test_fake_cuda.py runs the CuPy cases without a GPU."""

import numpy as np
import pytest
from cuda_libraries import Library
from support import assert_same_bits

import samebits as sb
from samebits import _cuda

X = np.random.default_rng(1).uniform(-9, 9, (4, 5, 6))


@pytest.fixture(params=["cupy", "torch", "jax"])
def gpu(request):
    return Library(request.param)


@pytest.fixture(params=["cupy", "torch"])
def mutable(request):
    return Library(request.param)


@pytest.fixture(params=[None, 4, 13, 70])
def pieces(request, monkeypatch):
    """Splits launches as those of huge arrays are."""
    if request.param:
        monkeypatch.setattr(_cuda, "COPIED", request.param)


def test_each_kind_of_argument_and_result(gpu):
    gpu.check(sb.sincos, X.astype("f4"), tier="fast")
    gpu.check(sb.signbit, X)
    gpu.check(sb.mul, X.astype("f4"), 2 - 1j)
    gpu.check(sb.abs, X + 1j)
    gpu.check(sb.pown, X, np.arange(-3, 3))
    gpu.check(sb.pown, X, 3, device="cuda:0")
    gpu.check(sb.hypot, X.astype("f4"), np.float64(0.1))


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (1,), (1, 1)], ids=str)
def test_no_dimensions_and_no_elements(gpu, shape):
    gpu.check(sb.hypot, np.full(shape, 3.0), np.array(4.0))
    gpu.check(sb.signbit, np.full(shape, -3.0))


@pytest.mark.parametrize("shape", [(4, 5, 6), (6,), (5, 1), (4, 1, 6), (2, 1, 1, 1), ()], ids=str)
def test_broadcasting(gpu, pieces, shape):
    gpu.check(sb.hypot, X, np.random.default_rng(2).random(shape))


def test_strides(gpu, pieces):
    x = gpu.put(X)
    views = [lambda a: a[1:], lambda a: a[:, ::2], lambda a: a[..., 3], lambda a: a.swapaxes(0, 2)]
    views += [lambda a: a[::-1, :, ::-1]] * (gpu.name != "torch")
    for view in views:
        assert_same_bits(gpu.get(sb.hypot(view(x), 2)), sb.hypot(view(X), 2))


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "i4", "i8", "f2", "f4"])
def test_promotion(gpu, dtype):
    gpu.check(sb.hypot, np.abs(X).astype(dtype), 2)
    gpu.check(sb.hypot, np.abs(X).astype(dtype), X)


def test_conversions_keep_subnormal_numbers(gpu):
    tiny = np.array([1e-45, -1e-40, -0.0, 1], "f4")
    gpu.check(sb.hypot, tiny, np.zeros(4))
    gpu.check(sb.mul, tiny, 2 - 1j)
    gpu.check(sb.add, tiny, tiny.repeat(2).view("c8").astype("c16"))
    gpu.check(sb.add, tiny.repeat(2).view("c8"), np.zeros(4))


def test_integers_that_would_change_are_refused(gpu):
    for value in 2**53 + 1, 2**63 - 1:
        with pytest.raises(ValueError, match=f"`x` of hypot holds {value}"):
            sb.hypot(gpu.put([1, value]), 2)
    with pytest.raises(ValueError, match="`n` of pown holds 4294967298"):
        sb.pown(gpu.put(2.0), gpu.put([2**32 + 2]))
    gpu.check(sb.hypot, np.array([-(2**63), 2**60]), 2)


@pytest.mark.parametrize(
    "block", [X, X.astype("f4")[:, 1:], X.astype("i2"), X[:0]], ids=list("abcd")
)
def test_sum(gpu, block):
    gpu.check(sb.sum, block)
    assert_same_bits(gpu.get(sb.sum(gpu.put(block).swapaxes(0, 1))), sb.sum(block.swapaxes(0, 1)))


def test_mixed_devices_are_refused(gpu):
    x = gpu.put(X)
    for call in (
        lambda: sb.hypot(x, X),
        lambda: sb.hypot([1, 2], x),
        lambda: sb.sin(x, out=X.copy()),
    ):
        with pytest.raises(ValueError, match="different devices: cuda:0 and cpu"):
            call()
    for device in "cpu", "cuda:1":
        with pytest.raises(ValueError, match="the arrays are on cuda:0"):
            sb.sin(x, device=device)
    with pytest.raises(ValueError, match="broadcast"):
        sb.hypot(x, x[:3])
    with pytest.raises(TypeError, match="must be real"):
        sb.erf(gpu.put(X + 1j))


def test_the_default_device_does_not_move_arrays(gpu, monkeypatch):
    monkeypatch.setenv("SAMEBITS_DEVICE", "cpu")
    gpu.check(sb.hypot, X, 2)


PLACES = {
    "apart": (np.s_[:2], np.s_[2:]),
    "in place": (np.s_[:], np.s_[:]),
    "ahead": (np.s_[:-1], np.s_[1:]),
    "behind": (np.s_[1:], np.s_[:-1]),
    "strided": (np.s_[..., ::2], np.s_[..., 1::2]),
    "spread": (np.s_[0], np.s_[:]),
}


@pytest.mark.parametrize("source, target", PLACES.values(), ids=PLACES)
def test_out(mutable, pieces, source, target):
    x, expected = mutable.put(X), X.copy()
    expected[target] = sb.hypot(X[source], 2)
    out = x[target]
    assert sb.hypot(x[source], 2, out=out) is out
    assert_same_bits(mutable.get(x), expected)


def test_out_that_a_reversed_argument_overlaps(pieces):
    gpu = Library("cupy")
    x = gpu.put(X)
    sb.hypot(x[::-1], 2, out=x)
    assert_same_bits(gpu.get(x), sb.hypot(X[::-1], 2))


def test_out_of_other_kinds(mutable):
    x, truths, z = mutable.put(X), mutable.put(X > 99), mutable.put(X.astype("c8"))
    sb.signbit(x, out=truths)
    assert_same_bits(mutable.get(truths), X < 0)
    sb.sincos(mutable.put(X.astype("f4")), out=(z.imag, z.real), tier="fast")
    assert_same_bits(mutable.get(z).imag, sb.sincos(X.astype("f4"), tier="fast")[0])
    assert_same_bits(mutable.get(z).real, sb.sincos(X.astype("f4"), tier="fast")[1])
    sb.hypot(3, 4, out=x)
    assert_same_bits(mutable.get(x), np.full_like(X, 5))


def test_a_wrong_out_is_refused(mutable):
    x = mutable.put(X)
    with pytest.raises(TypeError, match="is float32, but must be float64"):
        sb.sin(x, out=mutable.put(X.astype("f4")))
    with pytest.raises(ValueError, match=r"has shape \(5, 6\)"):
        sb.sin(x, out=x[0])
    with pytest.raises(ValueError, match="overlap"):
        sb.sincos(x[0], out=(x[1], x[1]))
    with pytest.raises(ValueError, match="its elements share their memory"):
        sb.sin(x, out=mutable.xp.broadcast_to(x[0], X.shape))
    with pytest.raises(ValueError, match="different devices"):
        sb.sin(X, out=x)
    assert_same_bits(mutable.get(x), X)


@sb.kernel
def mixed(x, byte, table: sb.Table, scale):
    return x * scale + table[sb.index() % 7, byte & 1], byte < x, byte + byte


def test_a_kernel(gpu, pieces):
    byte, table = X.astype("i1"), X[0, :, :2].astype("f4")
    gpu.check(mixed, X, byte, table, 2.5)
    gpu.check(mixed, X[:, :1].astype("f2"), byte[0], table[:0], np.float32(2))
    x, stored = gpu.put(X).swapaxes(0, 2), gpu.put(table.T.copy()).T
    found = mixed(x, 3, stored, 2, shape=(2, 1, 1, 1))
    expected = mixed(X.swapaxes(0, 2), 3, table, 2, shape=(2, 1, 1, 1))
    assert_same_bits(gpu.get(found[0]), expected[0])
    with pytest.raises(ValueError, match="different devices"):
        mixed(x, 3, table, 2)


def test_out_of_a_kernel_may_be_its_table(mutable):
    @sb.kernel
    def before(x: sb.Table):
        return x[sb.index() - 1]

    x = mutable.put(X.ravel())
    assert before(x, out=x) is x
    assert_same_bits(mutable.get(x), np.roll(X, 1).ravel())


def test_a_complex_view_of_cupy_that_is_not_aligned():
    gpu, floats = Library("cupy"), X.ravel()[:9].copy()
    z = gpu.put(floats)[1:].view("c16")
    assert_same_bits(gpu.get(sb.abs(z)), sb.abs(floats[1:].view("c16")))


def test_strides_of_cupy_that_are_not_whole_elements_are_refused():
    z = Library("cupy").put(np.ones((2, 5)))[:, :4].view("c16")
    with pytest.raises(ValueError, match=r"strides of \(40, 16\) bytes"):
        sb.abs(z)


def test_what_torch_keeps_beside_the_memory():
    gpu, z = Library("torch"), X + 1j * X[::-1]
    assert_same_bits(gpu.get(sb.arg(gpu.put(z).conj())), sb.arg(z.conj()))
    assert_same_bits(gpu.get(sb.hypot(gpu.put(X), gpu.xp.tensor(2.0))), sb.hypot(X, 2))
    assert_same_bits(gpu.get(sb.signbit(gpu.put(z).conj().imag)), z.imag > 0)
    halves = gpu.put(X).bfloat16()
    assert_same_bits(gpu.get(sb.hypot(halves, 2)), sb.hypot(gpu.get(halves.float()), 2))


def test_results_of_jax_share_no_memory():
    gpu = Library("jax")
    results = [sb.hypot(gpu.put(np.full(shape, x)), 0) for shape in [(), 1, 3] for x in (1.0, 2.0)]
    assert [gpu.get(y).flat[0] for y in results] == [1, 2] * 3
    assert not any(gpu.get(gpu.xp.numpy.zeros(shape)).any() for shape in [(), 1, 3])
    with pytest.raises(TypeError, match="cannot be `out`"):
        sb.sin(results[0], out=results[1])
