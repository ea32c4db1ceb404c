"""The correctly rounded `f64` functions. `z` is the square of the argument."""

from gmpy2 import atanh, const_pi, cos, exp, fac, log, mpfr, sin, sqrt
from items import Item
from wide_items import Estimate, Series, Words, digits_of_inverse_pi, words

BITS = 69.2


def sinc(z: mpfr) -> mpfr:
    return sin(sqrt(z)) / sqrt(z)


ITEMS: list[Item] = [
    words("PI", "`pi`.", const_pi(), 3),
    words("LN_2", "`log(2)`.", log(2), 3),
    Words(
        "INVERSE_PI_DIGITS",
        "The digits of `1 / pi` to the base 2^52.",
        digits_of_inverse_pi(52, 25),
    ),
    Estimate(
        "EXP",
        "`exp(x) = P(x)` for `|x| <= log(2) / 2`.",
        exp,
        lambda x: exp(-x),
        (-0.3466, 0.3466),
        BITS,
        wide=6,
    ),
    Estimate(
        "LOG",
        "`log((1 + x) / (1 - x)) = x P(z)` for a quotient within a factor of `sqrt(2)` of 1.",
        lambda z: 2 * atanh(sqrt(z)) / sqrt(z),
        lambda _: mpfr(0.5),
        (0, 0.17158**2),
        BITS,
        wide=3,
    ),
    Estimate(
        "SIN_TO_PEAK",
        "`sin(x) = x P(z)` for `|x| <= pi / 2`.",
        sinc,
        lambda z: 1 / sinc(z),
        (0, 1.5708**2),
        BITS,
        wide=5,
    ),
    Estimate(
        "SIN",
        "`sin(x) = x P(z)` for `|x| <= pi / 4`.",
        sinc,
        lambda z: 1 / sinc(z),
        (0, 0.7854**2),
        BITS,
        wide=4,
    ),
    Estimate(
        "COS",
        "`cos(x) = P(z)` for `|x| <= pi / 4`.",
        lambda z: cos(sqrt(z)),
        lambda z: 1 / cos(sqrt(z)),
        (0, 0.7854**2),
        BITS,
        wide=4,
    ),
    Series(
        "EXP_SERIES",
        "Taylor's series of `exp(x)`: within 2^-159 for `|x| <= log(2) / 2`.",
        [mpfr(1) / fac(k) for k in range(31)],
        3,
    ),
    Series(
        "LOG_SERIES",
        "That of `2 atanh(x) / x` in `z`: within 2^-158 of it for `|x| <= 0.1716`.",
        [mpfr(2) / (2 * k + 1) for k in range(30)],
        3,
    ),
    Series(
        "SIN_SERIES",
        "That of `sin(x) / x` in `z`: within 2^-166 for `|x| <= pi / 2`.",
        [mpfr(-1) ** k / fac(2 * k + 1) for k in range(23)],
        3,
    ),
]
