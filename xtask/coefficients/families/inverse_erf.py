"""The inverse of the error function."""

from functools import cache

from gmpy2 import const_pi, erfc, exp, expm1, log, mpfr, sqrt
from items import Fit, Goal, Item, Number, Parts

TAIL_START = 6.25
TAIL_CENTRE = 0.375


def inverse_erfc(q: mpfr) -> mpfr:
    """Newton's method on `log(erfc(y))`, which is concave."""
    y = sqrt(-log(q))
    while True:
        value = erfc(y)
        step = log(value / q) * value * exp(y * y) * sqrt(const_pi()) / 2
        y += step
        if abs(step) < y * 2**-60:
            return y


@cache
def central(t: mpfr) -> mpfr:
    x = sqrt(-expm1(-t - TAIL_START / 2))
    return inverse_erfc(1 - x) / x


@cache
def tail(t: mpfr) -> mpfr:
    root = (t + TAIL_CENTRE) ** -2
    return inverse_erfc(exp(-root * root)) - root


ITEMS: list[Item] = [
    Parts("SQRT_2", "`sqrt(2)`.", sqrt(2)),
    Number(
        "CENTRE", "Half of the `w = -log(1 - x^2)` at which the tail starts.", mpfr(TAIL_START / 2)
    ),
    Number("TAIL_START", "`1 - x^2` there.", exp(-TAIL_START)),
    Number("TAIL_CENTRE", "A number near all `1 / sqrt(s)` of the tail.", mpfr(TAIL_CENTRE)),
    Fit(
        "ERFINV",
        "`erfinv(x) = x P(w - CENTRE)` before the tail.",
        central,
        lambda t: 1 / central(t),
        (-TAIL_START / 2, TAIL_START / 2),
        {"precise": Goal(27, 56, share=0.08), "rough": Goal(15, 27)},
    ),
    Fit(
        "ERFINV_TAIL",
        "`erfinv(1 - q) = s + P(1 / sqrt(s) - TAIL_CENTRE)` for `s = sqrt(-log(q))`, in the tail.",
        tail,
        lambda t: (t + TAIL_CENTRE) ** 2,
        (0.191 - TAIL_CENTRE, 0.617 - TAIL_CENTRE),
        Goal(28, 57, share=0.06),
        single_domain=(0.313 - TAIL_CENTRE, 0.617 - TAIL_CENTRE),
    ),
]
