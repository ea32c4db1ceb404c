"""The digamma function."""

from functools import cache

import gmpy2
from gmpy2 import const_pi, cot, log, mpfr, sqrt
from items import Fit, Goal, Item, Number, Parts

FAR = 3

digamma = cache(gmpy2.digamma)


def root() -> mpfr:
    """By the secant method."""
    old, new = mpfr(1.4), mpfr(1.5)
    while abs(new - old) > 2**-200:
        old, new = new, new - digamma(new) * (new - old) / (digamma(new) - digamma(old))
    return new


ROOT = root()


def near(t: mpfr) -> mpfr:
    x = t + FAR / 2
    return digamma(x) * x * (x + 1) / (x - ROOT)


ITEMS: list[Item] = [
    Number("FAR", "Where the method changes.", mpfr(FAR)),
    Parts("ROOT", "The positive zero.", ROOT, 3),
    Fit(
        "DIGAMMA_NEAR",
        "`digamma(x) = (x - ROOT) P(x - FAR / 2) / (x (x + 1))` from 0 to `FAR`.",
        near,
        lambda t: 1 / near(t),
        (-FAR / 2, FAR / 2),
        {"precise": Goal(27, 56, share=0.1), "rough": Goal(15.5, 27.5)},
    ),
    Fit(
        "DIGAMMA_FAR",
        "`digamma(x) = log(x - 1/2) + z P(z)` for `z = 1 / (x - 1/2)^2`. The error is absolute.",
        lambda z: (digamma(1 / sqrt(z) + 0.5) + log(z) / 2) / z,
        lambda z: z,
        (0, (FAR - 0.5) ** -2),
        {"precise": Goal(28, 57), "rough": Goal(16, 28)},
    ),
    Fit(
        "COT_PI",
        "`pi cot(pi r) = 1 / r + r P(r^2)` for `|r| <= 1/2`. The error is absolute.",
        lambda z: (const_pi() * cot(const_pi() * sqrt(z)) - 1 / sqrt(z)) / sqrt(z),
        sqrt,
        (0, 0.25),
        Goal(27, 56, share=0.1),
    ),
]
