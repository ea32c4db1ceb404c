"""Exponentials and hyperbolic functions. `z` is the square of the argument."""

from gmpy2 import cosh, exp, exp2, exp10, expm1, log, sinh, sqrt
from items import Fit, Goal, Item, Parts

# Half of log(2), and the little that reduction overshoots.
REACH = 0.3467
# The same over log(10).
DECIMAL_REACH = 0.1506

ITEMS: list[Item] = [
    Parts("LN_2", "`log(2)`.", log(2)),
    Fit(
        "EXP_TAIL",
        "`exp(x) = 1 + x + x^2 P(x)` for `|x| <= log(2) / 2`.",
        lambda x: (expm1(x) - x) / x**2,
        lambda x: x**2 / exp(x),
        (-REACH, REACH),
        Goal(27, 57),
    ),
    Fit(
        "EXP",
        "`exp(x) = 1 + x P(x)` for `|x| <= log(2) / 2`.",
        lambda x: expm1(x) / x,
        lambda x: x / exp(x),
        (-REACH, REACH),
        {"fast": Goal(23, 52.5), "rough": Goal(16, 28)},
    ),
    Fit(
        "EXP2",
        "`2^x = 1 + x P(x)` for `|x| <= 1/2`.",
        lambda x: (exp2(x) - 1) / x,
        lambda x: x / exp2(x),
        (-0.5001, 0.5001),
        {"precise": Goal(27, 57), "fast": Goal(23, 52.5), "rough": Goal(14.2, 26.2)},
    ),
    Parts("LN_10", "`log(10)`.", log(10)),
    Fit(
        "EXP10_TAIL",
        "`10^x = 1 + x log(10) + x^2 P(x)` for `|x| <= log10(2) / 2`.",
        lambda x: (exp10(x) - 1 - x * log(10)) / x**2,
        lambda x: x**2 / exp10(x),
        (-DECIMAL_REACH, DECIMAL_REACH),
        Goal(27, 57),
    ),
    Fit(
        "EXP10",
        "`10^x = 1 + x P(x)` for `|x| <= log10(2) / 2`.",
        lambda x: (exp10(x) - 1) / x,
        lambda x: x / exp10(x),
        (-DECIMAL_REACH, DECIMAL_REACH),
        {"fast": Goal(23, 52.5), "rough": Goal(14.2, 26.2)},
    ),
    Fit(
        "EXPM1",
        "`exp(x) - 1 = x + x^2 P(x)` for `|x| <= log(2) / 2`.",
        lambda x: (expm1(x) - x) / x**2,
        lambda x: x**2 / expm1(x),
        (-REACH, REACH),
        {"precise": Goal(28, 58), "fast": Goal(25.5, 54.5), "rough": Goal(14.6, 26.6)},
    ),
    Fit(
        "SINH",
        "`sinh(x) = x + x^3 P(z)` for `|x| <= log(2) / 2`.",
        lambda z: (sinh(sqrt(z)) / sqrt(z) - 1) / z,
        lambda z: z * sqrt(z) / sinh(sqrt(z)),
        (0, REACH**2),
        {"precise": Goal(28, 58), "fast": Goal(25, 54), "rough": Goal(15.2, 27.2)},
    ),
    Fit(
        "COSH",
        "`cosh(x) = 1 + z P(z)` for `|x| <= log(2) / 2`.",
        lambda z: (cosh(sqrt(z)) - 1) / z,
        lambda z: z,
        (0, REACH**2),
        {"precise": Goal(29, 59), "fast": Goal(26, 55), "rough": Goal(16.5, 28.5)},
    ),
]
