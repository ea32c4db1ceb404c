"""The header as a neighbour: its warnings, its names, and its effect on the code around it."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

from harness import kernels, samebits
from toolchains import WARNINGS, cpu, has_fma, opencl, run, saved, tool

CLANG_OPENCL = [
    "-x",
    "cl",
    "-cl-std=CL1.2",
    "-Xclang",
    "-finclude-default-header",
    "-Werror",
    "-Wall",
    "-Wextra",
]


@pytest.fixture
def include(headers):
    return f'#include "{headers["plain"]}"\n'


@pytest.mark.parametrize(
    "command", ["gcc -std=c99", "clang -std=c99", "g++ -std=c++17", "clang++ -std=c++17"]
)
def test_twice_in_each_of_two_files(command, include):
    name, standard = command.split()
    if "++" in name:
        include = f'extern "C" {{\n{include}}}\n'
    texts = [
        "double other(double x) { return sb_erf(x); }\n",
        "double other(double);\nint main(void) { return other(0.5) != sb_erf(0.5); }\n",
    ]
    files = [saved(2 * include + text, ".cpp" if "++" in name else ".c") for text in texts]
    run(*tool(name), standard, *WARNINGS, *files, "-lm", "-o", "program")
    run("./program")


def test_it_defines_only_its_own_names(include):
    def macros(text):
        return set(run(*tool("gcc"), "-dM", "-E", saved(text, ".c")).splitlines())

    added = macros(include) - macros("")
    assert added and all(re.match("#define (sb|SB)_", line) for line in added)
    tree = run(*tool("clang"), "-fsyntax-only", "-Xclang", "-ast-list", saved(include, ".cpp"))
    outermost = {line for line in tree.splitlines() if re.fullmatch(r"[a-z]\w*", line)}
    # It lists parameters and local variables too.
    local = r"[var]\d+|[a-z]|first|second|low|high|turns|rare|re|im|elements"
    assert "sb_sinf" in outermost
    assert {name for name in outermost if not re.fullmatch(rf"sb(_.*)?|{local}", name)} == set()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("gcc -ffast-math", "IEEE"),
        ("gcc -funsafe-math-optimizations", "IEEE"),
        ("gcc -fsingle-precision-constant", "refuses_single_precision_constants"),
        ("clang -ffinite-math-only", "IEEE"),
        ("clang -x cl -cl-fast-relaxed-math", "IEEE"),
        ("clang --target=i386-linux-gnu -mno-sse", "excess precision"),
    ],
)
def test_it_refuses_other_arithmetic(command, message, include):
    name, *options = command.split()
    assert message in run(*tool(name), *options, "-fsyntax-only", saved(include, ".c"), status=1)


OWN_SUM = "void sum({0} float *x) {{ x[3] = sb_sinf(x[3]); x[0] = x[0] * x[1] + x[2]; }}\n"


@pytest.mark.skipif(not has_fma(), reason="needs a processor with FMA")
@pytest.mark.parametrize("fused", [True, False])
@pytest.mark.parametrize("compiler", ["gcc", "clang", "opencl"])
def test_the_includer_keeps_its_own_contraction(compiler, fused, header):
    if compiler == "opencl":
        pragma = "" if fused else "#pragma OPENCL FP_CONTRACT OFF\n"
        # One work-item of the many does the sum.
        kernel = OWN_SUM.format("__global").replace("{", "{ if (get_global_id(0)) return;")
        program = opencl(f"{pragma}{header}__kernel {kernel}")
    else:
        option = "" if fused else "-ffp-contract=off"
        program = cpu(header + OWN_SUM.format(""), f"{compiler} -O2 -march=native {option}")
    x = np.float32([1 + 2**-13, 1 - 2**-13, -1, 1])
    program("sum", x)
    assert x[0] == (-(2**-26) if fused else 0)


def test_opencl_without_double(include, library):
    without = [*tool("clang"), *CLANG_OPENCL, "-Xclang", "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64"]
    text = include + kernels(library.cases(dtypes=[np.float32]))
    run(*without, "-fsyntax-only", saved(text, ".cl"))
    text = include + "__kernel void k(__global sb_real *x) { *x = SB_REAL(SB_PI); }\n"
    run(*without, "-fsyntax-only", "-DSB_SINGLE", saved(text, ".cl"))
    assert "needs_SB_SINGLE" in run(*without, "-fsyntax-only", saved(text, ".cl"), status=1)


OVERLOADS = """
#include <complex>
#include <type_traits>
#define IS(T, value) static_assert(std::is_same_v<T, decltype(value)>)
using C32 = std::complex<float>;
using C64 = std::complex<double>;
IS(float, sb::sin(1.0f));
IS(double, sb::sin(1));
IS(double, sb::precise::pow(1.0f, 2));
IS(float, sb::rough::jn(2, 1.0f));
IS(int, sb::isnan(1.0f));
IS(double, sb_sin(1.0f));
IS(sb_complexf, sb::cis(1.0f));
IS(sb_complexf, sb::exp(sb_complexf{}));
IS(sb_complex, sb_cexp(sb_complex{}));
IS(C32, sb::native::cpown(C32{}, 2));
IS(C32, sb_cexp(C32{}));
IS(C64, sb::pow(C64{}, sb::asinh(C64{})));
IS(C32, sb_cexpf_fast(C32{}));
IS(double, sb_carg_rough(C64{}));
IS(C32, sb::mul(C32{}, sb::phasor(0.25f)));
IS(C64, sb::div(C64{}, {1, 2}));
IS(sb_complex, sb_cadd(sb_complex{}, C64{}));
IS(sb_complexf, sb::parts(C32{}));
template <class W, class = void> constexpr bool multiplies = false;
template <class W> constexpr bool multiplies<W, decltype(void(sb::mul(C64{}, W{})))> = true;
static_assert(multiplies<sb_complex> && !multiplies<sb_complexf> && !multiplies<C32>);
int main() {
  const C64 z(3, 4);
  C64 w(sb::cis(0.0));
  w = sb_complex{0, 2};
  if (sb::mul(z, sb::phasor(0.25)) != C64(-4, 3)) return 1;
  return !(sb_cmul(z, w) == C64(-8, 6) && sb_cabsf(C32(z)) == 5 && sb_conj_fast(z) == std::conj(z));
}
"""


@pytest.mark.parametrize("compiler", ["g++", pytest.param("clang++", marks=pytest.mark.full)])
def test_overloads(compiler, include):
    run(*tool(compiler), "-std=c++17", "-O2", saved(include + OVERLOADS, ".cpp"), "-o", "program")
    run("./program")


def test_constants(header):
    pi, log, sqrt = math.pi, math.log, math.sqrt
    expected = {
        "PI": pi,
        "TAU": 2 * pi,
        "PI_2": pi / 2,
        "PI_4": pi / 4,
        "1_PI": 1 / pi,
        "2_PI": 2 / pi,
        "PI_180": pi / 180,
        "180_PI": 180 / pi,
        "4PI_3": 4 * pi / 3,
        "2_SQRTPI": 2 / sqrt(pi),
        "SQRT2": sqrt(2),
        "SQRT1_2": sqrt(0.5),
        "E": math.e,
        "EULER_GAMMA": np.euler_gamma,
        "LN2": log(2),
        "LN10": log(10),
        "LOG2E": 1 / log(2),
        "LOG10E": 1 / log(10),
        "LOG10_2": math.log10(2),
    }
    found = dict(re.findall(r"#define SB_(\w+) (\d\d?\.\d+)", header))
    found = {name: float(text) for name, text in found.items()}
    assert found == pytest.approx(expected, rel=3e-16, abs=0)


def test_the_command_refuses_bad_options():
    assert "sasmodels-jn" in samebits("header", "--flavor=sas", "-o", "a.h", status=2).stderr
    assert "--output" in samebits("header", status=2).stderr
    assert "nowhere/a.h" in samebits("header", "-o", "nowhere/a.h", status=1).stderr
    assert not list(Path().iterdir())


def test_the_text_is_always_the_same(header):
    samebits("header", "--flavor", "PLAIN", "-o", "again.h")
    assert Path("again.h").read_text() == header
