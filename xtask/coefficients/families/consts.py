"""Constants that are correctly rounded, both as `f64` and when a kernel rounds them to `f32`."""

from gmpy2 import const_euler, const_pi, exp, log, sqrt
from items import Item, Number

ITEMS: list[Item] = [
    Number("PI", "`pi`.", const_pi()),
    Number("TAU", "`2 pi`.", 2 * const_pi()),
    Number("FRAC_PI_2", "`pi / 2`.", const_pi() / 2),
    Number("FRAC_PI_4", "`pi / 4`.", const_pi() / 4),
    Number("FRAC_PI_180", "`pi / 180`: the radians in a degree.", const_pi() / 180),
    Number("FRAC_180_PI", "`180 / pi`: the degrees in a radian.", 180 / const_pi()),
    Number("FRAC_4PI_3", "`4 pi / 3`: the volume of the unit sphere.", 4 * const_pi() / 3),
    Number("FRAC_1_PI", "`1 / pi`.", 1 / const_pi()),
    Number("FRAC_2_PI", "`2 / pi`.", 2 / const_pi()),
    Number("FRAC_2_SQRT_PI", "`2 / sqrt(pi)`.", 2 / sqrt(const_pi())),
    Number("SQRT_2", "`sqrt(2)`.", sqrt(2)),
    Number("FRAC_1_SQRT_2", "`1 / sqrt(2)`.", 1 / sqrt(2)),
    Number("E", "`e`.", exp(1)),
    Number("LN_2", "`log(2)`.", log(2)),
    Number("LN_10", "`log(10)`.", log(10)),
    Number("LOG2_E", "`log2(e)`.", 1 / log(2)),
    Number("LOG10_E", "`log10(e)`.", 1 / log(10)),
    Number("LOG10_2", "`log10(2)`.", log(2) / log(10)),
    Number("EULER_GAMMA", "Euler's constant.", const_euler()),
]
