"""Reductions and prefix sums follow NumPy's conventions. The core's tests judge their accuracy."""

import math
from fractions import Fraction

import numpy as np
import pytest
from support import assert_same_bits

import samebits as sb

RNG = np.random.default_rng(5)
X = RNG.normal(size=(5, 1, 37, 6))
TOTALS = ["sum", "mean", "var", "std", "norm"]
EXTREMES = ["min", "max", "argmin", "argmax"]


def numpy_s(name):
    return np.linalg.vector_norm if name == "norm" else getattr(np, name)


def sample(dtype):
    kind = np.dtype(dtype).kind
    return (X + 1j * X[::-1] if kind == "c" else X > 0 if kind == "b" else 50 + 9 * X).astype(dtype)


@pytest.mark.parametrize("name", TOTALS + EXTREMES)
@pytest.mark.parametrize(
    "dtype", ["f4", "f8", "c8", "c16", "?", "i1", "u2", "i4", "u4", "i8", "u8"]
)
def test_every_axis_and_type_agrees_with_numpy(name, dtype):
    x = sample(dtype)
    if x.dtype.kind == "c" and name in EXTREMES:
        with pytest.raises(TypeError, match="no order"):
            getattr(sb, name)(x)
        return
    truth = x.astype("c16" if x.dtype.kind == "c" else "f8")
    for axis in [None, 0, 1, -2, 3] + [(), (2, 3), (3, 0)] * ("arg" not in name):
        for keepdims in False, True:
            found = getattr(sb, name)(x, axis=axis, keepdims=keepdims)
            expected = numpy_s(name)(truth, axis=axis, keepdims=keepdims)
            assert type(found) is np.ndarray or not np.ndim(expected)
            np.testing.assert_allclose(found, expected, rtol=2e-6, atol=1e-5, strict=False)
            assert found.shape == expected.shape
    usual = numpy_s(name)(x).dtype
    assert found.dtype == ("f8" if name in TOTALS and x.dtype.kind in "biu" else usual)


@pytest.mark.parametrize("name", [*TOTALS, *EXTREMES, "cumsum"])
def test_a_line_has_its_own_bits_in_any_layout(name):
    function, x = getattr(sb, name), (RNG.normal(size=(70, 9, 131)) * 1e3 + 7).astype("f4")
    x[3, 4, 5], x[6, 7, 8] = np.nan, np.inf
    padded = np.zeros((140, 9, 132), "f4")
    padded[::-2, :, 1:] = x
    for axis in range(3):
        alone = np.apply_along_axis(function, axis, x)
        for layout in x, np.asfortranarray(x), padded[::-2, :, 1:], x.astype(">f4"):
            assert_same_bits(function(layout, axis=axis), alone)
        assert_same_bits(function(x, axis=axis, threads=3), alone)
        assert_same_bits(function(x, axis=axis, device="cpu:scalar"), alone)


def test_several_axes_make_one_line_in_row_major_order():
    x = X.astype("f4")
    for axes in (0, 3), (3, 0):
        assert_same_bits(sb.sum(x, axes)[0, 4], sb.sum(x[:, 0, 4]))


def test_a_prefix_is_the_sum_so_far():
    x = RNG.normal(size=1234).astype("f4")
    assert_same_bits(sb.cumsum(x), np.array([sb.sum(x[: k + 1]) for k in range(len(x))]))
    for dtype in "?", "i1", "u2", "i4", "u8":
        for axis in None, 2:
            assert_same_bits(sb.cumsum(sample(dtype), axis), np.cumsum(sample(dtype), axis))
    assert_same_bits(sb.cumsum(2.0), np.array([2.0]))


def test_integers_do_not_wrap():
    big = np.array([2**62, 2**62, -5])
    assert_same_bits(sb.sum(big[1:], dtype="i8"), np.int64(2**62 - 5))
    assert_same_bits(sb.sum(np.full(9, 2**31 - 1, "i4"), dtype="i8"), np.int64(9 * (2**31 - 1)))
    out = np.zeros(3, "i8")
    with pytest.raises(OverflowError):
        sb.cumsum(big, out=out)
    assert not out.any()
    with pytest.raises(OverflowError):
        sb.sum(big[:2], dtype="i8")
    with pytest.raises(ValueError, match="holds 9007199254740993"):
        sb.sum([[2**53 + 1]], axis=0)
    with pytest.raises(TypeError, match="cannot add float64 in int64"):
        sb.sum(X, dtype="i8")


def test_a_large_mean_or_magnitude_does_no_harm():
    x = (RNG.normal(size=999) + 1e5).astype("f4")
    exact = [Fraction(float(value)) for value in x]
    mean = sum(exact) / len(x)
    variance = sum((value - mean) ** 2 for value in exact) / (len(x) - 1)
    assert sb.var(x, ddof=1) == pytest.approx(float(variance), rel=1e-5)
    for scale in 1e-30, 1e30:
        assert sb.norm(np.float32([3, 4]) * np.float32(scale)) == pytest.approx(
            5 * scale, abs=0, rel=1e-6
        )


def test_nan_and_nothing():
    x = np.array([1, np.nan, -2, np.nan])
    assert math.isnan(sb.min(x)) and math.isnan(sb.max(x)) and sb.argmin(x) == sb.argmax(x) == 1
    empty = np.zeros((0, 3), "f4")
    for name in "sum", "norm":
        assert_same_bits(getattr(sb, name)(empty, axis=0), np.zeros(3, "f4"))
    for name in "mean", "var":
        assert np.isnan(getattr(sb, name)(empty, axis=0)).tolist() == [True] * 3
    for name in EXTREMES:
        assert getattr(sb, name)(empty, axis=1).shape == (0,)
        with pytest.raises(ValueError):
            getattr(sb, name)(empty, axis=0)
    assert sb.cumsum(empty, axis=0).shape == (0, 3)


def test_out_may_be_strided_or_the_argument():
    x, store = X[:, 0].copy(), np.zeros((37, 12))
    expected = sb.cumsum(x, 1)
    assert sb.mean(x, 0, out=store[:, ::2]).base is store
    assert_same_bits(store[:, ::2], sb.mean(x, 0))
    assert sb.cumsum(x, 1, out=x) is x
    assert_same_bits(x, expected)
    assert_same_bits(sb.sum(X, out=np.zeros(()))[()], sb.sum(X))


@pytest.mark.parametrize(
    ("error", "text", "arguments"),
    [
        (np.exceptions.AxisError, "axis 4", {"axis": 4}),
        (ValueError, "repeated axis", {"axis": (0, -4)}),
        (TypeError, "float", {"axis": 1.0}),
        (ValueError, r"has shape \(5, 37, 6\), but the result has \(5, 1, 6\)", {"axis": 2}),
        (ValueError, "not a device", {"axis": 1, "device": "tpu"}),
    ],
)
def test_an_error_leaves_out_alone(error, text, arguments):
    out = np.full((5, 37, 6), 7.0)
    with pytest.raises(error, match=text):
        sb.sum(X, out=out, **arguments)
    assert (out == 7).all()


def test_masks_are_kept_by_sum_and_refused_by_the_others():
    x = np.ma.MaskedArray([[1.0, 2], [4, 8]], [[1, 0], [1, 0]])
    assert sb.sum(x, axis=0).tolist() == [None, 10]
    with pytest.raises(TypeError, match="mask of `x`"):
        sb.mean(x)


def test_flushing_changes_no_conversion(flushing):
    tiny = np.full((2, 3), 1e-40, "f4")
    assert_same_bits(flushing(sb.sum, tiny, 0, dtype="f8"), 2 * tiny[0].astype("f8"))
