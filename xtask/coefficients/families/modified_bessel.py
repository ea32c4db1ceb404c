"""The modified Bessel functions of orders 0 and 1. `z` is the square of the argument."""

from functools import cache

from gmpy2 import exp, mpfr, sqrt
from items import Fit, Goal, Item, Number

FAR = 5
CENTRE = 0.09375


@cache
def series(order: int, z: mpfr) -> mpfr:
    """The function over `(x / 2)^order`."""
    term, total, k = mpfr(1), mpfr(1), 0
    while term > total * 2**-200:
        k += 1
        term *= z / (4 * k * (k + order))
        total += term
    return total


def near(order: int) -> Fit:
    return Fit(
        f"I{order}_NEAR",
        f"`i{order}(x) = {'(x / 2) (1 + z P(z))' if order else '1 + z P(z)'}` up to `FAR`.",
        lambda z: (series(order, z) - 1) / z,
        lambda z: z / series(order, z),
        (0, FAR**2),
        {"precise": Goal(28, 57, share=0.1), "rough": Goal(14.5, 26.5)},
    )


def far(order: int) -> Fit:
    def height(t: mpfr) -> mpfr:
        x = 1 / (t + CENTRE)
        return series(order, x * x) * (x / 2) ** order * sqrt(x) * exp(-x)

    return Fit(
        f"I{order}_FAR",
        f"`i{order}(x) = exp(x) P(1 / x - CENTRE) / sqrt(x)` from `FAR` until it overflows.",
        height,
        lambda t: 1 / height(t),
        (1 / 715 - CENTRE, 1 / FAR - CENTRE),
        {"precise": Goal(28, 57, share=0.1), "rough": Goal(15, 27)},
        single_domain=(1 / 92 - CENTRE, 1 / FAR - CENTRE),
    )


ITEMS: list[Item] = [
    Number("FAR", "Where the method changes.", mpfr(FAR)),
    Number("CENTRE", "About the middle of `1 / x` from there on.", mpfr(CENTRE)),
    near(0),
    near(1),
    far(0),
    far(1),
]
