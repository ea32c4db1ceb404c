"""Bessel functions and their kin. `z = x^2` below `FAR`, and `t = 1 / (x + SHIFT)` from there."""

from functools import cache, partial
from itertools import count

from gmpy2 import const_pi, cos, exp, j0, j1, jn, mpc, mpfr, phase, sin, sqrt, yn
from items import Fit, Goal, Item, Number, Parts
from minimax import Function
from short_parts import ShortParts

PI = const_pi()
# A series about zero would cancel too much beyond this.
FAR = 2.5
# Without it, the polynomials in `t` would need half as many terms again for `f64`.
SHIFT = 2
# The sine integral's series cancels less, and its wave settles later.
SI_FAR, SI_SHIFT = 3.5, 3
# A quarter turn, and the most that a drift adds to it.
REACH = 1.68

GOALS = {"precise": Goal(26, 55), "rough": Goal(16, 28)}
# The sine integral lies from 1.4 to 1.9 there, where an ULP is a larger share of it.
RIPPLE_GOALS = {"precise": Goal(24.5, 53.5), "rough": Goal(15.5, 27.5)}


def si(x: mpfr) -> mpfr:
    """Taylor's series, which cancels `1.44 x` bits."""
    total = term = x
    for n in count(3, 2):
        term *= -x * x / (n * (n - 1))
        total += term / n
        if abs(term) < x * 2.0**-300:
            break
    return total


@cache
def bessel_wave(order: int, t: mpfr) -> mpc:
    """The `w` for which `J(x) = |w| cos(x - (2 order + 1) pi/4 + arg w) / sqrt(x)`."""
    x = 1 / t - SHIFT
    return mpc(jn(order, x), yn(order, x)) * sqrt(x) * exp(mpc(0, (2 * order + 1) * PI / 4 - x))


@cache
def ripple(t: mpfr) -> mpc:
    """The `w` for which `si(x) = pi/2 - Im(w exp(i x))`, by the continued fraction of `E1`."""
    s, tail = mpc(0, SI_SHIFT - 1 / t), mpc(0)
    for n in range(int(20 + 3000 * t), 0, -1):
        tail = n * n / (s + 2 * n + 1 - tail)
    return 1 / (s + 1 - tail)


def near(
    name: str, formula: str, function: Function, size: Function | None = None, end: float = FAR
) -> Fit:
    """`function(x) = 1 + z P(z)`, with errors measured against `size`, or else the value."""
    return Fit(
        name,
        f"`{formula} = 1 + z P(z)`.",
        lambda z: (function(sqrt(z)) - 1) / z,
        lambda z: z / (size or function)(sqrt(z)),
        (0, end**2),
        GOALS,
    )


def bessel(order: int) -> list[Item]:
    wave = partial(bessel_wave, order)
    return [
        Fit(
            f"J{order}_HEIGHT",
            f"The height of `j{order}` is `(HEIGHT + t^2 P(t)) / sqrt(x)`.",
            lambda t: (abs(wave(t)) - sqrt(2 / PI)) / t**2,
            lambda t: t**2 / abs(wave(t)),
            (0, 1 / (FAR + SHIFT)),
            GOALS,
        ),
        Fit(
            f"J{order}_DRIFT",
            f"The phase of `j{order}` is `x - {2 * order + 1}/4 pi + t P(t)`.",
            lambda t: phase(wave(t)) / t,
            lambda t: t,
            (0, 1 / (FAR + SHIFT)),
            GOALS,
        ),
    ]


ITEMS: list[Item] = [
    Number("FAR", "Where a function starts to be computed as a wave.", mpfr(FAR)),
    Number("SHIFT", "Makes polynomials in `t` shorter.", mpfr(SHIFT)),
    Number("SI_FAR", "`FAR` for the sine integral.", mpfr(SI_FAR)),
    Number("SI_SHIFT", "`SHIFT` for the sine integral.", mpfr(SI_SHIFT)),
    ShortParts("SHORT_PI", "`pi`, whose first part has room for a factor of 3/4.", PI, 3),
    Parts("HEIGHT", "`sqrt(2 / pi)`.", sqrt(2 / PI)),
    Fit(
        "WAVE_COS",
        f"`cos(x) = 1 + z P(z)` for `|x| <= {REACH}`. The error is absolute.",
        lambda z: (cos(sqrt(z)) - 1) / z,
        lambda z: z,
        (0, REACH**2),
        {"precise": Goal(26, 55), "rough": Goal(15, 27)},
    ),
    near("J0", "j0(x)", j0, lambda x: sqrt(j0(x) ** 2 + j1(x) ** 2)),
    near("SINC_DISC", "sinc_disc(x)", lambda x: 2 * j1(x) / x),
    near("SINC_SPHERE", "sinc_sphere(x)", lambda x: 3 * (sin(x) - x * cos(x)) / x**3),
    near("SI", "si(x) / x", lambda x: si(x) / x, end=SI_FAR),
    *bessel(0),
    *bessel(1),
    Fit(
        "SI_COS",
        "`pi/2 - si(x)` has the term `t P(t) cos(x)`.",
        lambda t: ripple(t).imag / t,
        lambda t: t / (PI / 2),
        (0, 1 / (SI_FAR + SI_SHIFT)),
        RIPPLE_GOALS,
    ),
    Fit(
        "SI_SIN",
        "`pi/2 - si(x)` has the term `t^2 P(t) sin(x)`.",
        lambda t: ripple(t).real / t**2,
        lambda t: t**2 / (PI / 2),
        (0, 1 / (SI_FAR + SI_SHIFT)),
        RIPPLE_GOALS,
    ),
]
