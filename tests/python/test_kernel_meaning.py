"""A kernel means what its function means in Python and NumPy, or else says so."""

import enum
import functools
import numbers
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
import scipy.special as sp
from support import assert_same_bits, script

import samebits as sb

X = np.linspace(0.1, 2, 5)
BIG = np.array([2**59 + 1])


def run(function, *arguments):
    return sb.kernel(function)(*arguments, device="cpu:scalar")


class Model:
    gain = 3.0

    @sb.kernel
    def scaled(self, x, y=1.0):
        return self.gain * x * y

    @sb.kernel
    def binned(self, x, y=1.0):
        return x.astype(int), self.gain * y


def test_methods_keep_their_instance():
    model, bins = Model(), np.zeros(3)
    assert model.scaled.sum(X, 2.0) == sb.sum(3 * X * 2) == Model.scaled.sum(model, X, 2.0)
    assert pickle.loads(pickle.dumps(model.scaled)).max(X, 2.0) == 12
    model.binned.add_at(bins, X, 2.0)
    assert bins.tolist() == [12, 12, 6]
    slope = sb.grad(model.scaled)
    assert slope(1.0, 2.0) == 6 and sb.grad(model.scaled, "y").sum(np.ones(2)) == 6
    model.gain = 4.0
    assert slope(1.0, 2.0) == 8 == run(lambda x, f: f(x, 2.0), 1.0, model.scaled)


def test_integer_powers_of_arguments():
    for formula in (
        lambda x, n: x % 2**n,
        lambda x, n: x * 10**-n,
        lambda x, n: x + 2 ** (n - 1) + 3 ** (2 ** (n * n // 64)),
    ):
        kernel = sb.kernel(formula)
        for n in 8, -2, 0, 3, -1, 8:
            assert_same_bits(kernel(BIG, n, device="cpu:scalar"), formula(BIG, n))
    assert run(lambda x, n: x & (2**n - 1), BIG, 8) == 1
    assert run(lambda x, n: x / 2**n, 1.0, 100) == 2.0**-100


@pytest.mark.parametrize(
    "formula",
    [
        lambda x: sb.loop(60, lambda k, s: s + ((x >> k) & 1) * 2**k, 0),
        lambda x: sb.loop(60, lambda k, s: s + ((x >> k) & 1) * 2 ** (59 - k), 0),
        lambda x: sb.loop(9, lambda k, s: s + (-1) ** k * (x % 3 ** (2 * k + 1)), 0),
        lambda x: sb.loop(9, lambda k, s: s + x * 2**-k, 0.0),
        lambda x: sb.loop(200, lambda k, s: s + (1.0 * x) * (2 * 2**k - 1), 0.0),
        lambda x: sb.loop(200, lambda k, s: (1.0 * x) / 2**k, 0.0),
    ],
)
def test_integer_powers_of_counters(formula):
    assert_same_bits(run(formula, BIG), formula(BIG))


def test_a_power_of_unknown_kind_is_refused():
    with pytest.raises(sb.TraceError, match=r"2\.0\*\*k"):
        run(lambda x: sb.loop(9, lambda k, s: s + x * 2 ** (k - 3), 0), BIG)


C = np.linspace(0.01, 0.99, 200)


@pytest.mark.parametrize(
    "function",
    [
        lambda c: sp.jv(2, c),
        lambda c: np.i0(c),
        lambda c: np.abs(c + 0.3j),
        lambda c: abs((c + 0.3j) / (0.7 + 1j * c)),
        lambda c: np.sinc(c),
        lambda c: sp.log_expit(c) + sp.logit(c),
        lambda c: np.exp(c.astype("f4"), dtype=float),
        lambda c: np.angle(c + 0.3j, deg=True),
        lambda c: c**1.7 + 1.7**c,
        lambda c: np.float_power(c, 1.7),
        lambda c: sp.xlogy(c, c),
        lambda c: np.interp(c, [0, 0.3, 1], [0.1, 0.7, 0.2]),
        lambda c: np.tan(c, out=c * 1, where=c > 0.5),
    ],
)
def test_constants_have_the_bits_of_arguments(function):
    expected = run(function, C)
    assert_same_bits(run(lambda k: sb.Table(function(C))[k], np.arange(200)), expected)
    made = run(lambda k: sb.Table(function(np.linspace(0.01, 0.99, 200)))[k], np.arange(200))
    assert_same_bits(made, expected)


def test_scalar_constants():
    def formula(c):
        return sp.jv(2, c) + np.sinc(c) + sp.logit(c) + np.abs(c + 0.3j) + np.exp(c, dtype=float)

    for c in C[::20].tolist():
        assert run(lambda: formula(c)) == run(formula, c)  # noqa: B023
    assert run(lambda: sp.jv(0.5, 2.0) + np.floor(7) // 2) == sp.jv(0.5, 2.0) + 3


GAIN = 0.0


@sb.kernel
def amplified(x):
    return GAIN * x


def test_lazy_results_keep_the_globals_of_their_call(monkeypatch):
    dask, da, xr = map(pytest.importorskip, ["dask", "dask.array", "xarray"])
    ones, lazy = da.ones(2), []
    for gain in 1.0, 2.0, 3.0:
        monkeypatch.setitem(globals(), "GAIN", gain)
        lazy += map(amplified, [ones, xr.DataArray(ones)])
    mistyped = amplified(ones.map_blocks(np.float32, meta=np.empty(0)))
    assert mistyped.compute()[0] == 3
    monkeypatch.setitem(globals(), "GAIN", 4.0)
    assert [float(x[0]) for x in dask.compute(*lazy)] == [1, 1, 2, 2, 3, 3]
    with pytest.raises(sb.TraceError, match="has changed"):
        mistyped.compute()
    Path("lazy").write_bytes(pytest.importorskip("cloudpickle").dumps(lazy[2]))
    start = f"import pickle, sys; sys.path.insert(0, {str(Path(__file__).parent)!r})"
    found = script(f"{start}; print(pickle.load(open('lazy', 'rb')).compute())")
    assert found.stdout.strip() == "[2. 2.]"


@pytest.mark.parametrize(
    ("function", "point", "slope"),
    [
        (lambda a: sp.xlogy(a, 2.0), 0.0, np.log(2)),
        (lambda a: sp.xlog1py(a, -0.5), 0.0, np.log(0.5)),
        (lambda a: sp.xlogy(a, 0.0), 0.0, -np.inf),
        (lambda b: sp.xlogy(0.0, b), 0.0, 0),
        (lambda b: sp.xlog1py(0.0, b), -1.0, 0),
        (lambda b: sb.grad(sp.xlogy)(0.0, b), 2.0, 0.5),
        (lambda a: sb.grad(sp.xlogy, 1)(a, 2.0), 0.0, 0.5),
        (lambda x: np.modf(x)[0], -2.0, 1),
        (lambda x: x % -2, 4.0, 1),
        (lambda x: np.fmod(x, 2), -4.0, 1),
        (sp.logit, 0.5, 4),
        (sp.log_expit, 0.0, 0.5),
        (lambda p: 2.0**p + p**1 + p**3, 0.0, np.log(2) + 1),
    ],
)
def test_slopes_at_special_points(function, point, slope):
    assert sb.grad(function)(point, device="cpu:scalar") == pytest.approx(slope, rel=1e-15)


@pytest.mark.filterwarnings("ignore")
def test_torch_cannot_take_results_for_constants():
    torch = pytest.importorskip("torch")
    from torch.autograd import forward_ad

    ones, kernel = torch.ones(2), sb.kernel(lambda x: x * x)
    for f in sb.sin, kernel, kernel.sum, sb.sum, sb.cumsum, sb.fft.fft, lambda x: sb.dot(x, x):
        expected = f(ones)
        with forward_ad.dual_level():
            assert (f(ones) == expected).all()
            with pytest.raises(TypeError, match="tangent"):
                f(forward_ad.make_dual(ones, ones))
        with pytest.raises(TypeError, match="torch.jit.trace"):
            torch.jit.trace(lambda x, f=f: f(x), ones)
        with pytest.raises(TypeError, match="torch.func"):
            torch.func.vmap(lambda x, f=f: f(x))(torch.ones(2, 2))


@pytest.mark.filterwarnings("ignore")
def test_torch_compile_leaves_our_calls_alone():
    torch, kernel = pytest.importorskip("torch"), sb.kernel(lambda x: x * np.exp(0.3))

    def formula(x):
        return sb.cumsum(kernel(sb.sin(2 * x))) + kernel.sum(x)

    compiled = torch.compile(formula, backend="eager")
    for x in torch.ones(2), torch.zeros(2), torch.arange(2.0):
        assert torch.equal(compiled(x), formula(x))


def test_files_are_read_at_every_call():
    path = Path("gain")
    path.write_text("2")

    def imports(x):
        import numpy

        return x * numpy.loadtxt("gain")

    functions = (
        lambda x: x * float(path.read_text()),
        lambda x: x * float(Path("gain").read_text()),
        lambda x: x * np.genfromtxt("gain"),
        lambda x: x * np.fromfile("gain", sep=" ")[0],
        lambda x: x * (np.memmap("gain")[0] - ord("0")),
        imports,
    )
    kernels = list(map(sb.kernel, functions))
    for gain in 2, 3:
        path.write_text(str(gain))
        assert [kernel(1.0, device="cpu:scalar") for kernel in kernels] == [gain] * len(kernels)


def test_a_new_registration_is_seen():
    gain = functools.singledispatch(lambda _: 2)
    kernel = sb.kernel(lambda x: x * gain("a"))
    assert kernel(1.0) == 2
    gain.register(str, lambda _: 3)
    assert kernel(1.0) == 3


class Mode(enum.IntEnum):
    A = 1
    B = 2


def test_pure_functions_are_traced_once():
    traces, bound = [], Model().scaled

    @sb.kernel
    def formula(x, mode):
        traces.append(1)
        c = np.linspace(0, 1, 3) + np.ones(3) + np.arange(3) + np.array([1, 2, np.finfo("f4").eps])
        y = np.where(x > 0, np.polyval(c, x), sp.erf(np.float32(x))) + np.asarray(x) * mode
        return sb.loop(2, lambda k, y: bound(y) + sb.Table(C)[k] + sb.sum(c) + sb.index(), y)

    for _ in range(2):
        formula(X, Mode.A, device="cpu:scalar")
    assert len(traces) == 1


OURS, NUMPYS = sb.random.Generator(1), np.random.default_rng(1)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x + OURS.standard_normal(),
        lambda x: x + sb.random.Generator(1).uniform(1, 2),
        lambda x: sb.loop(3, lambda k, y: y + OURS.random(1)[0], x),
        lambda x: sb.loop(3, lambda k, y: y + NUMPYS.integers(2), x),
        lambda x: sb.loop(3, lambda k, y: y + np.random.rand(), x),
        lambda x: sb.loop(3, lambda k, y: y + random.gauss(0, 1), x),
        lambda x: sb.while_loop(lambda y: y < random.random(), lambda y: y + 1, x),
    ],
)
def test_a_draw_that_would_repeat_is_refused(function):
    with pytest.raises(sb.TraceError, match="sb.Stream") as caught:
        run(function, X)
    assert str(caught.value).startswith(f"{__file__}:{function.__code__.co_firstlineno}: ")


def test_a_generator_may_make_a_table():
    def total(x):
        table = sb.Table(sb.random.Generator(1).random(2))
        return sb.loop(2, lambda k, y: y + table[k], x)

    assert run(total, 0.0) == sb.random.Generator(1).random(2).sum()


def test_classes_are_those_of_the_arguments():
    def classes(a):
        kinds = float, int, complex, np.ndarray, np.generic, numbers.Real, list, str
        return *[isinstance(x, kind) for x in (a, a * 2) for kind in kinds], np.isscalar(a)

    kernel = sb.kernel(classes)
    for a in 1.0, 1, 1j, X[:1], X[0], np.float32(1):
        assert [bool(each) for each in kernel(a, device="cpu:scalar")] == list(classes(a))
    for mode in Mode:
        assert run(lambda x, m: x * m if m is Mode.B else -x, 3.0, mode) == (-3, 6)[mode - 1]


def test_views_share_their_values():
    def parts(z):
        real, imag = z.real, np.imag(z)
        real *= 2
        z *= 1 + 1j
        imag[imag > 2] = 7
        z.real += 1
        return z, real

    def bits(x):
        word = np.atleast_1d(x).view(np.uint64)
        word ^= np.uint64(2**63)
        return x, word

    for formula, x in (parts, X + 1j), (bits, X):
        for ours, theirs in zip(run(formula, x), formula(x.copy()), strict=True):
            assert_same_bits(ours, theirs)
