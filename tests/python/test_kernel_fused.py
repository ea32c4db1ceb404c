"""A kernel's results are reduced and scattered with the bits that they would give if stored."""

import os
import signal
import tracemalloc

import numpy as np
import pytest
from support import assert_same_bits, need
from test_kernel_calls import count_to

import samebits as sb

X = np.random.default_rng(1).uniform(-9, 9, (5, 37, 301)).astype("f4")


@sb.kernel
def several(x, y):
    return x * y, x < y, (x - y).astype("i2"), x.astype("f8") / y


@pytest.mark.parametrize("name", ["sum", "mean", "std", "norm", "min", "argmax"])
def test_reductions(name):
    axes = [None, 0, 1, -1] + [(0, 2), (1, 2)] * (name != "argmax")
    for axis in axes:
        for arguments in (X, X[0, :, :1]), (X[::-1], X.astype(">f4")):
            found = getattr(several, name)(*arguments, axis=axis, keepdims=axis == 1)
            for one, stored in zip(found, several(*arguments), strict=True):
                assert_same_bits(one, getattr(sb, name)(stored, axis=axis, keepdims=axis == 1))


@pytest.mark.parametrize("device", ["cpu:scalar", "opencl:0", "cuda:0"])
def test_other_devices(device):
    kernel = sb.kernel(lambda x, y: (x * 1j + y, sb.index() * x))
    found = kernel.sum(X, X[:, :1], axis=1, device=need(device))
    for one, stored in zip(found, kernel(X, X[:, :1]), strict=True):
        assert_same_bits(one, sb.sum(stored, axis=1))


def test_an_index_keeps_its_order_and_nothing_is_special_about_no_elements():
    kernel = sb.kernel(lambda x: x * sb.index())
    for x in X, X[:, :0], X[0, 0, 0]:
        axis = (0, 2) if x.ndim else None
        assert_same_bits(kernel.sum(x, axis=axis), sb.sum(kernel(x), axis=axis))
    out = np.zeros((37, 301))
    assert kernel.var(X, axis=0, ddof=1, out=out) is out
    assert_same_bits(out, sb.var(kernel(X), axis=0, ddof=1))


@sb.kernel
def binned(x, y):
    return (x + y).astype("i2"), x * y


def test_scatter():
    for dtype, step in ("f4", 1), ("f8", 2), ("c8", 1):
        found, expected = (np.ones(40 * step, dtype)[::step] for _ in range(2))
        binned.add_at(found, X, X[0])
        sb.add_at(expected, *binned(X, X[0]))
        assert_same_bits(found, expected)
    with pytest.raises(IndexError):
        binned.add_at(found[:3], X, X[0])
    assert_same_bits(found, expected)


def test_nothing_is_stored():
    x, bins = np.linspace(0, 9, 2000, dtype="f4"), np.zeros(20, "f4")
    calls = [
        lambda x: several.sum(x[:, None], x),
        lambda x: several.argmin(x[:, None], x, axis=0),
        lambda x: binned.add_at(bins, x[:, None], x),
    ]
    for call in calls:
        call(x[:2])
        tracemalloc.start()
        call(x)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 2e5


def test_ctrl_c_leaves_a_target_alone():
    kernel, target = sb.kernel(lambda n: (n & 1, count_to(n))), np.zeros(2, int)
    kernel.add_at(target, np.array([2, 3]))
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        kernel.add_at(target, np.array([2, -1]))
    signal.signal(signal.SIGALRM, before)
    assert target.tolist() == [2, 3]


def test_a_line_that_is_too_long_is_refused():
    x = np.zeros(2**16, "f4")
    with pytest.raises(ValueError, match="at most 2,147,483,648 .* along the last axis first"):
        several.min(x[:, None], x)


@pytest.mark.skipif("SAMEBITS_TEST_HUGE" not in os.environ, reason="SAMEBITS_TEST_HUGE is not set")
@pytest.mark.parametrize("device", ["cpu", "cuda:0"])
def test_more_than_2_to_the_31_elements(device):
    device, count = device if device == "cpu" else need(device), 2**32 + 5
    blocks = sb.kernel(lambda: sb.index() >> 30)
    assert blocks.sum(shape=count, device=device) == 6 * 2**30 + 20
    assert blocks.mean(shape=count, device=device) == (6 * 2**30 + 20) / count
    x = np.arange(2.0**16 + 1)
    for axis in 0, 1:
        found = sb.kernel(lambda x, y: x + y).sum(x[:, None], x, axis=axis, device=device)
        assert_same_bits(found, x * x.size + x.sum())
