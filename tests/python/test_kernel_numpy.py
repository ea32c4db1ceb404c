"""A NumPy formula, as it is written, gives in a kernel what NumPy gives."""

import collections
import dataclasses
import itertools
import operator
import warnings

import numpy as np
import pytest
import scipy.special
from support import assert_same_bits

import samebits as sb

# The interpreter compiles nothing, and test_kernel_devices.py holds the other devices to its bits.
DEVICE = "cpu:scalar"
DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "c8", "c16"]
WEAK = [3, -2.5, 1 - 2j]


def samples(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        wanted = [limits.min, -7, -1, 0, 1, 2, 5, 8, 33, 64, limits.max - 1, limits.max]
        return np.array([x for x in wanted if x >= limits.min], dtype)
    if dtype.kind == "c":
        return np.array([0.3 + 0.4j, -1.5 + 0.25j, 2 - 3j, -4 + 0j, 1j * 0.7], dtype)
    ordinary = [0.1, 0.5, -0.5, 0.75, 1, -1, 1.5, 2.5, -2.5, 3, -7.25, 30.1]
    return np.array(
        [*ordinary, 0, -0.0, np.finfo(dtype).smallest_subnormal, np.inf, -np.inf, np.nan], dtype
    )


def numpys(formula, *arguments):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = formula(*arguments)
    return [np.asarray(x) for x in (results if isinstance(results, tuple) else [results])]


def check(formula, *arguments, ulps=0):
    """Without `ulps`, reals must have NumPy's bits, apart from those of a NaN."""
    found = sb.kernel(formula)(*arguments, device=DEVICE)
    found = found if isinstance(found, tuple) else [found]
    for ours, theirs in zip(found, numpys(formula, *arguments), strict=True):
        theirs = np.broadcast_to(theirs, ours.shape)
        context = f"{formula} of {[getattr(x, 'dtype', x) for x in arguments]}"
        assert ours.dtype == theirs.dtype, context
        if ours.dtype.kind == "c" or (ulps and ours.dtype.kind == "f"):
            limits, known = np.finfo(ours.dtype), np.isfinite(theirs) | (ours.dtype.kind == "f")
            tolerance = {"rtol": max(ulps, 4) * limits.eps, "atol": 2 * limits.smallest_subnormal}
            np.testing.assert_allclose(ours[known], theirs[known], **tolerance, err_msg=context)
        else:
            np.testing.assert_array_equal(ours, theirs, context)
            assert_same_bits(ours[~np.isnan(ours)], theirs[~np.isnan(ours)])


def check_or_refused(formula, *arguments, **options):
    try:
        half = numpys(formula, *arguments)[0].dtype == np.float16
    except (TypeError, OverflowError) as error:
        with pytest.raises(TypeError if isinstance(error, TypeError) else OverflowError):
            sb.kernel(formula)(*arguments, device=DEVICE)
    else:
        if not half:
            check(formula, *arguments, **options)


def pairs(first, second):
    for a, b in itertools.product(first, second):
        yield samples(a)[:, None], samples(b)


def test_promotion_of_every_pair_of_types():
    def formula(a, b):
        return a + b, a * b, a / b, a == b, np.where(a != 0, a, b)

    for a, b in pairs(DTYPES, DTYPES):
        check(formula, a, b)
    for dtype, number in itertools.product(DTYPES, WEAK):
        check(formula, samples(dtype), number)
        check(lambda a, number=number: formula(number, a), samples(dtype))


EXACT = """subtract floor_divide remainder fmod divmod less less_equal greater greater_equal not_equal
    minimum maximum bitwise_and bitwise_or bitwise_xor left_shift right_shift logical_and logical_or
    logical_xor nextafter heaviside"""


@pytest.mark.parametrize("name", EXACT.split())
def test_exact_ufuncs_of_two(name):
    same = [(dtype, dtype) for dtype in DTYPES[:-2]]
    for first, second in [*same, ("i8", "u8"), ("u8", "i1"), ("u1", "i4"), ("f4", "i2")]:
        a, b = samples(first)[:, None], samples(second)
        # NumPy's choice between zeros of both signs depends on the processor.
        check_or_refused(getattr(np, name), a, b, ulps=name.endswith("imum"))


UNARY = """negative positive absolute fabs sign square conjugate invert logical_not floor ceil trunc rint
    isnan isinf isfinite signbit sqrt deg2rad rad2deg modf frexp real imag nan_to_num round fix isreal"""


@pytest.mark.parametrize("name", UNARY.split())
def test_exact_functions_of_one(name):
    for dtype in DTYPES:
        if (name, dtype) not in [("round", "?"), ("signbit", "f4"), ("signbit", "f8")]:
            check_or_refused(lambda x: getattr(np, name)(x), samples(dtype), ulps=dtype[0] == "c")


INEXACT = """sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arccosh arctanh exp log log2 log10
    exp2 expm1 log1p cbrt reciprocal angle arctan2 hypot logaddexp power float_power fmin fmax"""


@pytest.mark.parametrize("name", INEXACT.split())
def test_inexact_functions(name):
    function = getattr(np, name)
    for dtype in ["f4", "f8", "c8", "c16"]:
        x = samples(dtype)
        arguments = (x[:, None], x) if getattr(function, "nin", 1) == 2 else (x,)
        if dtype[0] == "f" or name not in ("fmin", "fmax", "exp2", "expm1", "log1p"):
            check_or_refused(lambda *xs: function(*xs), *arguments, ulps=16)


SPECIAL = "erf erfc erfinv gamma gammaln psi expit logit log_expit ndtr ndtri i0 i1 j0 j1 exp10"


@pytest.mark.parametrize("name", SPECIAL.split())
def test_scipys_functions(name):
    for dtype in ["f4", "f8"]:
        x = np.array([0.01, 0.1, 0.4999, 0.6, 0.9, 3.3, -0.4, np.nan], dtype)
        check(getattr(scipy.special, name), x, ulps=32)


def masked(x):
    y = np.zeros_like(x)
    y[x > 1] = np.sqrt(x[x > 1] - 1)
    y[x < 0] -= 3
    y[x == 0] = 7
    return y


def in_place(x):
    def double(v):
        v *= np.float64(2.1)

    y = alias = x.copy()
    double(y)
    np.add(y, 1, out=y)
    rate = same = 2.0
    rate += 1
    return alias, x * same * rate


def converted(x):
    x = np.asarray(x, dtype=float)
    x = x * (isinstance(np.float32(1), np.float32) and x.dtype == np.float64)
    return np.float32(x) * np.float32(0.1), np.array(x).astype(np.float32), np.float32(2) * x


XP, FP = np.array([-1, 0, 0.75, 3.0]), np.array([5, -1, 2, 0.1])
FORMULAS = [
    lambda x: (x**2, x**0.5, x**-1, x**1, 2 // x, 2 % x, -x % 3, divmod(x, -2)[1], abs(x), +x),
    lambda x: (np.clip(x, -1, 2), x.clip(min=0.25), np.clip(x, None, 1), np.clip(x, 1, np.nan)),
    lambda x: (np.round(x, 1), x.round(2), np.around(x, -1), np.copysign(2, np.nan_to_num(x))),
    lambda x: (np.where(x > 0, 1, 0), np.where(x, 1.0, x), (x > 0) * x, (x > 0) + (x < 2)),
    lambda x: np.select([x < 0, x < 1], [x, 2 * x], -1),
    lambda x: np.piecewise(x, [x < 0, x > 2], [lambda v: -v, 4, lambda v: v * v]),
    lambda x: np.divide(1, x, out=np.ones_like(x), where=x != 0),
    lambda x: (
        np.polyval([1, -2, 0.5], x),
        np.poly1d([2, 1])(x),
        np.polynomial.polynomial.polyval(x, FP),
    ),
    lambda x: (np.interp(x, XP, FP), np.interp(x, XP, FP, left=9, right=8)),
    lambda x: (np.searchsorted(XP, x), np.searchsorted(XP, x, side="right")),
    lambda x: (np.isclose(x, 0.1), np.isposinf(x), np.full_like(x, 3, dtype=int), np.ldexp(x, 3)),
    lambda x: (np.nan_to_num(x).clip(-99, 99).astype(np.int8), x.astype(bool), x.astype("c8").real),
    lambda x: np.nan_to_num(x).view(f"i{x.dtype.itemsize}") >> 3,
    lambda x: (sum([x, x, 1]), np.add(x, 1, dtype=np.float64), 2.5, True),
    masked,
    in_place,
    converted,
]


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_formulas_have_numpys_bits(formula, dtype):
    check(formula, samples(dtype))


def test_inexact_formulas():
    x = np.array([0, 0.1, 0.5, -1.25, 2.6], np.float32)
    check(lambda x: (np.sinc(x), np.i0(x), x**3, 2**x, x**0, scipy.special.xlogy(x, x)), x, ulps=16)
    check(lambda x: scipy.special.jv(2, x), x.astype(float), ulps=32)
    check(
        lambda x: (np.exp(2j * np.pi * x), (x + 1j) ** 3, (x + 1j) ** -2, 2 ** (1j * x)), x, ulps=16
    )
    # The sign of a zero chooses the side of a branch cut.
    check(
        lambda z: (np.sqrt(1 - z * z), np.sqrt(-1 * z), np.log(0 - z)), np.array([2 + 0j, 3 + 0j])
    )


def test_integers():
    for dtype in DTYPES[1:9]:
        x = samples(dtype)
        check(
            lambda x: (x**3, x**0, x // 3, x % 5, x << 2, x >> 1, ~x, x < 300, x > -300, x < 2**70),
            x,
        )
        check(lambda x, n: (x**n, np.clip(x, 1, n), np.clip(x, -999, 999), x.astype(np.int8)), x, 5)
        check(lambda x, n: (x < n, x == n, x >= n), x, -1)
        check(operator.pow, x[:, None], x[x >= 0])
    check(lambda x: np.round(x, -1), np.arange(-30, 30, 5))
    for call in (lambda x: sb.kernel(operator.add)(x, 300), sb.kernel(lambda x: x + 300)):
        with pytest.raises(OverflowError, match="300"):
            call(np.zeros(2, np.uint8))


def test_python_numbers_compute_as_in_python():
    def formula(x, rate, n):
        return (
            2 * np.pi * rate * x,
            x * (n / 3),
            x * 10**n,
            x * (n // 2),
            np.sqrt(rate) * x,
            x * (rate > 1),
        )

    check(formula, samples("f4"), 40.1, -3)
    check(lambda x, c, n: (x / c**4, x * (c * c * c % n)), samples("f8"), 299_792_458, 1000)
    assert sb.kernel(lambda a, b: a * b)(3, 4) == 12
    with pytest.raises(OverflowError, match="is 256, which uint8 cannot hold"):
        sb.kernel(lambda x, n: x + (n + 1))(np.zeros(2, np.uint8), 255)


def test_a_kernel_changes_only_its_own_copy():
    @sb.kernel
    def doubled(x, rate):
        x *= 2
        x[x > 3] = 0
        return x * rate

    x = np.arange(3.0)
    assert sb.kernel(lambda x: doubled(x, 1) + x)(x).tolist() == [0, 3, 2]
    np.testing.assert_array_equal(sb.grad(doubled, 1)(x, 5.0), [0, 2, 0])
    np.testing.assert_array_equal(sb.grad(doubled)(x, 5.0), [10, 10, 0])
    assert x.tolist() == [0, 1, 2]


def test_half_precision_is_computed_as_single():
    x = np.array([0.1, 3], np.float16)
    assert_same_bits(sb.kernel(lambda x: x * x + 1)(x), x.astype("f4") ** 2 + 1)
    assert_same_bits(sb.kernel(np.sin)(np.arange(3, dtype="i1")), sb.sin(np.arange(3, dtype="f4")))


Point = collections.namedtuple("Point", "x y")


@dataclasses.dataclass(frozen=True)
class Line:
    slope: float
    intercept: float = 1.0

    def at(self, x):
        return self.slope * x + self.intercept


def test_arguments_and_results_of_any_form():
    @sb.kernel
    def formula(x, line, *more, shape=2.0, kind="plain", flip=False, through=None, **named):
        y = line.at(x) * shape + sum(more) + named.get("extra", 0)
        y = through(y) if through else y
        return {
            "point": Point(x, -y if flip else y),
            "rest": (y * (2 if "twice" in (kind, shape) else 1),),
        }

    x = np.arange(3.0)
    calls = [
        ((x, Line(2.0)), {}),
        ((x, Line(3.0, x), 1, x), {"shape": 5, "extra": 0.5}),
        ((x,), {"line": Line(1), "kind": "twice", "flip": True, "through": np.sqrt}),
    ]
    for args, kwargs in calls * 2:
        found, expected = formula(*args, **kwargs), formula.__wrapped__(*args, **kwargs)
        assert type(found["point"]) is Point
        np.testing.assert_equal(found, expected)


def test_defaults_methods_and_lists():
    class Filter:
        gain = 2.0

        @sb.kernel
        def apply(self, x, offset=1.0):
            return self.gain * np.asarray(x) + offset

    shifted = sb.kernel(lambda x, by=1.0, scale=2: (x + by) * scale)
    for _ in range(2):
        assert Filter().apply([1, 2]).tolist() == [3, 5]
        assert [shifted(1.0), shifted(1.0, 2.0), shifted(1.0, scale=3)] == [4, 6, 6]
    with pytest.raises(TypeError, match="missing a required argument: 'x'"):
        shifted()
    with pytest.raises(TypeError, match="`x` of <lambda> has dtype <U1"):
        shifted(np.array(["a"]))


def test_an_unused_argument_still_broadcasts():
    assert sb.kernel(lambda x, y: y)(np.zeros((2, 3)), 1.5).shape == (2, 3)
