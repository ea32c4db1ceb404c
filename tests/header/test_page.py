"""The examples of docs/header.md, and the rest of the portability layer."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from harness import ROOT, samebits
from toolchains import THREADS, WARNINGS, cpu, cuda, gpu, nvcc, opencl, run, saved, tool


def blocks(language, root=ROOT):
    page = (root / "docs/header.md").read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


(IN_C, SPIRAL), (IN_CPP,) = blocks("c"), blocks("cpp")
RELEASED = ROOT / "tests/released/0.1.0"
(RELEASED_C, RELEASED_SPIRAL), (RELEASED_CPP,) = blocks("c", RELEASED), blocks("cpp", RELEASED)
REVERSE = f"""
SB_FUNCTION sb_real scaled(SB_LOCAL const sb_real *x, SB_CONSTANT sb_real *gain) {{
  sb_complex_real z = {{*x, 0}};
  return SB_MATH_TIER(cabs, fast)(z) * *gain;
}}
SB_KERNEL void reverse(SB_GLOBAL sb_real *x) {{
  SB_LOCAL_DATA sb_real staged[{THREADS}];
  for (int i = SB_LOCAL_ID; i < {THREADS}; i += SB_LOCAL_SIZE) staged[i] = x[i];
  SB_BARRIER();
  for (int i = SB_LOCAL_ID; i < {THREADS}; i += SB_LOCAL_SIZE)
    x[i] = scaled(&staged[{THREADS - 1} - i], &gains[1]);
}}
"""
REFLECT = """
SB_KERNEL void reflect(std::complex<float> *z) {
  if (SB_GLOBAL_ID == 0) z[0] = sb_cmul(reflection(z[0], z[1]), z[2]);
}
"""
BACK_ENDS = {
    "gcc": lambda text: cpu(text, "gcc -std=c99 -O2"),
    "clang++": lambda text: cpu(text, "clang++ -std=c++17"),
    "opencl": opencl,
    "nvcc": lambda text: cuda(text, "nvcc"),
    "nvrtc": lambda text: cuda(text, "nvrtc"),
}


def whole(example, header):
    return example.replace('#include "samebits_math.h"', header)


def printed(example):
    return re.search(r"printf.*// (.*\n)", example)[1]


def test_commands():
    lines = [shlex.split(line, comments=True) for line in "".join(blocks("sh")).splitlines()]
    lines = [words for words in lines if words[0] == "samebits"]
    assert len(lines) == 4
    for words in lines:
        samebits(*words[1:])
        assert Path(words[-1]).stat().st_size > 0


@pytest.mark.parametrize(
    ("compiler", "example", "suffix"),
    [
        ("gcc", IN_C, ".c"),
        ("g++", IN_CPP, ".cpp"),
        ("gcc", RELEASED_C, ".c"),
        ("g++", RELEASED_CPP, ".cpp"),
    ],
    ids=["c", "cpp", "released c", "released cpp"],
)
def test_programs(compiler, example, suffix, headers):
    folder = headers["plain"].parent
    run(*tool(compiler), *WARNINGS, "-I", folder, saved(example, suffix), "-lm", "-o", "program")
    assert run("./program") == printed(example)


def test_one_cuda_file_serves_host_and_device(headers):
    libraries = Path(tool("nvcc")[0]).parents[1] / "lib"
    text = SPIRAL + REVERSE + IN_CPP + REFLECT
    options = ["-I", headers["plain"].parent, "-L", libraries, "-Xcompiler=-Wall,-Wextra"]
    assert run(nvcc(text, *options)) == printed(IN_CPP)


def test_std_complex_on_a_gpu(header):
    gpu()
    z = np.complex64([9, 1, 2j])
    cuda(whole(IN_CPP, header) + REFLECT, "nvcc")("reflect", z)
    assert z[0] == 1j


def assert_spirals(program, dtype):
    degrees, y = np.linspace(-90, 90, 100, dtype=dtype), np.zeros(100, dtype)
    program("spiral", np.int32(100), degrees, y)
    angles = np.radians(degrees, dtype=float)
    expected = np.tile([1, 0.5], 50) * np.sin(angles) * np.exp(np.cos(angles))
    np.testing.assert_allclose(y, expected, rtol=8 * np.finfo(dtype).eps)


def test_the_released_kernel(header):
    assert_spirals(BACK_ENDS["gcc"](whole(RELEASED_SPIRAL, header)), np.float32)


@pytest.mark.parametrize("dtype", [np.float32, pytest.param(np.float64, marks=pytest.mark.full)])
@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_one_kernel_everywhere(back_end, dtype, header):
    example = SPIRAL if dtype == np.float32 else SPIRAL.replace("#define SB_SINGLE", "")
    program = BACK_ENDS[back_end](whole(example, header) + REVERSE)
    assert_spirals(program, dtype)

    x = np.arange(THREADS, dtype=dtype)
    program("reverse", x)
    assert x.tolist() == [k / 2 for k in reversed(range(THREADS))]
