"""The gamma function."""

from gmpy2 import const_pi, lngamma, log, mpfr, sqrt
from items import Fit, Goal, Item, Parts

CONSTANT = (log(2 * const_pi()) - 1) / 2


def stirling(z: mpfr) -> mpfr:
    x = 1 / sqrt(z)
    return x * (lngamma(x) - (x - 0.5) * (log(x) - 1) - CONSTANT)


ITEMS: list[Item] = [
    Parts("STIRLING_CONSTANT", "`c = (log(2 pi) - 1) / 2`.", CONSTANT),
    Fit(
        "STIRLING",
        "`lgamma(x) = (x - 1/2) (log(x) - 1) + c + P(1 / x^2) / x` from 4 on. The error is absolute.",
        stirling,
        sqrt,
        (0, 1 / 16),
        {"precise": Goal(28, 58), "rough": Goal(17, 29)},
    ),
    Fit(
        "LOG_GAMMA",
        "`lgamma(2 + t) = t P(t)` for `|t| <= 1/2`. The error is also that of `lgamma(1 + t)`.",
        lambda t: lngamma(2 + t) / t,
        lambda t: t / min(abs(lngamma(1 + t)), abs(lngamma(2 + t))),
        (-0.5, 0.5),
        {
            "precise": Goal(27, 56.5, share=0.1),
            "rough": Goal(14.3, 26.3),
        },
    ),
]
