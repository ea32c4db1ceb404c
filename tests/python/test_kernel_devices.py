"""Random kernels give the interpreter's bits on every device, though the host flushes subnormals.

SAMEBITS_TEST_KERNELS sets how many, for a longer search. This shows only that the devices agree;
test_kernel_numpy.py judges each operation.
"""

import functools
import os

import pytest
from random_kernels import Program
from support import assert_same_bits, need

COUNT = int(os.environ.get("SAMEBITS_TEST_KERNELS", "6"))
# PoCL takes a second to compile each.
DEVICES = {"cpu": COUNT, "cpu:avx2": COUNT, "opencl:0": COUNT // 3, "cuda:0": COUNT}


@functools.lru_cache(1)
def case(seed):
    program = Program(seed, steps=30)
    arguments = program.arguments()
    return program.kernel, arguments, program.kernel(*arguments, device="cpu:scalar")


@pytest.mark.parametrize(
    "seed, device", [(seed, d) for seed in range(COUNT) for d in DEVICES if seed < DEVICES[d]]
)
def test_random_kernels(seed, device, flushing):
    kernel, arguments, expected = case(seed)
    found = flushing(kernel, *arguments, device=device if device == "cpu" else need(device))
    for one, truth in zip(found, expected, strict=True):
        assert_same_bits(one, truth)
