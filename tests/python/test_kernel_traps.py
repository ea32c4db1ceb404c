"""What cannot be traced is an error at the user's line, and what has changed is traced again."""

import functools
import math
import os
import random
import sys
import threading
import types

import numpy as np
import pytest
import scipy.special

import samebits as sb

X = np.arange(4, dtype=np.float32)
ARRAY = np.arange(4.0)


def escapes(x):
    kept = []
    sb.loop(2, lambda k, y: kept.append(y + 1) or y, x)
    return kept[0] * 2


def changes_outside(x):
    y = x.copy()
    return sb.loop(2, lambda k, z: y.__iadd__(z), x)


def never_ends(x):
    while True:
        x = x + 1


TRAPS = [
    (lambda x: x if x > 0 else -x, "sb.where"),
    (lambda x: 0 < x < 1, "`&`"),
    (lambda x: max(x, 0), "np.maximum"),
    (lambda x: math.sin(x), "For `math.sin`, write `np.sin`"),
    (lambda x: math.erf(x), "write `sb.erf`"),
    (lambda x: float(x), "astype"),
    (lambda x: sum(k for k in range(x.astype(int))), "sb.loop"),
    (lambda x: scipy.special.zeta(x, 2), "samebits has no|cannot be put in a NumPy array"),
    (lambda x: scipy.special.dawsn(x), "samebits has no `dawsn`"),
    (lambda x: np.unwrap(x), "samebits has no `numpy.unwrap`"),
    (lambda x: scipy.special.erf(x + 1j), "`erf` needs a real number"),
    (lambda x: x - np.mean(x), "kernel.sum"),
    (lambda x: x / x.max(), "kernel.sum"),
    (lambda x: np.add.reduce(x), "kernel.sum"),
    (lambda x: np.zeros(x.shape), "np.zeros_like"),
    (lambda x: x[0], "sb.Table"),
    (lambda x: x * ARRAY, "as an argument"),
    (lambda x: ARRAY[x.astype(int)], "sb.Table"),
    (lambda x: np.array([x, x]), "tuple"),
    (lambda x: sb.Table(ARRAY)[x], "must be an integer, not float32"),
    (lambda x: sb.Table(ARRAY) * x, r"table\[i\]"),
    (lambda x: sb.Table(np.zeros(10_000))[0], "at most 16,384 bytes"),
    (lambda x: x.astype(np.float16), "float32"),
    (lambda x: x & 1, "`bitwise_and` does not take float32 and Python int"),
    (lambda x: x + 1j < 2, "no order"),
    (lambda x: sb.where(x > 0, (x, x), x), "one form"),
    (lambda x: sb.loop(x, lambda k, y: y, x), "count must be an integer"),
    (lambda x: sb.loop(2**32, lambda k, y: y, x), "at most 4,294,967,295 steps"),
    (
        lambda x: sb.loop(2, lambda k, y: (y, y), x),
        r"starts as one value and the step gives \(_, _\)",
    ),
    (lambda x: sb.loop(2, lambda k, y: None, x), "not with None"),
    (
        lambda x: sb.loop(2, lambda k, s: (s[0], s[1] * ARRAY[1]), (x, x)),
        r"state\[1\]. starts as float32",
    ),
    (lambda x: sb.while_loop(lambda n: n < 9, lambda n: n / 2, x.astype(int)), "starts as int64"),
    (lambda x: sb.sin(x, device="cpu"), "give them to the kernel"),
    (lambda x: None, "must return numbers"),
]


@pytest.mark.parametrize(("function", "words"), TRAPS)
def test_traps_point_at_their_line(function, words):
    with pytest.raises(sb.TraceError, match=words) as caught:
        sb.kernel(function)(X)
    assert str(caught.value).startswith(f"{__file__}:{function.__code__.co_firstlineno}: ")
    assert "\n    " in str(caught.value)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (escapes, r"(?s)only in its state.*kept\[0\] \* 2"),
        (changes_outside, "in place"),
        (never_ends, "sb.loop"),
        (lambda x: x[x > 0], "np.where"),
        (lambda x: x[x > 0] + x[x > 1], "different masks"),
    ],
)
def test_other_traps(function, words):
    with pytest.raises(sb.TraceError, match=words):
        sb.kernel(function)(X)
    assert sb.kernel(np.negative)(1.0) == -1


def test_traced_values_end_with_their_trace():
    kept = []
    sb.kernel(lambda x: kept.append(x) or x)(X)
    for use in (lambda: kept[0] + 1, sb.index, lambda: sb.kernel(lambda x: x + kept[0])(X)):
        with pytest.raises(sb.TraceError):
            use()


def test_a_tables_length_is_not_a_python_number():
    @sb.kernel
    def total(table: sb.Table):
        return sum(table)

    with pytest.raises(sb.TraceError, match="sb.loop"):
        total(ARRAY)


# Each script defines `f`, which gives 2 for 1. After the change it must give 3.
CHANGES = [
    ("G = 2\ndef f(x): return G * x", "G = 3"),
    ("G = 2\ndef h(x): return G * x\ndef f(x): return h(x)", "G = 3"),
    ("def h(x): return 2 * x\ndef f(x): return h(x)", "def h(x): return 3 * x"),
    ("def h(x): return 2 * x\ndef f(x): return h(x)", "h.__code__ = (lambda x: 3 * x).__code__"),
    ("def h(x, g=2): return g * x\ndef f(x): return h(x)", "h.__defaults__ = (3,)"),
    ("def f(x, g=2): return g * x", "f.__defaults__ = (3,)"),
    ("G = 2\nh = sb.kernel(lambda x: G * x)\ndef f(x): return h(x)", "G = 3"),
    ("G = 2\nf = sb.grad(lambda x: G * x)", "G = 3"),
    ("G = 2\ndef f(x): return sb.loop(1, lambda k, y: G * y, x)", "G = 3"),
    ("def m(g):\n return lambda x: g * x\nf = m(2)", "f.__closure__[0].cell_contents = 3"),
    ("def f(x): return abs(2 * x)", "abs = lambda x: x + 1"),
    ("G = [2]\ndef f(x): return G[0] * x", "G[0] = 3"),
    ("G = [2]\ndef f(x): return sum(G) * x", "G.append(1)"),
    ("G = {'a': ({'b': 2},)}\ndef f(x): return G['a'][0]['b'] * x", "G['a'][0]['b'] = 3"),
    ("G = {}\ndef f(x): return G.get('a', 2) * x", "G['a'] = 3"),
    ("G = np.array([2.0])\ndef f(x): return G[0] * x", "G[0] = 3"),
    ("G = np.full(10**5, 2.0)\ndef f(x): return G[-1] * x", "G[-1] = 3"),
    ("G = np.poly1d([2.0, 0])\ndef f(x): return G(x)", "G.coeffs[0] = 3"),
    ("G = types.SimpleNamespace(a=2)\ndef f(x): return G.a * x", "G.a = 3"),
    ("G = types.SimpleNamespace(a=2)\ndef f(x): return getattr(G, 'a') * x", "G.a = 3"),
    ("G = types.ModuleType('g')\nG.a = 2\ndef f(x): return G.a * x", "G.a = 3"),
    ("class C: a = 2\nG = C()\ndef f(x): return G.a * x", "C.a = 3"),
    ("class C: a = 2\nG = C()\ndef f(x): return G.a * x", "G.a = 3"),
    ("class C: __slots__ = 'a'\nG = C()\nG.a = 2\ndef f(x): return G.a * x", "G.a = 3"),
    (
        "G = 2\nclass C:\n a = property(lambda _: G)\n def __call__(s, x): return s.a * x\nf = C()",
        "G = 3",
    ),
    ("G = [2]\nf = functools.partial(lambda g, x: g[0] * x, G)", "G[0] = 3"),
    ("G = bytearray([2])\ndef f(x): return G[0] * x", "G[0] = 3"),
    ("G = 2\ndef f(x): return globals()['G'] * x", "G = 3"),
    (
        "os.environ['GAIN'] = '2'\ndef f(x): return int(os.environ['GAIN']) * x",
        "os.environ['GAIN'] = '3'",
    ),
]


@pytest.mark.parametrize(("setup", "change"), CHANGES)
def test_nothing_is_stale(setup, change, monkeypatch):
    monkeypatch.setenv("GAIN", "")
    names = {
        "__name__": "script",
        "sb": sb,
        "np": np,
        "types": types,
        "functools": functools,
        "os": os,
    }
    exec(setup, names)  # noqa: S102
    kernel = sb.kernel(names["f"])
    assert [kernel(1.0, device="cpu:scalar") for _ in range(2)] == [2, 2]
    exec(change, names)  # noqa: S102
    assert kernel(1.0, device="cpu:scalar") == 3


def test_hidden_state_is_read_at_every_call():
    rng = np.random.default_rng(0)
    for draw in (lambda: np.random.rand(), lambda: rng.random(), random.random):
        noisy = sb.kernel(lambda x, draw=draw: x + draw())
        assert noisy(0.0, device="cpu:scalar") != noisy(0.0, device="cpu:scalar")


def test_what_is_not_named_may_change():
    traces = []
    settings = types.SimpleNamespace(gain=2.0, label="a", lock=threading.Lock())

    @sb.kernel
    def scaled(x):
        traces.append(1)
        return settings.gain * np.sin(x) * math.pi + sb.Stream(1).random(0) + sys.maxsize

    scaled(1.0)
    settings.label = "b"
    scaled(1.0)
    assert len(traces) == 1


def test_functions_keep_their_identity():
    settings = types.SimpleNamespace(function=np.exp, dtype=np.float32)
    for same in (lambda a, b: a is b, lambda a, b: a == b, lambda a, b: a in {b}):
        kernel = sb.kernel(
            lambda x, same=same: (
                x + same(settings.function, np.exp) + same(np.float32, settings.dtype)
            )
        )
        assert kernel(0.0) == 2


def test_threads_trace_at_once():
    barrier, found = threading.Barrier(2, timeout=60), {}

    def run(gain):
        found[gain] = sb.kernel(lambda x: (x + 0 * barrier.wait()) * gain)(1.0)

    threads = [threading.Thread(target=run, args=[gain]) for gain in (2, 3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert found == {2: 2, 3: 3}
