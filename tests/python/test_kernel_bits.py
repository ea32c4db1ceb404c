"""A kernel has the bits of the unfused calls and of Rust, on every device."""

import functools
import operator
import os
import random
import re
from pathlib import Path

import numpy as np
import pytest
from support import assert_same_bits, need, sample_arguments

import samebits as sb

SEEDS = int(os.environ.get("SAMEBITS_TEST_KERNELS", "8"))


def canonical(x):
    return np.where(x != x, x.dtype.type(np.nan), x) if x.dtype.kind == "f" else x  # noqa: PLR0124


@pytest.mark.parametrize("name", sb._native.functions)
def test_each_function_has_its_own_bits(name):
    function = getattr(sb, name)
    kernel = sb.kernel(function)
    for precision, tier, is_complex in [
        ("f4", "precise", False),
        ("f8", "fast", False),
        ("f4", "rough", True),
    ]:
        arguments = sample_arguments(function, precision, is_complex)
        try:
            expected = function(*arguments, tier=tier)
        except TypeError:
            with pytest.raises(TypeError):
                kernel(*arguments, tier=tier)
            continue
        found = kernel(*arguments, tier=tier, device="cpu:scalar")
        for pair in zip(found, expected, strict=True) if function.nout > 1 else [(found, expected)]:
            assert_same_bits(*pair)


REAL = [
    *(operator.add, operator.sub, operator.mul, operator.truediv, operator.mod, operator.floordiv),
    *(sb.hypot, sb.atan2, sb.pow, sb.fmin, sb.copysign, sb.logaddexp),
    lambda a, b: np.where(a < b, a, 0.1 * b),
    lambda a, b: sb.abs(sb.mul(sb.cis(a), b)),
    lambda a, b: (a.astype(np.float32) * np.float32(0.3)).astype(b.dtype),
    lambda a, b: sb.loop(3, lambda k, y: y * b + k, a + b),
]
UNARY = [sb.sin, sb.exp, sb.log, sb.sqrt, sb.tanh, sb.erfc, sb.lgamma, sb.j0, np.rint, np.sign, abs]
WHOLE = [
    *(operator.add, operator.mul, operator.xor, operator.floordiv, operator.mod, operator.rshift),
    lambda a, b: a.astype(np.int8) * b.astype(np.uint16),
    lambda a, b: np.where(a > b, a << 3, ~b),
    lambda a, b: sb.while_loop(lambda n: n > 9, lambda n: n // 7, a) + b,
]


def formula(seed, x, y, i, j):
    """The same chain of calls for each seed, whether its arguments are arrays or traced."""
    choose = random.Random(seed).choice
    reals, wholes = [x, y], [i, j]
    for _ in range(5):
        wholes.append(choose(WHOLE)(choose(wholes), choose(wholes)))
        reals.append(choose(wholes).astype(choose(reals).dtype))
        reals.append(choose(UNARY)(choose(reals)))
        reals.append(choose(REAL)(choose(reals), choose(reals)))
    return *reals[3::3], *reals[4::3], *wholes[-3:]


@functools.cache
def case(seed):
    """Half of the elements are random bit patterns, and half are ordinary numbers."""
    rng = np.random.default_rng(seed)
    dtypes = ["f4", ["f4", "f8"][seed % 2], "i4", ["i2", "u4", "i8"][seed % 3]]
    bits = [np.frombuffer(rng.bytes(250 * int(dtype[1])), dtype) for dtype in dtypes]
    ordinary = [rng.uniform(0 if dtype[0] == "u" else -9, 9, 251).astype(dtype) for dtype in dtypes]
    arguments = list(map(np.concatenate, zip(bits, ordinary, strict=True)))
    arguments[0][::50] = np.finfo("f4").smallest_subnormal * np.arange(11)
    with np.errstate(all="ignore"):
        return arguments, list(map(canonical, formula(seed, *arguments)))


@pytest.mark.parametrize("device", ["cpu", "cpu:scalar", "opencl:0", "cuda:0"])
def test_random_kernels_have_the_bits_of_unfused_calls(device, flushing):
    if device != "cpu":
        need(device)
    # PoCL takes seconds for each.
    for seed in range(max(SEEDS // 4, 1) if device == "opencl:0" else SEEDS):
        arguments, expected = case(seed)
        found = flushing(sb.kernel(functools.partial(formula, seed)), *arguments, device=device)
        for pair in zip(found, expected, strict=True):
            assert_same_bits(*pair)


def test_the_same_formula_in_rust():
    """`crates/samebits/tests/python_twin.rs` holds its own kernel to the same checksum."""

    @sb.kernel
    def twin(seed):
        k = sb.index()
        t, noise = k.astype(np.float32) / 64, sb.Stream(seed).standard_normal(k, np.float32)
        z = (1 - t) * np.sin(40 * t * t) + 1j * sb.exp(-t, tier="fast")
        z = sb.loop(3, lambda _, w: w * z / (z + noise), z)
        y = sb.while_loop(lambda y: y < 100, lambda y: sb.fma(y, 1.7, t + 1), abs(z))
        return np.log(y.astype(np.float64)) * (k % 7)

    source = Path(__file__).parents[2] / "crates/samebits/tests/python_twin.rs"
    checksum = int(re.search(r"CHECKSUM: u64 = (\w+);", source.read_text())[1], 0)
    assert int(twin(5, shape=1000).view(np.uint64).sum()) == checksum
