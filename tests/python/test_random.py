"""`sb.random`. The core's tests have Philox's known answers."""

import pickle

import numpy as np
import pytest
from scipy import stats
from support import assert_same_bits

from samebits.random import Generator

LAWS = {"random": stats.uniform, "standard_normal": stats.norm, "standard_exponential": stats.expon}


@pytest.mark.parametrize("name", LAWS)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_each_distribution_is_its_own_however_it_is_split(name, dtype):
    x = getattr(Generator(1), name)(100_003, dtype)
    assert x.dtype == dtype and stats.kstest(x, LAWS[name].cdf).pvalue > 1e-3
    draw = getattr(Generator(1), name)
    parts = [[draw(dtype=dtype)], draw((3, 5), dtype, device="cpu:scalar").ravel()]
    parts += [draw(out=np.empty(2000, dtype)[::2]), draw(98_987, dtype, threads=3)]
    assert_same_bits(np.concatenate(parts), x)
    assert_same_bits(getattr(Generator(1, position=777), name)(9, dtype), x[777:786])


def test_integers():
    x = Generator(2).integers(-3, 4, 70_000)
    assert x.dtype == "i8" and stats.chisquare(np.bincount(x + 3, minlength=7)).pvalue > 1e-3
    for dtype in "i1", "i4":
        assert_same_bits(Generator(2).integers(-3, 3, 99, dtype, True), x[:99].astype(dtype))
    assert Generator(2).integers(2**64, size=99, dtype="u8").max() > 2**63
    assert Generator(2).integers(1) == 0


def test_shifts_and_scales():
    x = Generator(3).standard_normal((4, 2), "f4")
    found = Generator(3).normal([1, 2], 0.1, (4, 2), dtype="f4")
    assert_same_bits(found, np.float32([1, 2]) + np.float32(0.1) * x)
    assert_same_bits(Generator(3).uniform(1, [4, 6]), 1 + [3, 5] * Generator(3).random(2))
    assert_same_bits(Generator(3).exponential(2.5), 2.5 * Generator(3).standard_exponential())


def test_streams_are_distinct_and_a_generator_pickles():
    root = Generator(4)
    children = root.spawn(2) + root.spawn(1)
    all_ = [root, Generator(5), Generator(4, 1), Generator(), *children, *children[0].spawn(2)]
    draws = np.array([each.random(10_000) for each in all_])
    assert abs(np.corrcoef(draws) - np.eye(len(all_))).max() < 0.06
    assert pickle.loads(pickle.dumps(root)).random() == root.random()


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda rng: Generator(-1)),
        (TypeError, lambda rng: Generator(0.5)),
        (ValueError, lambda rng: rng.random(-1)),
        (TypeError, lambda rng: rng.random(3, "i4")),
        (ValueError, lambda rng: rng.random(3, out=np.empty(4))),
        (ValueError, lambda rng: rng.random(3, device="tpu")),
        (ValueError, lambda rng: rng.integers(3, 3)),
        (ValueError, lambda rng: rng.integers(300, dtype="u1")),
        (ValueError, lambda rng: rng.normal(0, -1)),
        (ValueError, lambda rng: rng.normal([1, 2], size=3)),
    ],
)
def test_an_error_draws_nothing(error, call):
    rng = Generator(6)
    with pytest.raises(error):
        call(rng)
    assert rng.position == 0
