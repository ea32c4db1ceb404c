"""The error functions."""

from gmpy2 import const_pi, erf, erfc, exp, log2, mpfr, sqrt
from items import Fit, Goal, Item, Parts, Records


def scaled_erfc(t: mpfr) -> mpfr:
    x = 8 / (1 - t) - 4
    return erfc(x) * exp(x * x) * (x + 4)


ITEMS: list[Item] = [
    Parts("FRAC_1_SQRT_2", "`1 / sqrt(2)`.", 1 / sqrt(2)),
    Fit(
        "ERF_SMALL",
        "`erf(x) = x + x P(x^2)` for `|x| <= 1`.",
        lambda z: erf(sqrt(z)) / sqrt(z) - 1,
        lambda z: sqrt(z) / erf(sqrt(z)),
        (0, 1),
        {"precise": Goal(27, 56.5, share=0.2), "fast": Goal(24, 0)},
    ),
    Fit(
        "ERF_LARGE",
        "`erf(1 + t) = 1 - 2^P(t)` for `t <= 3` in `f32`, and 5 in `f64`, where it rounds to 1.",
        lambda t: log2(erfc(1 + t)),
        lambda t: erfc(1 + t),
        (0, 5),
        Goal(27, 56.5, share=0.15),
        single_domain=(0, 3),
    ),
    Fit(
        "ERF_ROOT",
        "`erf(1 + t) = 1 - P(t)^4` for `t <= 3`.",
        lambda t: sqrt(sqrt(erfc(1 + t))),
        lambda t: 4 * erfc(1 + t) ** 0.75,
        (0, 3),
        Goal(26, 0),
    ),
    Fit(
        "ERF_ROUGH",
        "`erf(x) = x P(x^2)` for `|x| <= 2.9`.",
        lambda z: erf(sqrt(z)) / sqrt(z),
        lambda z: sqrt(z) / erf(sqrt(z)),
        (0, 2.9**2),
        Goal(14.3, 0),
    ),
    Records(
        "ERF_TABLE",
        "`erf` and its derivative from 0 to 6, in steps of 1/128.",
        [[erf(x), 2 * exp(-x * x) / sqrt(const_pi())] for x in (mpfr(k) / 128 for k in range(769))],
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
