"""The correctly rounded `f32` functions. `z` is the square of the argument."""

from gmpy2 import (
    acos,
    asin,
    atan,
    atanh,
    const_pi,
    cos,
    cosh,
    erf,
    erfc,
    exp,
    exp2,
    fac,
    floor,
    lngamma,
    log,
    mpfr,
    sin,
    sinh,
    sqrt,
    zeta,
)
from items import Interval, Item
from minimax import Function
from wide_items import Estimate, FittedSeries, Series, Words, digits_of_inverse_pi, words

PI, LN_2 = const_pi(), log(2)
STIRLING_CONSTANT = (log(2 * PI) - 1) / 2
INVERSE_PI = floor(2**54 / PI) / 2**54

# A half, and the little that reduction overshoots.
HALF = 0.50001
LOG_DOMAIN = (0, 0.17158**2)
ERF_DOMAIN = (-8, 8)
ERFC_DOMAIN = (-0.625, 0.544)


def of_square(function: Function) -> Function:
    """An odd function over its argument, as a function of the argument's square."""
    return lambda z: function(sqrt(z)) / sqrt(z)


def relative(name: str, doc: str, target: Function, domain: Interval, bits: float) -> Estimate:
    return Estimate(name, doc, target, lambda t: 1 / target(t), domain, bits)


def centred_erf(t: mpfr) -> mpfr:
    return of_square(erf)(t + 8)


def scaled_erfc(t: mpfr) -> mpfr:
    x = (2.5 + 4 * t) / (1 - t)
    return erfc(x) * exp(x * x)


def stirling(z: mpfr) -> mpfr:
    x = 1 / sqrt(z)
    return x * (lngamma(x) - (x - 0.5) * (log(x) - 1) - STIRLING_CONSTANT)


ITEMS: list[Item] = [
    words("PI", "`pi`.", PI, 2),
    words("LN_2", "`log(2)`.", LN_2, 2),
    words("LOG2_E", "`log2(e)`.", 1 / LN_2, 2),
    words("LOG2_10", "`log2(10)`.", log(10) / LN_2, 2),
    words("LOG10_E", "`log10(e)`.", 1 / log(10), 2),
    words("STIRLING_CONSTANT", "`c = (log(2 pi) - 1) / 2`.", STIRLING_CONSTANT, 2),
    Words(
        "INVERSE_PI",
        "`1 / pi`. Both words are positive, so that a product keeps the sign of a zero.",
        [INVERSE_PI, 1 / PI - INVERSE_PI],
    ),
    Words(
        "INVERSE_PI_PIECES",
        "`1 / pi` in pieces of 28 bits, whose products with an `f32` are exact.",
        [digit / 2 ** (28 * k) for k, digit in enumerate(digits_of_inverse_pi(28, 9), 1)],
    ),
    relative("EXP2", "`2^x = P(x)` for `|x| <= 1/2`.", exp2, (-HALF, HALF), 40.1),
    relative(
        "EXP2_M1",
        "`2^x - 1 = x P(x)` for `|x| <= 1/2`.",
        lambda x: (exp2(x) - 1) / x,
        (-HALF, HALF),
        43,
    ),
    relative(
        "SINH",
        "`sinh(x log(2)) = x P(z)` for `|x| <= 1/2`.",
        of_square(lambda x: sinh(x * LN_2)),
        (0, HALF**2),
        42.5,
    ),
    relative(
        "COSH",
        "`cosh(x log(2)) = P(z)` for `|x| <= 1/2`.",
        lambda z: cosh(sqrt(z) * LN_2),
        (0, HALF**2),
        42.5,
    ),
    relative(
        "LOG",
        "`log((1 + x) / (1 - x)) = x P(z)` for a quotient within a factor of `sqrt(2)` of 1.",
        of_square(lambda x: 2 * atanh(x)),
        LOG_DOMAIN,
        44,
    ),
    relative(
        "FINE_LOG",
        "The same, for a logarithm whose error is magnified.",
        of_square(lambda x: 2 * atanh(x)),
        LOG_DOMAIN,
        51,
    ),
    relative(
        "SIN_PI",
        "`sin(pi x) = x P(z)` for `|x| <= 1/2`.",
        of_square(lambda x: sin(PI * x)),
        (0, HALF**2),
        43,
    ),
    relative(
        "SIN_HALF_PI",
        "`sin(pi x / 2) = x P(z)` for `|x| <= 1/2`.",
        of_square(lambda x: sin(PI * x / 2)),
        (0, HALF**2),
        43,
    ),
    relative(
        "COS_HALF_PI",
        "`cos(pi x / 2) = P(z)` for `|x| <= 1/2`.",
        lambda z: cos(PI * sqrt(z) / 2),
        (0, HALF**2),
        43,
    ),
    relative("ASIN", "`asin(x) = x P(z)` for `|x| <= 1/2`.", of_square(asin), (0, 0.25), 41.2),
    relative(
        "ACOS",
        "`acos(x) = sqrt(1 - x) P(x)` from 0 to 1.",
        lambda x: acos(x) / sqrt(1 - x),
        (0, 1),
        40.1,
    ),
    relative("ATAN", "`atan(x) = x P(z)` for `|x| <= 1`.", of_square(atan), (0, 1), 40.1),
    relative("ERF", "`erf(x) = x P(z - 8)` for `|x| <= 4`.", centred_erf, ERF_DOMAIN, 40.1),
    relative(
        "ERFC",
        "`erfc(x) = exp(-z) P((x - 2.5) / (x + 4))` from 0 to 10.25.",
        scaled_erfc,
        ERFC_DOMAIN,
        40.5,
    ),
    Estimate(
        "STIRLING",
        "`lgamma(x) = (x - 1/2) (log(x) - 1) + c + P(1 / z) / x` from 4 on. The error is absolute.",
        stirling,
        sqrt,
        (0, 1 / 16),
        47,
    ),
    Series(
        "EXPM1_SERIES",
        "Taylor's series of `expm1(x) / x`: within 2^-108 for `|x| <= log(2) / 2`.",
        [mpfr(1) / fac(k + 1) for k in range(22)],
        2,
    ),
    Series(
        "ATANH_SERIES",
        "That of `atanh(x) / x` in `z`: within 2^-106 for `|x| <= 0.1716`.",
        [mpfr(1) / (2 * k + 1) for k in range(20)],
        2,
    ),
    Series(
        "SIN_SERIES",
        "That of `sin(x) / x` in `z`: within 2^-109 for `|x| <= pi / 2`.",
        [mpfr(-1) ** k / fac(2 * k + 1) for k in range(17)],
        2,
    ),
    Series(
        "ATAN_SERIES",
        "That of `(atan(x) - x) / x^3` in `z`: within 2^-105 of `atan(x)` for `|x| <= tan(pi / 8)`.",
        [mpfr(-1) ** k / (2 * k + 1) for k in range(1, 39)],
        2,
    ),
    Series(
        "STIRLING_SERIES",
        "Stirling's series for `P`, with Bernoulli's numbers: within 2^-103 from 16 on.",
        [-2 * fac(2 * k - 2) * zeta(2 * k) / (-4 * PI**2) ** k for k in range(1, 17)],
        2,
    ),
    FittedSeries(
        "ERF_SERIES",
        "[`ERF`] in two words.",
        centred_erf,
        lambda t: 1 / centred_erf(t),
        ERF_DOMAIN,
        36,
    ),
    FittedSeries(
        "ERFC_SERIES",
        "[`ERFC`] in two words.",
        scaled_erfc,
        lambda t: 1 / scaled_erfc(t),
        ERFC_DOMAIN,
        30,
    ),
]
