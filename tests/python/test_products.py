"""`matmul`, `dot` and `vecdot` follow NumPy's conventions."""

import numpy as np
import pytest
from support import assert_same_bits

import samebits as sb

RNG = np.random.default_rng(6)
SHAPES = [
    ((7,), (7,)),
    ((5, 7), (7,)),
    ((7,), (7, 3)),
    ((5, 7), (7, 3)),
    ((2, 1, 5, 7), (4, 7, 3)),
    ((7,), (4, 7, 3)),
    ((4, 5, 7), (7,)),
    ((5, 0), (0, 3)),
    ((0, 5, 7), (7, 3)),
]


def whole(shape, dtype):
    """Sums of products of small whole numbers are exact, so NumPy must give the same."""
    x = RNG.integers(-9, 10, shape) + 1j * RNG.integers(-9, 10, shape)
    return np.asarray(x if np.dtype(dtype).kind == "c" else x.real, dtype)


@pytest.mark.parametrize("dtypes", [("f4", "f4"), ("f4", "f8"), ("c8", "f4"), ("i2", "c16")])
def test_shapes_and_types(dtypes):
    for name, pairs in ("matmul", SHAPES), ("dot", [*SHAPES, ((), (2, 3)), ((), ())]):
        for shapes in pairs:
            a, b = map(whole, shapes, dtypes)
            found, expected = getattr(sb, name)(a, b), getattr(np, name)(a, b)
            np.testing.assert_array_equal(found, expected, strict=True)
    for *shapes, axis in ((4, 7), (7,), -1), ((7, 1, 3), (7, 2, 3), 0), ((7, 3), (7,), 0):
        a, b = map(whole, shapes, dtypes)
        expected = np.vecdot(a, b, axis=axis)
        np.testing.assert_array_equal(sb.vecdot(a, b, axis=axis), expected, strict=True)


def test_integers_are_float64_or_exact():
    assert_same_bits(sb.dot([1, 2], [3, 4]), 11.0)
    assert_same_bits(sb.vecdot([2**31 + 1], [2**31 + 1], dtype="i8"), np.int64((2**31 + 1) ** 2))
    with pytest.raises(OverflowError):
        sb.vecdot([2**32], [2**32], dtype="i8")


def test_a_row_has_its_own_bits_in_any_layout_and_batch():
    a, b = RNG.normal(size=(2, 67, 300)).astype("f4"), RNG.normal(size=(300, 45)).astype("f4")
    product = sb.matmul(a, b)
    assert_same_bits(sb.matmul(a[1, 5], b), product[1, 5])
    assert_same_bits(sb.matmul(a, b[:, 7]), product[..., 7])
    assert_same_bits(sb.matmul(a.mT.copy().mT, np.asfortranarray(b), threads=3), product)
    assert_same_bits(sb.matmul(a[:, ::-2], b.astype(">f4")), product[:, ::-2])
    assert_same_bits(sb.dot(a[0, 0], b[:, 0]), sb.sum(a[0, 0] * b[:, 0]))


def test_out_may_be_an_argument():
    a = RNG.normal(size=(40, 40))
    expected = sb.matmul(a, a)
    assert sb.matmul(a, a, out=a) is a
    assert_same_bits(a, expected)


@pytest.mark.parametrize(
    ("shapes", "text"),
    [
        (((2, 3), (4, 2)), "have 3 and 4 elements"),
        (((2, 2, 3), (3, 3, 2)), "do not broadcast"),
        (((), (2, 2)), "a scalar"),
        (((3, 3), (3, 2)), "`out` of matmul has shape"),
    ],
)
def test_an_error_names_the_shapes_and_leaves_out_alone(shapes, text):
    out = np.full((2, 2), 7.0)
    with pytest.raises(ValueError, match=text):
        sb.matmul(*map(np.ones, shapes), out=out)
    assert (out == 7).all()
