"""`sb.fft` follows `numpy.fft`."""

import pickle

import numpy as np
import pytest
from support import assert_same_bits

import samebits as sb

RNG = np.random.default_rng(8)
X = RNG.normal(size=(6, 17, 10)) + 1j * RNG.normal(size=(6, 17, 10))
ONE = [
    {},
    {"axis": 0},
    {"axis": 1, "n": 9},
    {"n": 31, "norm": "ortho"},
    {"n": 1, "norm": "forward"},
]
SEVERAL = [{}, {"axes": (2, 0), "norm": "ortho"}, {"s": (8, 7), "axes": (0, 1)}]
SEVERAL += [{"s": (-1, 12), "axes": (1, 2), "norm": "forward"}]


@pytest.mark.parametrize("name", sb.fft.__all__)
@pytest.mark.parametrize(("dtype", "error"), [("c8", 1e-6), ("c16", 2e-15)])
def test_it_agrees_with_numpy(name, dtype, error):
    x = X.astype(dtype).real if name.startswith("r") else X.astype(dtype)
    for options in ONE if name.endswith("fft") else SEVERAL:
        found, ours = getattr(sb.fft, name)(x, **options), getattr(np.fft, name)
        expected = ours(x.astype(np.result_type(x, np.longdouble)), **options)
        assert (found.shape, found.dtype) == (expected.shape, ours(x, **options).dtype)
        assert np.linalg.norm(found - expected) < error * np.linalg.norm(expected)


def test_a_line_has_its_own_bits():
    x = X.astype("c8")
    for axis in range(3):
        alone = np.apply_along_axis(sb.fft.fft, axis, x)
        assert_same_bits(sb.fft.fft(x, axis=axis), alone)
        assert_same_bits(sb.fft.fft(np.asfortranarray(x), axis=axis, device="cpu:scalar"), alone)


def test_types_out_and_pickles():
    assert_same_bits(sb.fft.fft([1, 1]), np.array([2 + 0j, 0]))
    assert sb.fft.fft(np.zeros((0, 4), "f2")).dtype == "c8"
    x = X.copy()
    assert sb.fft.ifft2(x, out=x) is x
    assert_same_bits(x, pickle.loads(pickle.dumps(sb.fft.ifft2))(X))


@pytest.mark.parametrize(
    ("error", "name", "options"),
    [
        (IndexError, "fft", {"axis": 3}),
        (ValueError, "fft", {"n": 0}),
        (ValueError, "fft", {"n": -1}),
        (ValueError, "fft", {"n": 2**40}),
        (ValueError, "fft", {"n": 11}),
        (ValueError, "fft", {"norm": "unit"}),
        (ValueError, "fftn", {"s": (6,), "axes": (0, 1)}),
        (TypeError, "rfft", {}),
    ],
)
def test_an_error_leaves_out_alone(error, name, options):
    out = np.ones_like(X)
    with pytest.raises(error):
        getattr(sb.fft, name)(X, out=out, **options)
    assert (out == 1).all()


def test_an_empty_axis_is_refused():
    with pytest.raises(ValueError, match="not 0"):
        sb.fft.fft([])
