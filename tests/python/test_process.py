"""Threads, signals, and a floating-point mode that another module has set."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_same_bits, script

import samebits as sb

X = np.linspace(-9, 9, 200_000)


def test_threads_share_the_functions():
    def work(number):
        return sb.sin(X[::2] + number % 2, threads=[None, 1, 2, 3, 4, 5, 6][number % 7])

    with ThreadPoolExecutor(4) as pool:
        for number, result in enumerate(pool.map(work, range(28))):
            assert_same_bits(result, sb.sin(X[::2] + number % 2))


def test_many_threads_make_the_first_calls_at_once():
    script("""
        import threading, numpy as np, samebits as sb
        from concurrent.futures import ThreadPoolExecutor
        x = np.linspace(0.01, 9, 60_000)
        poses, start = x.reshape(-1, 3), threading.Barrier(12)
        calls = [
            lambda: sb.tgamma(x),
            lambda: sb.sum(x[::2], threads=3),
            lambda: sb.sin(np.ma.array(x)).data,
            lambda: sb.sar.form(sb.sar.simulate(pulses=32), size=40).data,
            lambda: sb.sas.intensity("cylinder", x[:200] / 9),
            lambda: sb.dubins.distance(poses, poses[::-1], 1),
        ] * 2
        with ThreadPoolExecutor(12) as pool:
            results = list(pool.map(lambda call: (start.wait(), call())[1], calls))
        assert [y.tobytes() for y in results] == [call().tobytes() for call in calls]
    """)


def test_other_threads_run_meanwhile():
    x, out, seen = np.full(50_000, 3000.0), np.zeros(50_000), set()
    worker = threading.Thread(target=lambda: sb.jn(3000, x, out=out, threads=1))
    worker.start()
    while worker.is_alive():
        seen.add((bool(out[0]), bool(out[-1])))
    assert (True, False) in seen


def test_calls_keep_no_reference():
    x, out = X[:9].copy(), np.zeros(9)
    before = [sys.getrefcount(each) for each in (x, out)]
    for _ in range(9):
        sb.sin(x, out=out), sb.sincos(x[::-1], out=(x, None)), sb.sum(x), sb.sin(x[0, ...])
        pytest.raises(ValueError, sb.sin, x[1:], out=out)
    assert [sys.getrefcount(each) for each in (x, out)] <= before


def test_ctrl_c_ends_a_long_call():
    script(
        """
        import numpy as np, samebits as sb, signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            sb.sum(np.broadcast_to(1.0, 10**14))
        except KeyboardInterrupt:
            raise SystemExit(7)
    """,
        status=7,
    )


@pytest.mark.parametrize("layout", ["contiguous", "strided", "in place", "reversed"])
def test_after_ctrl_c_each_element_of_out_is_old_or_right(layout):
    x = np.linspace(5000, 9000, 1 << 23, dtype="f4")
    work, spare = x.copy(), np.full(2 * len(x), 7, "f4")
    places = {"contiguous": spare[: len(x)], "strided": spare[::2], "in place": work}
    out = places.get(layout, work[::-1])
    old, before = out.copy(), signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
            sb.jn(2000, work, out=out, threads=1)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
    changed = np.flatnonzero(out != old)
    assert len(changed) < len(x) / 2
    assert_same_bits(out[changed[::97]], sb.jn(2000, x[changed[::97]]))


def test_a_small_call_starts_no_driver():
    script("""
        import numpy as np, samebits as sb
        sb.sin(np.ones(10**6))
        maps = open("/proc/self/maps").read()
        assert "libcuda" not in maps and "OpenCL" not in maps
    """)


TINY = np.array([1e-45, -1e-40, 3e-39] * 100_000, "f4")
CALLS = {
    "kernel": lambda: sb.expm1(TINY),
    "new threads": lambda: sb.cbrt(TINY, threads=7),
    "widening": lambda: sb.fmin(TINY, np.ones(1)),
    "widening a scalar": lambda: sb.fmin(TINY[0], np.float64(1)),
    "narrowing a number": lambda: sb.fmax(np.float32(0), 1e-40),
    "double": lambda: sb.expm1([5e-324]),
    "to complex": lambda: sb.cadd(TINY, 0),
    "masked": lambda: sb.fmin(np.ma.array(TINY), np.ones(1)),
    "sum": lambda: sb.sum(TINY[:3]),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_flush_to_zero_changes_no_result(flushing, call):
    assert not flushing(np.add, TINY, TINY).any()
    found = flushing(call)
    assert np.all(found != 0)
    assert_same_bits(found, call())


def test_an_error_leaves_flush_to_zero_on(flushing):
    flushing(pytest.raises, ValueError, sb.hypot, [1, 2], [1, 2, 3])
