"""Derivatives, against mpmath's at 50 digits, closed forms and PyTorch's finite differences."""

import inspect

import numpy as np
import pytest
from support import assert_same_bits

import samebits as sb

mp = pytest.importorskip("mpmath")
DEVICE = "cpu:scalar"

TRUTH = {
    "exp2": lambda x: 2**x,
    "exp10": lambda x: 10**x,
    "log2": lambda x: mp.log(x, 2),
    "pow": mp.power,
    "powr": mp.power,
    "pown": mp.power,
    "rsqrt": lambda x: 1 / mp.sqrt(x),
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "sincos": lambda x: mp.cos(x),
    "tgamma": mp.gamma,
    "lgamma": lambda x: mp.log(abs(mp.gamma(x))),
    "sinc_sphere": lambda x: mp.hyp0f1(2.5, -x * x / 4),
    "sinc_disc": lambda x: mp.hyp0f1(2, -x * x / 4),
    "jn": mp.besselj,
    "i0": lambda x: mp.besseli(0, x),
    "i1": lambda x: mp.besseli(1, x),
    "expit": mp.sigmoid,
    "logaddexp": lambda a, b: mp.log(mp.exp(a) + mp.exp(b)),
    "ndtr": mp.ncdf,
    "ndtri": lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1),
    **dict.fromkeys(["trunc", "floor", "ceil", "round", "rint"], lambda x: 0),
    "abs": abs,
    "copysign": lambda x, y: abs(x) * mp.sign(y),
    "fmin": min,
    "fmax": max,
    "clamp": lambda x, low, high: low if x < low else min(x, high),
    "fmod": lambda x, y: x - y * int(x / y),
    "remainder": lambda x, y: x - y * mp.nint(x / y),
    "nextafter": lambda x, y: x,
    "ldexp": lambda x, n: x * mp.mpf(2) ** n,
    "frexp": lambda x: mp.frexp(x)[0],
    "square": lambda x: x**2,
    "cube": lambda x: x**3,
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "mul": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "cis": mp.expj,
    "phasor": lambda x: mp.expjpi(2 * x),
}
REALS = [
    [1e-3, 0.3, 0.9, -0.7, 1.9, 2.1, -3.3, 12.4],
    [1.7, -2.2, 0.4, 0.45, 3, -1, 0.8, 5],
    [2.0] * 8,
]
COMPLEX = [[0.3 + 0.4j, -1.5 + 0.25j, 2 - 3j, -2 - 0.1j], [1.5 - 1j, 2 + 0j, 0.5j, -1 + 1j]]
SIGNATURES = {name: kinds for name, kinds in sb._native.signatures().items() if kinds[1] != "b"}


@pytest.mark.parametrize("name", sorted(SIGNATURES))
def test_every_function_has_its_derivative(name):
    takes, gives = SIGNATURES[name]
    short = name.removeprefix("c") if takes[0] == "c" and name != "conj" else name
    truth = TRUTH.get(short) or getattr(mp, short)
    count = 4 if "c" in takes else 8
    columns = {"f": REALS, "c": COMPLEX, "i": [[0, 1, 2, -3] * 2] * 2}
    arguments = [np.array(columns[kind][k][:count]) for k, kind in enumerate(takes)]
    function = getattr(sb, name)
    defined = np.isfinite(np.reshape(function(*arguments), (-1, count))[0])
    assert defined.sum() >= 3
    arguments = [x[defined] for x in arguments]
    for k in [k for k, kind in enumerate(takes) if kind != "i"]:

        def exact(*point, k=k):
            def along(unit):
                return mp.diff(lambda t: truth(*point[:k], point[k] + unit * t, *point[k + 1 :]), 0)

            with mp.workdps(50):
                return complex(along(1) + (1j * along(1j) if takes + gives == "cf" else 0))

        expected = np.array(list(map(exact, *[x.tolist() for x in arguments])))
        for precision, tolerance in (("f8", 1e-13), ("f4", 2e-5)):
            types = {"f": precision, "c": np.result_type(precision, 1j), "i": int}
            typed = [x.astype(types[kind]) for x, kind in zip(arguments, takes, strict=True)]
            found = sb.grad(function, k)(*typed, device=DEVICE)
            found = found[name == "sincos"] if function.nout > 1 else found
            assert found.real.dtype == precision
            np.testing.assert_allclose(found, expected, rtol=tolerance, atol=1e-36)


@pytest.mark.parametrize(
    "name", ["sinc", "sinc_sphere", "sinc_disc", "j1", "i1", "tanh", "expit", "erf", "asinh"]
)
def test_higher_derivatives_at_and_near_zero(name):
    x, kernel, truth = (
        np.array([0, 1e-5, 1.0, -2.5]),
        getattr(sb, name),
        TRUTH.get(name) or getattr(mp, name),
    )
    for order in (1, 2, 3):
        kernel = sb.grad(kernel)
        with mp.workdps(50):
            expected = [float(mp.diff(truth, each, order)) for each in x.tolist()]
        np.testing.assert_allclose(kernel(x, device=DEVICE), expected, rtol=1e-12, atol=1e-15)


def test_the_branch_that_is_not_taken_leaves_no_nan():
    x = np.array([-1.0, 0.0, 4.0])
    for formula, expected in [
        (lambda x: np.where(x > 0, np.sqrt(x), 0), [0, 0, 0.25]),
        (lambda x: np.sqrt(np.maximum(x, 0)), [0, 0, 0.25]),
        (lambda x: np.clip(x, -0.5, 2) + abs(x), [-1, 1, 1]),
        (lambda x: x**0 + x**3, [3, 0, 48]),
        (lambda x: x % 2 + x // 2 + x.astype(int), [1, 1, 1]),
        (lambda x: -x % -2 + np.interp(x, [-2, 2], [0, 8]), [1, 1, -1]),
        (lambda x: np.tanh(1e3 * x), [0, 1e3, 0]),
    ]:
        np.testing.assert_allclose(sb.grad(formula)(x, device=DEVICE), expected, rtol=1e-15)


def test_argnums():
    @sb.kernel
    def model(t, pair, *, rate=2):
        return pair[0] * t**2 + pair[1] * rate, t * rate

    t = np.arange(3, dtype=np.float32)
    by_t, (by_a, by_b), by_rate = sb.grad(model, (0, 1, "rate"))(t, (3.0, 5))
    np.testing.assert_array_equal([by_t, by_a, by_b, by_rate], [
        [6 * t, [2] * 3], [t * t, [0] * 3], [[2] * 3, [0] * 3], [[5] * 3, t]
    ])  # fmt: skip
    assert by_rate[1].dtype == np.float32
    assert inspect.signature(sb.grad(model)) == inspect.signature(model)
    for argnums, error in [(2, ValueError), ("x", ValueError), (0.5, TypeError), ((), TypeError)]:
        with pytest.raises(error, match="argnums"):
            sb.grad(model, argnums)


def test_through_loops_and_within_kernels():
    @sb.kernel
    def cube_root(a):
        def residual(x):
            return x * x * x - a

        def step(x):
            return x - residual(x) / sb.grad(residual)(x)

        return sb.loop(
            2, lambda _, x: step(x), sb.while_loop(lambda x: abs(residual(x)) > 1e-9, step, 1.0)
        )

    a = np.array([0.5, 8, 100])
    np.testing.assert_allclose(sb.grad(cube_root)(a), np.cbrt(a) / (3 * a), rtol=1e-14)
    np.testing.assert_allclose(
        sb.grad(sb.grad(cube_root))(a), -2 * np.cbrt(a) / (3 * a) ** 2, rtol=1e-13
    )
    # An inner derivative must not see the outer one's perturbation.
    assert sb.grad(lambda x: x * sb.grad(lambda y: x + y)(x))(3.0) == 1


def test_no_derivative_by_a_table():
    def first(table: sb.Table, x):
        return table[0] * x

    assert sb.grad(first, 1)([7.0], 2.0) == 7
    with pytest.raises(sb.TraceError, match="table"):
        sb.grad(first)([7.0], 2.0)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_torch_gradients(torch):
    @sb.kernel
    def formula(x, z, rate, table: sb.Table):
        y = sb.loop(2, lambda k, y: np.sin(y * rate) + table[k], x)
        return y * abs(z), np.exp(1j * x) * z.conjugate(), x > 0

    x = torch.tensor([[0.3], [-0.8]], dtype=torch.float64, requires_grad=True)
    z = torch.tensor([1 + 2j, -0.5j, 0.2], dtype=torch.complex128, requires_grad=True)
    rate, table = torch.tensor(1.5, dtype=torch.float64, requires_grad=True), torch.ones(2)
    for function, inputs in [
        (lambda *xs: formula(*xs, table, device=DEVICE)[:2], (x, z, rate)),
        (lambda x, rate: sb.hypot(x, rate, device=DEVICE), (x, rate)),
        (lambda z: (sb.sum(z * z), sb.mean(z * z, keepdims=True)), (z,)),
        (lambda x: sb.sincos(x, device=DEVICE)[1], (x,)),
        (lambda x, z: sb.kernel(np.multiply).mean(x, z, axis=0, device=DEVICE), (x, z)),
    ]:
        assert torch.autograd.gradcheck(function, inputs)
        assert torch.autograd.gradgradcheck(function, inputs)
    assert not formula(x, z, rate, table)[2].requires_grad
    with pytest.raises(ValueError, match="`table` of formula is a table"):
        formula(x, z, rate, table.clone().requires_grad_())
    with pytest.raises(ValueError, match="`out`"):
        sb.sin(x, out=torch.empty_like(x))


def test_torch_gradients_have_the_bits_of_grad_and_sum(torch):
    gain = [2.0]
    kernel = sb.kernel(lambda t, rate: gain[0] * np.sin(rate * t))
    t = np.linspace(0, 1, 1000, dtype=np.float32)
    expected = sb.sum(sb.grad(kernel, 1)(t, np.float32(40)))
    rate = torch.tensor(40.0, requires_grad=True)
    for _ in range(2):
        assert not kernel(torch.from_numpy(t), rate.detach()).requires_grad
    y = kernel(torch.from_numpy(t), rate)
    gain[0] = 3.0
    y.sum().backward()
    assert_same_bits(rate.grad.numpy(), expected)
