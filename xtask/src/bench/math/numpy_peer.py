"""Times one of NumPy's complex64 functions for `cargo xtask bench math`.

The job comes as JSON in the first argument. Prints the median nanoseconds an element.
"""

import json
import statistics
import sys
import timeit

import numpy as np


def main() -> None:
    job = json.loads(sys.argv[1])
    random, length = np.random.default_rng(1), job["len"]
    parts = [random.uniform(low, high, 2 * length) for low, high in job["ranges"]]
    arguments = [part.astype(np.float32).view(np.complex64) for part in parts]
    ufunc, out = getattr(np, job["ufunc"]), np.empty(length, np.complex64)
    seconds = timeit.repeat(lambda: ufunc(*arguments, out=out), number=1, repeat=job["rounds"])
    print(1e9 * statistics.median(seconds) / length)


if __name__ == "__main__":
    main()
