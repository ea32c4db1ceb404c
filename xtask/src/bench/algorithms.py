"""Times the array algorithms from Python, beside NumPy and SciPy, or CuPy and PyTorch.

    python xtask/src/bench/algorithms.py cpu|cuda [WORD...]

The words choose rows. Both sides allocate their results, and a GPU is waited for after each call.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

# One thread for each side. OpenBLAS reads these when it loads.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

import numpy as np

import samebits as sb

Call = Callable[[], Any]
# The work, our call, and the peer's name and call.
Row = tuple[str, Call, str, Call]


def common_rows(xp: Any, name: str, x: Any, options: dict[str, Any]) -> Iterator[Row]:
    def both(label: str, function: str, *arrays: Any, **keywords: Any) -> Row:
        ours, theirs = getattr(sb, function), getattr(xp, function)
        return (
            label,
            lambda: ours(*arrays, **keywords, **options),
            name,
            lambda: theirs(*arrays, **keywords),
        )

    rows = x.reshape(-1, 4096)
    yield both("sum", "sum", x)
    yield both("sum along rows of 4,096", "sum", rows, axis=1)
    yield both("sum across them", "sum", rows, axis=0)
    yield both("sum along rows of 4", "sum", x.reshape(-1, 4), axis=1)
    yield both("var", "var", x)
    yield both("argmax", "argmax", x)
    yield both("dot", "dot", x, x[::-1].copy())
    yield both("cumsum", "cumsum", x)
    side = 1024 if xp is np else 4096
    for dtype in "float32", "float64":
        a, b = x[: 2 * side * side].astype(dtype).reshape(2, side, side)
        yield both(f"matmul, {side:,} a side, {dtype}", "matmul", a, b)


def fft_rows(peer: Any, name: str, x: Any, z: Any, options: dict[str, Any]) -> Iterator[Row]:
    def both(label: str, function: str, array: Any) -> Row:
        ours, theirs = getattr(sb.fft, function), getattr(peer, function)
        return label, lambda: ours(array, **options), name, lambda: theirs(array)

    yield both("fft of rows of 4,096", "fft", z.reshape(-1, 4096))
    yield both("rfft of rows of 4,096", "rfft", x.reshape(-1, 4096))
    yield both("fft of rows of 1,009", "fft", z[: len(z) // 1009 * 1009].reshape(-1, 1009))
    yield both("fft2 of 2,048 a side", "fft2", z.reshape(-1, 2048, 2048))


def on_cpu() -> Iterator[Row]:
    import scipy.fft

    peer, rng, size = np.random.default_rng(1), sb.random.Generator(1), 1 << 22
    options: dict[str, Any] = {"device": "cpu", "threads": 1}
    x, z = peer.standard_normal(size, "f4"), peer.standard_normal(2 * size, "f4").view("c8")
    yield from common_rows(np, "NumPy", x, options)
    yield from fft_rows(scipy.fft, "SciPy", x, z, options)
    index, bins = peer.integers(0, 1 << 16, size), np.zeros(1 << 16, "f4")
    yield (
        "add_at into 2^16 bins",
        lambda: sb.add_at(bins, index, x, **options),
        "NumPy's bincount",
        lambda: np.bincount(index, x),
    )
    yield (
        "standard_normal",
        lambda: rng.standard_normal(size, "f4", **options),
        "NumPy",
        lambda: peer.standard_normal(size, "f4"),
    )


def on_cuda(cp: Any, torch: Any) -> Iterator[Row]:
    peer, rng, size = cp.random.default_rng(1), sb.random.Generator(1), 1 << 27
    x, z = peer.standard_normal(size, "f4"), peer.standard_normal(2 * size, "f4").view("c8")
    yield from common_rows(cp, "CuPy", x, {})
    yield from fft_rows(cp.fft, "CuPy", x, z, {})
    values = torch.from_dlpack(x[: size // 2])

    def scatter(count: int, deterministic: bool) -> Row:
        index = torch.randint(count, values.shape, device="cuda")
        bins = torch.zeros(count, device="cuda")

        def theirs() -> None:
            torch.use_deterministic_algorithms(deterministic)
            bins.index_add_(0, index, values)
            torch.use_deterministic_algorithms(False)

        label, name = (
            f"add_at of 2^26 into {count:,} bins",
            "PyTorch" + deterministic * ", deterministic",
        )
        return label, lambda: sb.add_at(bins, index, values), name, theirs

    for count in 1 << 20, 256:
        yield from (scatter(count, False), scatter(count, True))
    yield (
        "standard_normal",
        lambda: rng.standard_normal(size, "f4", like=x),
        "PyTorch",
        lambda: torch.randn(size, device="cuda"),
    )


def milliseconds(call: Call, wait: Call) -> float:
    times = []
    for _ in range(3 + 15):
        start = time.perf_counter()
        call()
        wait()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[3:])


def main(device: str, *words: str) -> None:
    wait: Call = float
    rows = on_cpu()
    if device == "cuda":
        import cupy
        import torch

        rows, wait = on_cuda(cupy, torch), cupy.cuda.runtime.deviceSynchronize
    print("| Work | samebits, ms | Peer | Its ms | Our speed |\n|---|---|---|---|---|")
    for label, ours, name, theirs in rows:
        if not words or any(word in label for word in words):
            own, other = milliseconds(ours, wait), milliseconds(theirs, wait)
            print(
                f"| {label} | {own:.3g} | {name} | {other:.3g} | {other / own:.2f}x |", flush=True
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
