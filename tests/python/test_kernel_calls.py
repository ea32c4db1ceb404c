"""A kernel's call: layouts, `out=`, bounds, compilation, interrupts and forks. NumPy is the judge."""

import ctypes
import mmap
import threading
import tracemalloc

import numpy as np
import pytest
from support import assert_same_bits, need, script

import samebits as sb
from samebits import _llvm

X = np.random.default_rng(1).uniform(-9, 9, (6, 70, 300))
cpus = pytest.mark.parametrize("device", ["cpu", "cpu:scalar"])


def blend(x, y, z):
    return x * y - z


VIEWS = [
    lambda x: x,
    lambda x: x[::-1, :, ::-1],
    lambda x: x[0],
    lambda x: x[:, :1],
    lambda x: x[..., :1],
    lambda x: x.repeat(2, 2)[..., ::2],
    lambda x: np.asfortranarray(x),
    lambda x: x.astype(">f8"),
    lambda x: x[1, 2, 3],
]


@pytest.mark.parametrize("device", ["cpu", "cpu:scalar", "opencl:0"])
def test_layouts(device):
    kernel, views = sb.kernel(blend), VIEWS[1::3] if device == "opencl:0" else VIEWS
    device = device if device == "cpu" else need(device)
    for x in X, X[..., :5]:
        for at, view in enumerate(views):
            arguments = view(x + 1), views[at - 1](x), 1.5
            assert_same_bits(kernel(*arguments, device=device), blend(*arguments))


@pytest.mark.parametrize("device", ["cpu", "cpu:scalar", "opencl:0"])
def test_narrow_types_in_memory(device):
    def narrow(flag, byte, short, table):
        return ~flag, byte // 3, short + byte, np.take(table, byte & 7) * flag

    def tabled(flag, byte, short, table: sb.Table):
        return narrow(flag, byte, short, table)

    rng = np.random.default_rng(2)
    flag, byte, short, table = (
        rng.integers(-99, 99, n).astype(t)
        for n, t in [(77, "?"), (154, "i1"), (77, "u2"), (8, "i2")]
    )
    arguments = flag, byte[::2], short, table
    found = sb.kernel(tabled)(*arguments, device=device if device == "cpu" else need(device))
    for one, truth in zip(found, narrow(*arguments), strict=True):
        assert_same_bits(one, truth)


@cpus
def test_out_in_any_layout(device):
    kernel = sb.kernel(lambda x, y: (x + y, x < y, x * 1j))
    expected = X + X[0], X < X[0], X * 1j
    for view in VIEWS[1], VIEWS[5], VIEWS[6]:
        out = tuple(view(np.zeros_like(each)) for each in expected)
        assert kernel(X, X[0], out=out, device=device)[2] is out[2]
        for one, truth in zip(out, expected, strict=True):
            assert (one == truth).all()
    x = X.copy()
    kernel(x, x[0], out=(x, None, None), device=device)
    assert_same_bits(x, expected[0])


def test_the_index_is_row_major_in_every_layout_and_chunk():
    kernel, x = sb.kernel(lambda x: sb.index() + 0 * x), np.zeros((400, 500), "i8")
    expected = np.arange(x.size).reshape(x.shape)
    for each in x, np.asfortranarray(x), x.astype(">i8"), np.asfortranarray(x.astype(">i8")):
        assert_same_bits(kernel(each), expected)


def test_out_may_be_a_table():
    @sb.kernel
    def before(x: sb.Table):
        return x[sb.index() - 1]

    x = X.ravel().copy()
    before(x, out=x)
    assert_same_bits(x, np.roll(X, 1).ravel())


def test_an_outer_product_is_not_expanded():
    kernel, x, out = sb.kernel(blend), np.arange(2000.0), np.empty((2000, 2000))
    kernel(x[:2, None], x[:2], 1.0)
    tracemalloc.start()
    kernel(x[:, None], x, 1.0, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1e4
    assert_same_bits(out, blend(x[:, None], x, 1.0))


def test_new_values_lengths_and_layouts_compile_nothing(monkeypatch):
    pytest.importorskip("llvmlite")
    compiled, original = [], _llvm.compile
    monkeypatch.setattr(_llvm, "compile", lambda *a: compiled.append(original(*a)) or compiled[-1])
    kernel = sb.kernel(lambda x, y, z: x * y - z / 7)
    for n in 1, 5, 70:
        for threads in None, 1, 2:
            kernel(X[:, :n], X[0, :n].T.copy().T, n + 0.5, threads=threads)
            kernel(X[0, 0, :n], X[0, :n, :1], -1.0, threads=threads)
    assert len(compiled) == 1 and compiled[0] is not None


def fenced(x, at_end):
    """A copy that touches a page which cannot be read or written."""
    page = mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, 3 * page), "u1")
    for fence in 0, 2 * page:
        address = ctypes.c_void_p(memory.ctypes.data + fence)
        assert not ctypes.CDLL(None).mprotect(address, ctypes.c_size_t(page), 0)
    copy = memory[2 * page - x.nbytes if at_end else page :][: x.nbytes].view(x.dtype)
    copy[...] = x
    return copy


@cpus
@pytest.mark.parametrize("dtype", ["u1", "f4", "c16"])
def test_nothing_is_touched_beyond_the_arrays(device, dtype):
    @sb.kernel
    def read(i, table: sb.Table):
        return table[i] + table[sb.index() + 1]

    far = [0, -1, 5, -(2**31), 2**31, 2**32, 2**63 - 1, -(2**63)]
    for count in 1, 31, 33, 64, 65:
        for at_end in False, True:
            i, table = np.resize(far, count), np.arange(1, count + 1).astype(dtype)
            out = fenced(table, at_end)
            read(fenced(i, at_end), fenced(table, at_end), out=out, device=device)
            first = [table[k] if -count <= k < count else table[-1] for k in i]
            assert_same_bits(out, first + np.append(table[1:], table[-1]))
    assert not read(far, np.zeros(0, dtype), device=device).any()


@sb.kernel
def count_to(n):
    """For a negative n, each of its loops would take four billion steps."""

    def wait(state):
        spun = sb.while_loop(lambda x: (x > 0) & (n < 0), lambda x: x * 0.5 + 1, 1.0)
        return state[0] + 1, spun

    return sb.while_loop(lambda state: state[0] != n, wait, (np.int64(0), 0.0))[0]


ENDLESS = f"""
import signal, sys, threading, time
sys.path.insert(0, {__file__.rpartition("/")[0]!r})
import numpy as np
from test_kernel_calls import count_to
"""


def test_ctrl_c_stops_a_loop_that_never_ends():
    script(f"""{ENDLESS}
signal.signal(signal.SIGALRM, signal.default_int_handler)
for device in "cpu", "cpu:scalar":
    count_to(np.ones(1, int), device=device)
    # In the last, the calling thread is likely to be waiting for another.
    for size, at, threads in (1, 0, 1), (10**5, 5 * 10**4, 4), (10**5, 7 * 10**4, 4):
        n, out = np.full(size, 3), np.full(size, 7)
        n[at] = -1
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            count_to(n, out=out, device=device, threads=threads)
            sys.exit("it ended")
        except KeyboardInterrupt:
            assert out[at] == 7 and set(out) <= {{3, 7}}
    assert count_to([2, 5], device=device).tolist() == [2, 5]
""")


def test_other_threads_run_meanwhile_and_a_fork_keeps_the_code():
    script(f"""{ENDLESS}
import os, warnings
from samebits import _llvm
n = np.arange(3000)
assert (count_to(n) == n).all()
threading.Thread(target=count_to, args=[np.array([-1])], daemon=True).start()
time.sleep(0.05)
warnings.simplefilter("ignore", DeprecationWarning)
if os.fork() == 0:
    signal.alarm(60)
    is_right = (count_to(n.astype("i4")) == n).all()
    _llvm.compile = None
    os._exit(0 if is_right and (count_to(n) == n).all() else 1)
assert os.wait()[1] == 0
""")


def test_threads_compile_and_call_at_once():
    kernel, found = sb.kernel(lambda x: x * 3 - 11), {}
    jobs = [threading.Thread(target=lambda k=k: found.update({k: kernel(X + k)})) for k in range(4)]
    for method in threading.Thread.start, threading.Thread.join:
        for job in jobs:
            method(job)
    for k in range(4):
        assert_same_bits(found[k], (X + k) * 3 - 11)


def test_without_llvmlite_the_bits_are_the_same():
    text = "sb.kernel(lambda x: np.sin(x * x) / 3)(np.linspace(0, 1e9, 99)).tobytes().hex()"
    hidden = "import sys, warnings; sys.modules['llvmlite'] = None; warnings.simplefilter('error')"
    found = script(f"{hidden}; import numpy as np, samebits as sb; print({text})").stdout
    assert found.strip() == eval(text)


def test_an_interrupted_compilation_is_tried_again(monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    kernel = sb.kernel(lambda x: x * 5 - 13)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(_llvm, "compile", interrupted)
        kernel(X)
    assert_same_bits(kernel(X), X * 5 - 13)


def test_a_kernel_too_large_to_optimize_has_the_same_bits(monkeypatch):
    monkeypatch.setattr(_llvm, "_MOST_OPTIMIZED_LINES", 0)
    kernel = sb.kernel(lambda x: sb.loop(3, lambda k, y: np.sin(y) * x + k / 17, x))
    x = np.random.default_rng(3).integers(0, 2**64, 999, np.uint64).view(float)
    assert_same_bits(kernel(x), kernel(x, device="cpu:scalar"))
