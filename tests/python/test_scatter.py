"""`add_at` and `bincount`."""

import math

import numpy as np
import pytest
from support import assert_same_bits

import samebits as sb

RNG = np.random.default_rng(7)


def test_each_bin_is_its_exact_sum_in_any_order():
    index = RNG.integers(0, 11, 5000)
    values = RNG.normal(size=5000) * 10.0 ** RNG.integers(-9, 9, 5000)
    expected = np.array([math.fsum(values[index == k]) for k in range(11)])
    assert_same_bits(sb.bincount(index, values), expected)
    order, target = RNG.permutation(5000), np.zeros(11)
    sb.add_at(target, index[order], values[order], threads=3)
    assert_same_bits(target, expected)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", ">f8", "i2", "i4", "u1", "u8", "i8"])
@pytest.mark.parametrize(
    ("index", "shape"),
    [
        ([0, 3, -1, 3], (4, 1, 2)),
        (np.uint8([[1, 1], [2, 1]]), ()),
        (2, (2,)),
        (([0, 0, 4], [[-1], [2]]), (2, 3, 2)),
        (([1, 1], [2, 2], [0, 0]), (2,)),
        (np.array([True, False, True, True, False]), (3, 1, 1)),
        ([], ()),
    ],
)
def test_indices_and_values_are_taken_as_by_numpy(dtype, index, shape):
    values = RNG.integers(1, 9, shape).astype(dtype)
    for target in np.ones((5, 3, 2), dtype), np.ones((2, 3, 5), dtype).T:
        expected = target.copy()
        np.add.at(expected, index, values)
        assert sb.add_at(target, index, values) is None
        np.testing.assert_array_equal(target, expected)


def test_wider_values_are_not_rounded_before_they_are_added():
    target = np.zeros(1, "f4")
    sb.add_at(target, [0, 0], [1 + 2.0**-30, -1])
    assert target[0] == 2.0**-30


def test_the_target_may_be_its_own_values():
    target = np.arange(4.0)
    sb.add_at(target, [1, 2, 3, 0], target)
    assert target.tolist() == [3, 1, 3, 5]


@pytest.mark.parametrize(
    ("error", "text", "dtype", "index", "values"),
    [
        (IndexError, "3", "f4", [0, 1, 3], 1.0),
        (IndexError, "-4", "f4", [0, -4], 1.0),
        (IndexError, "index 2 is out of range for axis 1", "f4", ([0], [2]), 1.0),
        (IndexError, "too many", "f4", (0, 0, 0), 1.0),
        (IndexError, "integers, not float64", "f4", [0.0], 1.0),
        (TypeError, "must be integers", "f4", slice(None), 1.0),
        (ValueError, r"shape \(3,\), but the index picks \(2, 2\)", "f4", [0, 1], [1, 2, 3]),
        (TypeError, "cannot add float64", "i8", [0], 0.5),
        (TypeError, "cannot add complex", "f4", [0], 1j),
        (OverflowError, "int8", "i1", [0] * 200, 1),
        (OverflowError, "bin", "i8", [0, 1, 1], 2**62),
    ],
)
def test_an_error_leaves_the_target_alone(error, text, dtype, index, values):
    target = np.ones((3, 2), dtype)
    with pytest.raises(error, match=text):
        sb.add_at(target, index, values)
    assert (target == 1).all()


def test_counts():
    index = RNG.integers(0, 300, 10_000)
    for each in index, index.astype("u2")[::-3], index > 9, index[:0]:
        for minlength in 0, 500:
            expected = np.bincount(each, minlength=minlength)
            assert_same_bits(sb.bincount(each, minlength=minlength), expected)
    assert_same_bits(sb.bincount([1, 1], np.float32([1, 2])), np.float32([0, 3]))
    assert_same_bits(sb.bincount([1, 1], [1, 2]), np.array([0.0, 3]))
    for bad in ([-1],), ([[1]],), ([1], [1, 2]), ([1], None, -1):
        with pytest.raises(ValueError):
            sb.bincount(*bad)
    with pytest.raises(IndexError, match="2147483648 bins"):
        sb.bincount([2**40])
    with pytest.raises(TypeError, match="integers"):
        sb.bincount([1.0])
