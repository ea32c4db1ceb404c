"""pandas, xarray and Dask. NumPy's ufuncs give the labels, and our plain calls the bits."""

import pickle

import numpy as np
import pytest
from support import assert_same_bits

import samebits as sb

pd, xr, da = map(pytest.importorskip, ["pandas", "xarray", "dask.array"])
X = np.random.default_rng(1).uniform(1, 9, (4, 4))


@sb.kernel
def root(x):
    return np.sqrt(x)


@sb.kernel
def larger(x, y):
    return np.fmax(x, y)


@sb.kernel
def parts(x, y):
    return x + y, x < y


@sb.kernel
def look_up(i, table: sb.Table):
    return table[i]


# These are exact, so NumPy has their bits too.
exact = pytest.mark.parametrize("sqrt, fmax", [(sb.sqrt, sb.fmax), (root, larger)])


@exact
def test_series_are_aligned(sqrt, fmax):
    a, b = pd.Series(X[0], list("abcd"), name="u"), pd.Series(X[1], list("dcbe"))
    pd.testing.assert_series_equal(sqrt(a) - b, np.sqrt(a) - b, check_exact=True)
    pd.testing.assert_series_equal(fmax(a, b), np.fmax(a, b), check_exact=True)
    pd.testing.assert_series_equal(fmax(X[2], a), np.fmax(X[2], a), check_exact=True)
    assert fmax(a.astype("f4"), 0.1).dtype == "f4"
    pd.testing.assert_index_equal(sqrt(pd.Index(X[0])), np.sqrt(pd.Index(X[0])))


@exact
def test_frames_and_missing_values(sqrt, fmax):
    frame = pd.DataFrame(X, columns=list("uvwx")).astype({"v": "f4", "w": "i8"})
    nullable = pd.Series([4, None, 9], dtype="Int64")
    pd.testing.assert_frame_equal(sqrt(frame), np.sqrt(frame), check_exact=True)
    other = frame.iloc[::-1, ::-1] * 0.7 + 1
    pd.testing.assert_frame_equal(fmax(frame, other), np.fmax(frame, other), check_exact=True)
    pd.testing.assert_series_equal(sqrt(nullable), np.sqrt(nullable))


def test_pandas_does_not_compute_in_our_place():
    frame = pd.DataFrame(np.random.default_rng(2).uniform(1, 9, (999, 2)), columns=["u", "v"])
    for function in sb.pow, sb.hypot:
        found = function(frame.u, frame.v, tier="rough")
        assert type(found) is pd.Series
        assert_same_bits(found, function(frame.u.to_numpy(), frame.v.to_numpy(), tier="rough"))


def test_several_results_and_out():
    a, b = pd.Series(X[0]), pd.Series(X[1])[::-1]
    total, less = sb.kernel(parts.__wrapped__)(a, b)
    pd.testing.assert_series_equal(total, a + b)
    assert less.tolist() == (X[0] < X[1]).tolist()
    assert [type(each) for each in sb.sincos(a)] == [pd.Series] * 2
    out = np.zeros(4)
    sb.fmax(a, b, out=out)
    assert_same_bits(out, np.fmax(X[0], X[1]))


def test_a_table_is_not_aligned_and_an_index_counts_rows():
    i, table = pd.Series([2, 0], ["p", "q"]), pd.Series([5.0, 6.0, 7.0], [2, 1, 0])
    assert look_up(i, table).to_dict() == {"p": 7, "q": 5}
    counted = sb.kernel(lambda x: sb.index() + 0 * x)(pd.DataFrame(X))
    assert_same_bits(counted, np.arange(16.0).reshape(4, 4))


@exact
def test_xarrays_are_matched_by_name(sqrt, fmax):
    a = xr.DataArray(X, {"x": range(4), "y": range(4)}, attrs={"unit": "m"})
    b = (10 - a).T.isel(x=[3, 1, 0])
    xr.testing.assert_identical(sqrt(a) - b, np.sqrt(a) - b)
    xr.testing.assert_identical(fmax(a, b), np.fmax(a, b))
    both = xr.Dataset({"a": a, "c": a[0].drop_vars("x")})
    xr.testing.assert_identical(fmax(both, b), np.fmax(both, b))
    total, _ = parts(a.chunk(2), b)
    assert total.chunks
    xr.testing.assert_equal(total.compute(), a + b)


def test_dask_arrays_stay_lazy():
    def refuse(block):
        raise AssertionError("it was computed")

    never = da.ones(4, chunks=2).map_blocks(refuse, meta=np.empty(0, "f4"))
    assert sb.sin(never).dtype == larger(never, 0.5).dtype == "f4"
    x = da.from_array(X, (3, 2))
    for function in sb.hypot, larger:
        lazy = pickle.loads(pickle.dumps(function(x, X[:, :1], tier="fast")))
        assert lazy.chunks == x.chunks
        assert_same_bits(lazy.compute(), function(X, X[:, :1], tier="fast"))
    for function in sb.sincos, lambda x: parts(x, x[0]):
        for lazy, expected in zip(function(x), function(X), strict=True):
            assert lazy.dtype == expected.dtype
            assert_same_bits(lazy.compute(), expected)
    assert sb.sin(x).name == sb.sin(x).name != sb.sin(x, tier="rough").name
    assert_same_bits(look_up(da.arange(4, chunks=3), X[0]).compute(), X[0])
    assert_same_bits(sb.sin(x.sum() * 0).compute(), 0.0)


def test_what_dask_cannot_do_is_refused():
    x = da.from_array(X, 2)
    with pytest.raises(TypeError, match="lazy, so it cannot write to `out`"):
        sb.sin(x, out=X.copy())
    with pytest.raises(TypeError, match="would start anew in each of Dask's chunks"):
        sb.kernel(lambda x: x + sb.index())(x)
    with pytest.raises(ValueError, match="broadcast"):
        sb.hypot(x, X[:3])
