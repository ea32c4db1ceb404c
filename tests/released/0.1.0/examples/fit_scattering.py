"""Fits polydisperse cylinders to a noisy scattering curve with SciPy, and plots the result.

python examples/fit_scattering.py [PICTURE]
"""

import sys
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import curve_fit

import samebits as sb

TRUTH = {"scale": 0.02, "background": 0.005, "radius": 32.0, "radius_pd": 0.08, "length": 850.0}
START = {"scale": 0.01, "background": 0.001, "radius": 25.0, "radius_pd": 0.2, "length": 500.0}


def curve(q: NDArray[np.float64], *values: float) -> NDArray[np.float64]:
    fitted: dict[str, Any] = dict(zip(START, values, strict=True))
    return sb.sas.intensity("cylinder", q, radius_pd_type="schulz", **fitted)


def main() -> None:
    q = np.geomspace(0.002, 0.5, 150)
    exact = curve(q, *TRUTH.values())
    sigma = 0.03 * exact
    measured = np.random.default_rng(1).normal(exact, sigma)

    # The bounds keep the search from negative sizes, which are errors.
    best, covariance = curve_fit(
        curve, q, measured, list(START.values()), sigma, absolute_sigma=True, bounds=(0, np.inf)
    )
    for name, value, error in zip(START, best, np.sqrt(np.diag(covariance)), strict=True):
        print(f"{name:10} {value:9.4g} +- {error:<8.2g} true {TRUTH[name]:g}")

    figure, (top, bottom) = plt.subplots(2, sharex=True, height_ratios=[3, 1], layout="constrained")
    top.errorbar(q, measured, sigma, fmt=".", color="gray", label="simulated data", zorder=1)
    top.loglog(q, curve(q, *START.values()), "--", label="first guess")
    top.loglog(q, curve(q, *best), label="fit")
    top.set(ylabel="I (1/cm)", title="Cylinders with a Schulz distribution of radii")
    top.legend()
    bottom.plot(q, (measured - curve(q, *best)) / sigma, ".", color="gray")
    bottom.axhline(0, color="C1")
    bottom.set(xlabel="q (1/Å)", ylabel="residual / σ")
    figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "fit.png")


if __name__ == "__main__":
    main()
