"""The header's correctly rounded functions, against MPFR."""

import csv
import re

import gmpy2
import numpy as np

from harness import REALS, ROOT, reals
from toolchains import cpu, cuda, gpu, nvrtc, opencl, run, saved, tool

# The library's own tests judge the others, which MPFR has under no name.
NAMES = {"tgamma": "gamma", "rsqrt": "rec_sqrt"}
UNNAMED = {"sincos", "sinpi", "cospi", "powr", "pown", "cube"}
COUNT = 256


def cases(names=None):
    """The name, precision and arguments of each function. The last are the hardest that sweeps found."""
    with (ROOT / "docs/accuracy.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["tier"] == "correct"]
    assert len(rows) >= 40
    for row in rows:
        name, dtype = row["function"], {"f32": np.float32, "f64": np.float64}[row["precision"]]
        if name not in UNNAMED and (names is None or name in names):
            hardest = np.array(row["input"].split(", "), dtype)
            values = reals(dtype, len(hardest), np.random.default_rng(1))[
                :, :: 4096 // COUNT
            ].copy()
            values[:, -1] = hardest
            yield name, dtype, values


def truth(name, dtype, values):
    with gmpy2.ieee(8 * dtype().itemsize) as context:
        function = getattr(context, NAMES.get(name, name))
        results = [function(*map(gmpy2.mpfr, case.tolist())) for case in values.T]
    rounded = np.array([float(y[0] if name == "lgamma" else y) for y in results], dtype)
    # MPFR's reciprocal root of -0 is +inf, and C's is -inf.
    return np.copysign(rounded, values[0]) if name == "rsqrt" else rounded


def source(all_cases):
    text = ""
    for name, dtype, values in all_cases:
        real, suffix = REALS[dtype], "f" * (dtype == np.float32)
        arguments = ", ".join(f"x[{k * COUNT} + i]" for k in range(len(values)))
        text += (
            f"SB_KERNEL void run_{name}_{real}(SB_GLOBAL const {real} *x, SB_GLOBAL {real} *y) {{\n"
            f"  for (int i = SB_GLOBAL_ID; i < {COUNT}; i += SB_GLOBAL_SIZE)\n"
            f"    y[i] = sb_{name}{suffix}_correct({arguments});\n}}\n"
        )
    return text


def check(header, build, names=None):
    all_cases = list(cases(names))
    program = build(header + source(all_cases))
    for name, dtype, values in all_cases:
        found, expected = np.full(COUNT, 7, dtype), truth(name, dtype, values)
        program(f"run_{name}_{REALS[dtype]}", values, found)
        np.testing.assert_array_equal(found, expected, err_msg=name)
        assert (np.signbit(found) == np.signbit(expected))[~np.isnan(found)].all(), name


def test_c(header):
    check(header, lambda text: cpu(text, "tcc -std=c99"))


def test_a_compiler_that_fuses(header, full):
    names = None if full else ["exp", "pow"]
    check(header, lambda text: cpu(text, "gcc -std=gnu99 -O3 -march=native"), names)


def test_opencl(header, full):
    check(header, opencl, None if full else ["erf"])


def test_no_cuda_option_reaches_the_arithmetic(header):
    ptx = nvrtc(header + source(cases(["exp"])), "--use_fast_math")
    assert not re.findall(r"\w+\.ftz|\b(?:add|sub|mul)\.f\d\d|\.approx", ptx)


def test_a_gpu(header):
    gpu()
    check(header, lambda text: cuda(text, "nvcc"))


MISSING = """
#include <type_traits>
template <class T, class = void> constexpr bool has_erf = false;
template <class T> constexpr bool has_erf<T, decltype(void(sb::correct::erf(T{})))> = true;
static_assert(has_erf<float> && !has_erf<double> && !has_erf<int>);
static_assert(std::is_same_v<double, decltype(sb::correct::exp(1) + sb::correct::sqrt(2.0f))>);
"""


def test_a_missing_tier_does_not_compile(header):
    run(*tool("g++"), "-std=c++17", "-fsyntax-only", saved(header + MISSING, ".cpp"))
    assert "sb_erff_correct(" in header
    assert "sb_erf_correct" not in header and "sb_j0f_correct" not in header
