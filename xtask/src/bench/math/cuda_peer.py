"""Times CUDA's own functions, and a copy on the device, for `cargo xtask bench math`.

The job comes as JSON in the first argument, and the seconds leave as JSON. The loop is that of
`hot_loop.rs`.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import cupy
import numpy as np

BLOCK = 256
INTRINSICS = {"sin", "cos", "tan", "exp", "log", "pow"}

# CUDA's `f64` function, rounded to `f32`.
WIDE = """
template <class... T> __device__ float wide_{name}(T... x) {{ return float({name}(double(x)...)); }}
"""

KERNEL = """
extern "C" __global__ void time_{callee}(
    {real}* sums, unsigned steps, {real} x_low, {real} x_high, {real} y_low, {real} y_high
) {{
    typedef {real} T;
    const unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
    const T x_place = T(((at + 1) * {scatter[0]}u) >> 9) + T(0.5);
    const T y_place = T(((at + 1) * {scatter[1]}u) >> 9) + T(0.5);
    T x = fma{f}(x_place / T(1 << 23), x_high - x_low, x_low);
    T y = fma{f}(y_place / T(1 << 23), y_high - y_low, y_low);
    const T x_shift = (x_low + x_high) * T(0.5 + 0.5 * {shrink});
    const T y_shift = (y_low + y_high) * T(0.5 + 0.5 * {shrink});
    T sum = 0;
    #pragma unroll 4
    for (unsigned step = 0; step < steps; step++) {{
        sum += {callee}({arguments});
        x = fma{f}(x, T(-{shrink}), x_shift);
        y = fma{f}(y, T(-{shrink}), y_shift);
    }}
    sums[at] = sum;
}}
"""


def variants(job: dict[str, Any]) -> Iterator[tuple[str, str, str, str]]:
    """The precision, our name, the kind and CUDA's name of each function to time."""
    for name in job["functions"]:
        yield "f32", name, "library", f"{name}f"
        yield "f32", name, "wide", f"wide_{name}"
        yield "f64", name, "library", name
        if name in INTRINSICS:
            yield "f32", name, "intrinsic", f"__{name}f"


def source(job: dict[str, Any]) -> str:
    kernels = [WIDE.format(name=name) for name in job["functions"]]
    for precision, name, _, callee in variants(job):
        real, suffix = ("float", "f") if precision == "f32" else ("double", "")
        arguments = ", ".join("xy"[: len(job["functions"][name])])
        kernels.append(
            KERNEL.format(callee=callee, real=real, f=suffix, arguments=arguments, **job)
        )
    return "".join(kernels)


def median_seconds(job: dict[str, Any], launch: Callable[[], object]) -> float:
    seconds = []
    for _ in range(job["repeats"] + 1):
        start = time.perf_counter()
        launch()
        cupy.cuda.runtime.deviceSynchronize()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def time_loop(job: dict[str, Any], kernel: Any, precision: str, name: str) -> dict[str, float]:
    real = np.float32 if precision == "f32" else np.float64
    sums, ranges = cupy.empty(job["threads"], real), job["functions"][name]
    arguments = (sums, np.uint32(job["steps"]), *map(real, ranges[0] + ranges[-1]))
    seconds = median_seconds(job, lambda: kernel((sums.size // BLOCK,), (BLOCK,), arguments))
    return {"seconds": seconds, "first_sum": float(sums[:1].get()[0])}


def time_loops(job: dict[str, Any]) -> dict[str, Any]:
    # A `RawKernel` would flush subnormals, which CUDA's compilers by default do not.
    binary, _ = cupy.cuda.compiler.compile_using_nvrtc(source(job))
    module = cupy.cuda.Module()
    module.load(binary)
    loops: dict[str, Any] = {"f32": {}, "f64": {}}
    for precision, name, kind, callee in variants(job):
        kernel = module.get_function(f"time_{callee}")
        loops[precision].setdefault(name, {})[kind] = time_loop(job, kernel, precision, name)
    return loops


def time_copy(job: dict[str, Any]) -> float:
    origin = cupy.arange(job["bytes"] // 4, dtype=np.uint32)
    target = cupy.empty_like(origin)

    def copy() -> None:
        for _ in range(job["passes"]):
            target.data.copy_from_device_async(origin.data, origin.nbytes)

    return median_seconds(job, copy)


def main() -> None:
    job = json.loads(sys.argv[1])
    cupy.cuda.Device(int(job["device"])).use()
    json.dump({"copy_seconds": time_copy(job), "loops": time_loops(job)}, sys.stdout)


if __name__ == "__main__":
    main()
