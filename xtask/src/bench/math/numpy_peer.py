"""Times ufuncs of SciPy, or else NumPy, for `cargo xtask bench math`.

The job comes as JSON in the first argument. Prints the median nanoseconds an element of each.
"""

import json
import statistics
import sys
import timeit
from typing import Any

import numpy as np
from scipy import special


def measure(call: dict[str, Any], rounds: int) -> float:
    random, length = np.random.default_rng(1), call["len"]
    arguments = []
    for dtype, (low, high) in call["arguments"]:
        re, im = random.uniform(low, high, (2, length))
        arguments.append((re + 1j * im if "complex" in dtype else re).astype(dtype))
    ufunc = getattr(special, call["ufunc"], None) or getattr(np, call["ufunc"])
    out = ufunc(*arguments)
    seconds = timeit.repeat(lambda: ufunc(*arguments, out=out), number=1, repeat=rounds)
    return float(1e9 * statistics.median(seconds) / length)


if __name__ == "__main__":
    job = json.loads(sys.argv[1])
    print(json.dumps([measure(call, job["rounds"]) for call in job["calls"]]))
