"""The error functions."""

from gmpy2 import erf, erfc, exp, log2, mpfr, sqrt
from items import Fit, Goal, Item


def scaled_erfc(t: mpfr) -> mpfr:
    x = 8 / (1 - t) - 4
    return erfc(x) * exp(x * x) * (x + 4)


ITEMS: list[Item] = [
    Fit(
        "ERF_SMALL",
        "`erf(x) = x + x P(x^2)` for `|x| <= 1`.",
        lambda z: erf(sqrt(z)) / sqrt(z) - 1,
        lambda z: sqrt(z) / erf(sqrt(z)),
        (0, 1),
        {"precise": Goal(27, 56.5, share=0.2), "fast": Goal(24, 52.5)},
    ),
    Fit(
        "ERF_LARGE",
        "`erf(1 + t) = 1 - 2^P(t)` for `t <= 3` in `f32`, and 5 in `f64`, where it rounds to 1.",
        lambda t: log2(erfc(1 + t)),
        lambda t: erfc(1 + t),
        (0, 5),
        {"precise": Goal(27, 56.5, share=0.15), "fast": Goal(23.5, 52.5)},
        single_domain=(0, 3),
    ),
    Fit(
        "ERF_ROUGH",
        "`erf(x) = x P(x^2)` for `|x| <= 2.9` in `f32`, and 4.05 in `f64`.",
        lambda z: erf(sqrt(z)) / sqrt(z),
        lambda z: sqrt(z) / erf(sqrt(z)),
        (0, 4.05**2),
        Goal(14.3, 26.2),
        single_domain=(0, 2.9**2),
    ),
    Fit(
        "ERFC",
        "`erfc(x) = exp(-x^2) P(t) / (x + 4)` for `t = (x - 4) / (x + 4)`, until it underflows.",
        scaled_erfc,
        lambda t: 1 / scaled_erfc(t),
        (-1, 0.75),
        {
            "precise": Goal(27, 56.5, share=0.15),
            "fast": Goal(24, 53, share=1),
            "rough": Goal(15, 27),
        },
        single_domain=(-1, 0.44),
    ),
]
