"""Logarithms and cube roots, for a fraction `1 + f` from `1 / sqrt(2)` to `sqrt(2)`."""

from gmpy2 import atanh, cbrt, log, log1p, sqrt
from items import Fit, Goal, Item, Number, Parts

FRACTION = (-0.29290, 0.41422)

ITEMS: list[Item] = [
    Parts("LOG2_E", "`log2(e)`.", 1 / log(2)),
    Parts("LOG10_E", "`log10(e)`.", 1 / log(10)),
    Parts("LOG10_2", "`log10(2)`.", log(2) / log(10)),
    Fit(
        "LOG_TAIL",
        "`log(1 + f) = f - f^2/2 + f^3 P(f)`.",
        lambda f: (log1p(f) - f + f**2 / 2) / f**3,
        lambda f: f**3 / log1p(f),
        FRACTION,
        Goal(26.5, 56),
    ),
    Fit(
        "LOG",
        "`log(1 + f) = f + f^2 P(f)`.",
        lambda f: (log1p(f) - f) / f**2,
        lambda f: f**2 / log1p(f),
        FRACTION,
        {"fast": Goal(24, 53), "rough": Goal(14.1, 26.1)},
    ),
    # A power magnifies the logarithm's error by up to 104 in `f32`, and 745 in `f64`.
    Fit(
        "LOG_RATIO",
        "`log(1 + f) = s + s^3 P(s^2)` for `s = f / (1 + f/2)`.",
        lambda z: (2 * atanh(sqrt(z) / 2) / sqrt(z) - 1) / z,
        lambda z: z,
        (0, 0.3432**2),
        {
            "precise": Goal(34, 66.5, share=0.001),
            "fast": Goal(32.5, 64, share=0.001),
            "rough": Goal(24, 37.5),
        },
    ),
    Fit(
        "INVERSE_CBRT",
        "`1 / cbrt(1 + f) = P(f)`.",
        lambda f: 1 / cbrt(1 + f),
        lambda f: cbrt(1 + f),
        FRACTION,
        Goal(15.2, 15.2),
    ),
    Number("THIRDS_ODD", "The odd part of `2^(-j/3)` at `j = 1`.", (1 / cbrt(2) - cbrt(2)) / 2),
    Number("THIRDS_EVEN", "Its even part, less one.", (1 / cbrt(2) + cbrt(2)) / 2 - 1),
]
