"""Sines, cosines, tangents and their inverses. `z` is the square of the argument."""

import gmpy2
from gmpy2 import asin, atan, const_pi, cos, sin, sqrt, tan
from items import Bits, Fit, Goal, Item, Parts

PI = const_pi()
# Reduction by a rounded 2/pi can overshoot by a little.
EIGHTH_TURN = (0, 0.795**2)
QUARTER_TURN = (0, 1.58**2)
# Enough for the largest `f64` and the 192 bits that its reduction looks at, after two of zeros.
WORDS = 39

with gmpy2.context(precision=2048):
    TWO_OVER_PI = int(gmpy2.floor(2 ** (32 * (WORDS - 2)) * 2 / const_pi()))

ITEMS: list[Item] = [
    Parts("PI", "`pi`.", PI, 3),
    Parts("HALF_PI", "`pi / 2`.", PI / 2, 3),
    Parts("TURNS_IN_RADIAN", "`1 / (2 pi)`.", 1 / (2 * PI)),
    Bits("TWO_OVER_PI_BITS", "The bits of `2 / pi`, after 64 zeros.", TWO_OVER_PI, WORDS),
    Fit(
        "SIN",
        "`sin(x) = x + x^3 P(z)` within an eighth of a turn.",
        lambda z: (sin(sqrt(z)) / sqrt(z) - 1) / z,
        lambda z: z * sqrt(z) / sin(sqrt(z)),
        EIGHTH_TURN,
        {"precise": Goal(27, 57), "fast": Goal(25, 54), "rough": Goal(15.5, 27.3)},
    ),
    Fit(
        "COS_TAIL",
        "`cos(x) = 1 - z/2 + z^2 P(z)` within an eighth of a turn.",
        lambda z: (cos(sqrt(z)) - 1 + z / 2) / z**2,
        lambda z: z**2 / cos(sqrt(z)),
        EIGHTH_TURN,
        Goal(28, 58),
    ),
    Fit(
        "COS",
        "`cos(x) = 1 + z P(z)` within an eighth of a turn.",
        lambda z: (cos(sqrt(z)) - 1) / z,
        lambda z: z / cos(sqrt(z)),
        EIGHTH_TURN,
        {"fast": Goal(24, 53), "rough": Goal(15.5, 27.3)},
    ),
    Fit(
        "SIN_TO_PEAK",
        "`sin(x) = x + x^3 P(z)` within a quarter of a turn.",
        lambda z: (sin(sqrt(z)) / sqrt(z) - 1) / z,
        lambda z: z * sqrt(z) / sin(sqrt(z)),
        QUARTER_TURN,
        {"fast": Goal(24, 53), "rough": Goal(14.2, 26.2)},
    ),
    Fit(
        "COT",
        "`x / tan(x) = 1 + z P(z)` within an eighth of a turn.",
        lambda z: (sqrt(z) / tan(sqrt(z)) - 1) / z,
        lambda z: z * tan(sqrt(z)) / sqrt(z),
        EIGHTH_TURN,
        {"precise": Goal(27, 56.5), "fast": Goal(24.5, 53.5), "rough": Goal(14.2, 26.2)},
    ),
    Fit(
        "SIN_PI",
        "`sin(pi x) = x P(z)` for `|x| <= 1/2`.",
        lambda z: sin(PI * sqrt(z)) / sqrt(z),
        lambda z: sqrt(z) / sin(PI * sqrt(z)),
        (0, 0.25),
        {"precise": Goal(27, 57, share=0.1), "fast": Goal(24, 53), "rough": Goal(16, 27.3)},
    ),
    Fit(
        "SIN_TURNS",
        "`sin(2 pi x) = x P(z)` for `|x| <= 1/8`.",
        lambda z: sin(2 * PI * sqrt(z)) / sqrt(z),
        lambda z: sqrt(z) / sin(2 * PI * sqrt(z)),
        (0, 1 / 64),
        Goal(26, 55),
    ),
    Fit(
        "COS_TURNS",
        "`cos(2 pi x) = 1 + z P(z)` for `|x| <= 1/8`.",
        lambda z: (cos(2 * PI * sqrt(z)) - 1) / z,
        lambda z: z / cos(2 * PI * sqrt(z)),
        (0, 1 / 64),
        Goal(26, 55),
    ),
    Fit(
        "WHOLE_SIN_TURNS",
        "`sin(2 pi x) = x P(z)` for `|x| <= 1/2`. The error is absolute.",
        lambda z: sin(2 * PI * sqrt(z)) / sqrt(z),
        sqrt,
        (0, 0.25),
        Goal(16, 28),
    ),
    Fit(
        "WHOLE_COS_TURNS",
        "`cos(2 pi x) = 1 + z P(z)` for `|x| <= 1/2`. The error is absolute.",
        lambda z: (cos(2 * PI * sqrt(z)) - 1) / z,
        lambda z: z,
        (0, 0.25),
        Goal(14.2, 26.2),
    ),
    Fit(
        "ASIN",
        "`asin(x) = x + x^3 P(z)` for `|x| <= 1/2`.",
        lambda z: (asin(sqrt(z)) / sqrt(z) - 1) / z,
        lambda z: z * sqrt(z) / asin(sqrt(z)),
        (0, 0.25),
        {"precise": Goal(27.5, 57), "fast": Goal(25, 54), "rough": Goal(15.1, 27.1)},
    ),
    Fit(
        "ATAN_TO_HALF",
        "`atan(x) = x + x^3 P(z)` for `|x| <= 1/2`.",
        lambda z: (atan(sqrt(z)) / sqrt(z) - 1) / z,
        lambda z: z * sqrt(z) / atan(sqrt(z)),
        (0, 0.25),
        Goal(27, 56),
    ),
    # The rough error is halved, so that the step where two octants meet stays within the bound.
    Fit(
        "ATAN",
        "`atan(x) = x + x^3 P(z)` for `|x| <= 1`.",
        lambda z: (atan(sqrt(z)) / sqrt(z) - 1) / z,
        lambda z: z * sqrt(z) / atan(sqrt(z)),
        (0, 1),
        {"fast": Goal(24, 53), "rough": Goal(16, 27.1)},
    ),
]
