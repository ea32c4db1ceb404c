"""The correctly rounded tier, against MPFR."""

import gmpy2
import numpy as np
import pytest

import samebits as sb


def rounded(name, *arrays):
    with gmpy2.ieee(8 * arrays[0].itemsize) as context:
        cases = zip(*(array.tolist() for array in arrays), strict=True)
        results = [float(getattr(context, name)(*map(gmpy2.mpfr, case))) for case in cases]
    return np.array(results, arrays[0].dtype)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", ["exp", "log", "sin", "sqrt"])
def test_results_are_rounded_to_nearest(name, dtype):
    x = np.random.default_rng(1).uniform(0, 10, 2000).astype(dtype)
    found = getattr(sb, name)(x, tier="correct")
    np.testing.assert_array_equal(found, rounded(name, x), strict=True)


def test_ties_go_to_even():
    x = np.arange(4097, 5793, 2, dtype=np.float32)
    np.testing.assert_array_equal(sb.pow(x, 2.0, tier="correct"), x * x, strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_kernel_rounds_each_call(dtype):
    kernel = sb.kernel(lambda x: np.log(np.exp(x)))
    # The last is next to a tie.
    x = np.append(np.linspace(-1, 1, 500), np.finfo(dtype).epsneg / -2).astype(dtype)
    expected = rounded("log", rounded("exp", x))
    np.testing.assert_array_equal(kernel(x, tier="correct"), expected, strict=True)
    assert (kernel(x) != expected).any()


@pytest.mark.parametrize("size", [0, 3])
def test_a_missing_tier_is_refused(size):
    x = np.ones(size)
    message = "`pow` has no `correct` tier in f64; use `precise`, or f32 arguments"
    with pytest.raises(ValueError, match=message):
        sb.pow(x, x, tier="correct")
    with pytest.raises(ValueError, match=message):
        sb.kernel(lambda x: x**x)(np.ones(3), tier="correct")
    with pytest.raises(ValueError, match="`cabs` has no `correct` tier in f32"):
        sb.abs(x.astype(np.complex64), tier="correct")
