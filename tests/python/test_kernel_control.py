"""Loops, tables, indices, random numbers, tiers and pickling."""

import functools
import multiprocessing
import pickle

import numpy as np
import pytest
from support import assert_same_bits, python, script

import samebits as sb

X = np.linspace(0.1, 3, 37, dtype=np.float32)


@sb.kernel
def chirp(t, rate):
    return (1 - t) * np.sin(rate * t * t)


@sb.kernel
def collatz(n):
    def step(state):
        n, count = state
        return sb.where(n % 2 == 0, n // 2, 3 * n + 1), count + 1

    return sb.while_loop(lambda state: state[0] > 1, step, (n, 0))[1]


@sb.kernel
def read(table: sb.Table, i):
    return table[i]


def test_each_element_leaves_on_its_own():
    # OEIS A006577.
    assert collatz(np.arange(1, 11)).tolist() == [0, 1, 7, 2, 5, 8, 16, 3, 19, 6]
    assert collatz(27) == 111
    assert_same_bits(collatz.__wrapped__(np.arange(1, 11)), collatz(np.arange(1, 11)))


def test_counted_loops():
    @sb.kernel
    def series(x, n):
        def step(k, state):
            return {"sum": state["sum"] + state["term"], "term": state["term"] * x / (k + 1)}

        return sb.loop(n, step, {"term": 1.0, "sum": 0})["sum"]

    assert_same_bits(series(X, 12), series.__wrapped__(X, 12))
    counts = np.arange(-2, 35)
    expected = [np.float32(series.__wrapped__(x, n)) for x, n in zip(X, counts, strict=True)]
    assert_same_bits(series(X, counts), expected)
    assert series(X, -1).tolist() == [0] * len(X)
    with pytest.raises(OverflowError, match="`n` of series"):
        series(X, 2**40)


def test_nested_loops_see_outer_counters():
    @sb.kernel
    def pairs(n):
        return sb.loop(n, lambda i, total: sb.loop(i, lambda j, total: total + i * j, total), 0)

    expected = [sum(i * j for i in range(n) for j in range(i)) for n in range(20)]
    assert pairs(np.arange(20)).tolist() == expected and pairs(19) == expected[-1]


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f4", "f8", "c8", "c16"])
def test_tables_of_each_type(dtype):
    table = np.array([-3, 0, 2, 100, -1]).astype(dtype)
    expected = table[np.arange(-5, 5)].astype("f4" if dtype == "f2" else dtype)
    assert_same_bits(read(table, np.arange(-5, 5)), expected)
    assert_same_bits(sb.kernel(lambda i: sb.Table(table)[i])(np.arange(-5, 5)), expected)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i4", "u4", "i8", "u8"])
def test_no_index_leaves_a_table(dtype):
    limits = np.iinfo(dtype)
    wild = [limits.min, -6, 5, 2**32, 2**32 + 1, -(2**32), limits.max]
    wild = np.array([i for i in wild if limits.min <= i <= limits.max and i != 0], dtype)
    assert (read(np.arange(5.0), wild) == 4).all()
    assert (read(np.zeros(0), wild) == 0).all()


def test_tables_of_several_axes():
    @sb.kernel
    def entry(table: "sb.Table", i, j):
        return table[i, j], table[i][-1], len(table), table.shape[1], table.size, table.flat[1]

    table, i, j = np.arange(12.0).reshape(4, 3).T, np.arange(-3, 5)[:, None], np.arange(-4, 6)
    found = entry(table, i, j)
    assert_same_bits(found[0], table[np.minimum(i, 2), np.minimum(j, 3)])
    assert [x[0, 0] for x in found[1:]] == [9, 3, 4, 12, 3]
    assert entry(np.zeros((2, 0)), 1, 1)[0] == 0


def test_indices():
    place = sb.kernel(lambda x: (sb.index(), *sb.indices(2)))
    for x, shape in [(np.zeros((4, 3)).T, None), (np.zeros(4), (2, 3, 1)), (0.0, (3, 70_000))]:
        flat, row, column = place(x, shape=shape)
        assert_same_bits(flat, np.arange(flat.size).reshape(flat.shape))
        assert_same_bits([row, column], np.indices(flat.shape)[-2:])
    with pytest.raises(ValueError, match="along 2 axes"):
        place(np.zeros(3))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_random_numbers_are_the_generators(dtype):
    @sb.kernel
    def draw(seed):
        stream, k = sb.Stream(seed), sb.index()
        reals = (
            f(k, dtype)
            for f in (stream.random, stream.standard_normal, stream.standard_exponential)
        )
        return *reals, stream.integers(k, -3, 7), sb.Stream(seed, 1).random(k, dtype)

    seed = 2**63 + 5
    *reals, integers, other = draw(seed, shape=50)
    for found, name in zip(
        reals, ["random", "standard_normal", "standard_exponential"], strict=True
    ):
        assert_same_bits(found, getattr(sb.random.Generator(seed), name)(size=50, dtype=dtype))
    assert_same_bits(integers, sb.random.Generator(seed).integers(-3, 7, 50))
    assert not np.isin(other, reals[0]).any()


def test_tiers():
    mixed = sb.kernel(lambda x: (np.exp(x), sb.exp(x, tier="rough"), chirp(x, 2.0, tier="fast")))
    for tier in ["precise", "fast", "correct", "native"]:
        found = mixed(X, tier=tier, device="cpu")
        expected = sb.exp(X, tier=tier), sb.exp(X, tier="rough"), chirp(X, 2.0, tier="fast")
        assert_same_bits(found, expected)
    with pytest.raises(ValueError, match="j0"):
        sb.kernel(sb.j0)(X, tier="correct")


def test_constants_come_from_our_functions():
    values = np.linspace(0.1, 9, 300, dtype=np.float32)
    constant = sb.kernel(lambda i: sb.Table(np.exp(values))[i])
    assert_same_bits(constant(np.arange(300)), sb.exp(values))


def test_a_new_value_or_length_is_not_traced_again():
    traces = []

    @sb.kernel
    def counted(x, n, table: sb.Table):
        traces.append(x.dtype)
        return sb.loop(n, lambda k, y: y + table[k], x)

    for n in range(1, 4):
        counted(X[:n], n, X[:n])
    counted(X.astype(float), 1, X)
    assert traces == [np.float32, np.float64]


def test_reductions_and_scatter():
    rates = np.arange(3, dtype=np.float32)[:, None]
    for name in ["sum", "mean", "var", "std", "norm", "min", "max", "argmin", "argmax"]:
        for axis in (None, 0, 1):
            found = getattr(chirp, name)(X, rates, axis=axis, keepdims=True)
            assert_same_bits(found, getattr(sb, name)(chirp(X, rates), axis=axis, keepdims=True))
    both = sb.kernel(lambda x: (x, x * x)).sum(X)
    assert_same_bits(both, [sb.sum(X), sb.sum(X * X)])
    target, expected = np.ones((2, 4), np.float32)
    sb.kernel(lambda x: (x.astype(int), x * x)).add_at(target, X)
    sb.add_at(expected, X.astype(int), X * X)
    assert_same_bits(target, expected)


def test_containers_keep_their_labels():
    pd, da = pytest.importorskip("pandas"), pytest.importorskip("dask.array")
    a, b = pd.Series([1.0, 2.0], ["u", "v"]), pd.Series([3.0, 4.0], ["v", "u"])
    found = sb.kernel(lambda a, b: {"both": (a - b, a * b)})(a, b=b)["both"]
    assert found[0].equals(a - b) and found[1].equals(a * b)
    numbered = sb.kernel(lambda x: x + sb.index())
    assert numbered(pd.DataFrame(np.zeros((2, 2)))).values.tolist() == [[0, 1], [2, 3]]
    lazy = read(X, da.arange(9, chunks=4))
    assert_same_bits(lazy.compute(), X[:9])
    with pytest.raises(TypeError, match="index"):
        numbered(da.zeros(9, chunks=4))


def plain(x, scale):
    return scale * np.exp(x)


def test_pickle():
    assert pickle.loads(pickle.dumps(chirp)) is chirp
    for kernel in (sb.kernel(plain), sb.grad(chirp, (0, 1)), sb.grad(sb.pow), sb.kernel(np.add)):
        assert_same_bits(pickle.loads(pickle.dumps(kernel))(X, 2.0), kernel(X, 2.0))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_fork():
    run = functools.partial(chirp, rate=3.0, device="cpu")
    expected = run(X), collatz.__wrapped__(7)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_same_bits(pool.apply(run, [X]), expected[0])
        assert pool.apply(functools.partial(collatz, device="cpu"), [np.int16(7)]) == expected[1]


def test_kernels_of_a_script_travel(tmp_path):
    pytest.importorskip("cloudpickle")
    (tmp_path / "main.py").write_text("""
import cloudpickle, multiprocessing, pathlib, numpy as np, samebits as sb
GAIN = 3.0

@sb.kernel
def inner(x):
    return GAIN * x * x

@sb.kernel
def outer(i, table: sb.Table, offset=1.0):
    return inner(table[i]) + offset

if __name__ == "__main__":
    assert outer(1, [1.0, 2.0]) == 13
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(outer, (1, [1.0, 2.0])) == 13
    pathlib.Path("sent").write_bytes(cloudpickle.dumps((outer, sb.grad(inner))))
""")
    python("main.py")
    script("""
        import pathlib, pickle
        outer, slope = pickle.loads(pathlib.Path("sent").read_bytes())
        assert outer(1, [1.0, 2.0]) == 13 and slope(2.0) == 12
        assert repr(outer).startswith("<samebits kernel outer(")
    """)
