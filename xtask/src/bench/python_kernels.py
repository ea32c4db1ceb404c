"""Times kernels that are written in Python beside numba, and on a GPU beside CuPy and numba-cuda.

`cargo xtask bench kernels` has the N-body and Mandelbrot kernels in Rust, with the same inputs.

Usage: python xtask/src/bench/python_kernels.py [calls] [cpu] [cpu:avx2] [gpu]
"""

import importlib
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import samebits as sb

SOFTENING, MOST_STEPS = np.float32(1e-3), 256


def formula(t: Any) -> Any:
    return (1 - t) * np.sin(40 * t * t) * np.exp(-t)


@sb.kernel
def pull(x: Any, y: Any, z: Any, bodies: sb.Table) -> Any:
    def add(j: Any, total: Any) -> Any:
        dx, dy, dz = bodies[j, 0] - x, bodies[j, 1] - y, bodies[j, 2] - z
        squared = dx * dx + dy * dy + dz * dz + SOFTENING
        strength = bodies[j, 3] / (squared * np.sqrt(squared))
        return total[0] + strength * dx, total[1] + strength * dy, total[2] + strength * dz

    return sb.loop(bodies.shape[0], add, (0.0, 0.0, 0.0))


@sb.kernel
def escape(re: Any, im: Any) -> Any:
    def is_inside(state: Any) -> Any:
        x, y, steps = state
        return (x * x + y * y <= 4) & (steps < MOST_STEPS)

    def step(state: Any) -> Any:
        x, y, steps = state
        return x * x - y * y + re, 2 * x * y + im, steps + 1

    return sb.while_loop(is_inside, step, (0.0, 0.0, np.int32(0)))[2]


def pull_one(i: int, bodies: Any, out: Any) -> None:
    x, y, z = bodies[i, 0], bodies[i, 1], bodies[i, 2]
    ax = ay = az = np.float32(0)
    for j in range(bodies.shape[0]):
        dx, dy, dz = bodies[j, 0] - x, bodies[j, 1] - y, bodies[j, 2] - z
        squared = dx * dx + dy * dy + dz * dz + SOFTENING
        strength = bodies[j, 3] / (squared * math.sqrt(squared))
        ax, ay, az = ax + strength * dx, ay + strength * dy, az + strength * dz
    out[0, i], out[1, i], out[2, i] = ax, ay, az


def escape_one(re: Any, im: Any) -> Any:
    x, y, steps = np.float32(0), np.float32(0), 0
    while x * x + y * y <= np.float32(4) and steps < MOST_STEPS:
        x, y, steps = x * x - y * y + re, np.float32(2) * x * y + im, steps + 1
    return steps


def formula_one(t: Any) -> Any:
    return (np.float32(1) - t) * math.sin(np.float32(40) * t * t) * math.exp(-t)


def seconds(call: Callable[[], object], clock: Callable[[], float], number: int = 1) -> float:
    """The median of 9 runs, after one that compiles."""
    times = []
    for _ in range(10):
        start = clock()
        for _ in range(number):
            call()
        times.append((clock() - start) / number)
    return statistics.median(times[1:])


def inputs(elements: int, bodies: int, side: int) -> tuple[Any, ...]:
    random = np.random.default_rng(1)
    re, im = (np.linspace(*ends, side, dtype="f4") for ends in [(-2, 0.5), (-1.25, 1.25)])
    return random.random(elements, "f4"), random.random((bodies, 4), "f4"), re, im[:, None]


def row(label: str, ours: float, peer: str, theirs: float, count: int) -> None:
    each = f"{ours / count * 1e9:.4g} ns each"
    times = f"{ours * 1e3:9.3f} ms {each:>18}  {peer:12}{theirs * 1e3:9.3f} ms"
    print(f"{label:34}{times}{theirs / ours:7.2f}x", flush=True)


def calls() -> None:
    first = """
import time, numpy as np, samebits as sb
t, start = np.ones(4, "f4"), time.perf_counter()
sb.kernel(lambda t: (1 - t) * np.sin(40 * t * t) * np.exp(-t))(t)
print(time.perf_counter() - start)"""
    found = [subprocess.check_output([sys.executable, "-c", first]) for _ in range(3)]
    print(f"\nA process's first call {statistics.median(map(float, found)):.3f} s")
    kernel, t = sb.kernel(formula), np.ones(4, "f4")
    later = seconds(lambda: kernel(t), time.thread_time, 2000)
    print(f"A later one on four elements {later * 1e6:.2f} us")


def cpu(device: str) -> None:
    numba = importlib.import_module("numba")
    print(f"\nOne thread of {device}")
    t, bodies, re, im = inputs(2**22, 2048, 512)
    options: dict[str, Any] = {"device": device, "threads": 1}

    def compare(label: str, ours: Any, theirs: Any, count: int) -> None:
        mine, other = (seconds(call, time.thread_time) for call in (ours, theirs))
        row(label, mine, "numba", other, count)

    kernel, peer, out = sb.kernel(formula), numba.vectorize(formula_one), t.copy()
    compare("The formula", lambda: kernel(t, out=out, **options), lambda: peer(t, out=out), t.size)
    np.testing.assert_allclose(kernel(t), peer(t), atol=1e-6)

    one, sums = numba.njit(pull_one, error_model="numpy"), np.empty((3, len(bodies)), "f4")

    def pull_all(bodies: Any, out: Any) -> None:
        for i in range(len(bodies)):
            one(i, bodies, out)

    pulled, (x, y, z, _) = numba.njit(pull_all), bodies.T.copy()
    compare(
        "N-body, for each pair",
        lambda: pull(x, y, z, bodies, **options),
        lambda: pulled(bodies, sums),
        len(bodies) ** 2,
    )
    np.testing.assert_allclose(pull(x, y, z, bodies), sums, atol=0.1)

    escaped = numba.vectorize(escape_one)
    size = re.size * im.size
    compare("Mandelbrot", lambda: escape(re, im, **options), lambda: escaped(re, im), size)
    assert (escape(re, im) == escaped(re, im)).all()


def gpu() -> None:
    if not any(device.name == "cuda:0" and device.usable for device in sb.devices()):
        print("\nThere is no CUDA device")
        return
    cp = importlib.import_module("cupy")
    print("\nUntil the result is ready on the GPU")
    t, bodies, re, im = map(cp.asarray, inputs(2**27, 2**17, 8192))
    wait = cp.cuda.Device().synchronize

    def compare(label: str, ours: Any, peer: str, theirs: Any, count: int, runs: int = 1) -> None:
        mine = seconds(ours, time.perf_counter, runs)
        other = seconds(lambda: (theirs(), wait()), time.perf_counter, runs)
        row(label, mine, peer, other, count)

    kernel, few = sb.kernel(formula), t[:4]
    fused = cp.fuse(kernel_name="formula")(lambda t: (1 - t) * cp.sin(40 * t * t) * cp.exp(-t))
    compare("The formula", lambda: kernel(t), "CuPy, fused", lambda: fused(t), t.size)
    compare("The same of four", lambda: kernel(few), "CuPy, fused", lambda: fused(few), 1, 200)
    compare("sb.sin of four", lambda: sb.sin(few), "CuPy", lambda: cp.sin(few), 1, 200)

    # numba-cuda still names this alias, which NumPy has dropped.
    vars(np).setdefault("row_stack", np.vstack)
    cuda = importlib.import_module("numba.cuda")
    pull_on_gpu, escape_on_gpu = (cuda.jit(f, device=True) for f in (pull_one, escape_one))

    def pull_all(bodies: Any, out: Any) -> None:
        pull_on_gpu(cuda.grid(1), bodies, out)

    def escape_all(re: Any, im: Any, out: Any) -> None:
        column, row = cuda.grid(2)
        out[row, column] = escape_on_gpu(re[column], im[row, 0])

    sums, steps = cp.empty((3, len(bodies)), "f4"), cp.empty((im.size, re.size), "i4")
    theirs = [cuda.as_cuda_array(x) for x in (bodies, sums, re, im, steps)]
    pulled = cuda.jit(pull_all)[len(bodies) // 256, 256]
    escaped = cuda.jit(escape_all)[(re.size // 256, im.size), (256, 1)]
    x, y, z, _ = bodies.T.copy()
    compare(
        "N-body, for each pair",
        lambda: pull(x, y, z, bodies),
        "numba-cuda",
        lambda: pulled(*theirs[:2]),
        len(bodies) ** 2,
    )
    compare(
        "Mandelbrot", lambda: escape(re, im), "numba-cuda", lambda: escaped(*theirs[2:]), steps.size
    )
    # numba fuses multiply-adds, which moves some points across the edge.
    assert (escape(re, im) == steps).mean() > 0.99
    cp.testing.assert_allclose(cp.stack(pull(x, y, z, bodies)), sums, atol=50)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["calls", "cpu", "gpu"]:
        cpu(part) if part.startswith("cpu") else {"calls": calls, "gpu": gpu}[part]()
