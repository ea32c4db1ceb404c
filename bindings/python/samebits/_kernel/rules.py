"""The derivative of each math function.

A rule takes the functions of the call's own tier, its result `y`, its arguments, and a tangent or
`None` for each of them. It gives the result's tangent. A complex function without a rule of its own
is analytic, and takes that of its real namesake.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from .rows import Math
from .traced import Traced, make_complex, select

Tangent = Traced | None
Rule = Callable[[Math, Any, Sequence[Traced], Sequence[Tangent]], Any]

_LN2, _LN10 = 0.6931471805599453, 2.302585092994046
_ROOT_PI, _ROOT_2PI = 1.772453850905516, 2.5066282746310007


def times(factor: Any, tangent: Tangent) -> Tangent:
    if tangent is None:
        return None
    is_one = tangent.node.operation == "literal" and tangent.node.detail == 1
    product: Traced = factor if is_one and isinstance(factor, Traced) else factor * tangent
    return product


def total(*terms: Tangent) -> Tangent:
    present = [term for term in terms if term is not None]
    return sum(present[1:], present[0]) if present else None


def choose(condition: Traced, yes: Tangent, no: Tangent) -> Tangent:
    if yes is None and no is None:
        return None
    return select(condition, 0 if yes is None else yes, 0 if no is None else no)


def _chain(*partials: Callable[..., Any] | None) -> Rule:
    """The rule of a function whose partial derivatives are these functions of `(m, y, *arguments)`."""

    def term(m: Math, slope: Any, tangent: Traced) -> Tangent:
        # Where an argument stands still, as a clipped one does, an infinite slope has no effect.
        if (
            isinstance(slope, Traced)
            and slope.type.kind == "f"
            and tangent.node.operation != "literal"
        ):
            slope = select((tangent == 0) & m.isinf(slope), 0, slope)
        return times(slope, tangent)

    def rule(m: Math, y: Any, arguments: Sequence[Traced], tangents: Sequence[Tangent]) -> Tangent:
        pairs = zip(partials, tangents, strict=True)
        return total(*[term(m, f(m, y, *arguments), d) for f, d in pairs if f and d is not None])

    return rule


def _series(x: Traced, first: int, coefficient: Callable[[int], Fraction], far: Any) -> Traced:
    """The derivative of the sum of `coefficient(k) x^(first + 2k)`, or `far` where |x| >= 2.

    The closed forms cancel near zero, and so would their own derivatives.
    """
    near = abs(x) < 2
    x = select(near, x, 0)
    orders = [(k, first + 2 * k) for k in range(9 if x.dtype.itemsize == 4 else 15)]
    slopes = [float(order * coefficient(k)) for k, order in orders if order]
    value: Any = slopes.pop()
    for slope in reversed(slopes):
        value = value * (x * x) + slope
    return select(near, value if first else value * x, far)


def _sinc_sphere(m: Math, y: Traced, x: Traced) -> Traced:
    def coefficient(k: int) -> Fraction:
        return Fraction((-1) ** k * 6 * (k + 1), math.factorial(2 * k + 3))

    return _series(x, 0, coefficient, 3 * (m.sinc(x) - y) / x)


def _bessel_coefficient(k: int) -> Fraction:
    return Fraction(1, 4**k * math.factorial(k) * math.factorial(k + 1))


def _sinc_disc(m: Math, y: Traced, x: Traced) -> Traced:
    return _series(x, 0, lambda k: (-1) ** k * _bessel_coefficient(k), 2 * (m.j0(x) - y) / x)


def _i1(m: Math, y: Traced, x: Traced) -> Traced:
    return _series(x, 1, lambda k: _bessel_coefficient(k) / 2, m.i0(x) - y / x)


def _trigamma(m: Math, _: Traced, x: Traced) -> Traced:
    """By reflection to x >= 1/2, ten steps of the recurrence, and Stirling's series."""
    z = select(x < 0.5, 1 - x, x)
    r = 1 / (z + 10)
    tail: Any = 0.0
    for bernoulli in (-3617 / 510, 7 / 6, -691 / 2730, 5 / 66, -1 / 30, 1 / 42, -1 / 30, 1 / 6):
        tail = (tail + bernoulli) * (r * r)
    value = r + r * (0.5 * r + tail)
    for k in reversed(range(10)):
        value = value + (1 / (z + k)) ** 2
    return select(x < 0.5, (math.pi / m.sinpi(x)) ** 2 - value, value)


def _tanh(m: Math, _: Traced, x: Traced) -> Any:
    """`1 - y^2` would lose the tails. The square of `e` does not overflow, whatever the sign."""
    e = m.exp(select(x.real < 0, x, -x))
    return (2 * e / (1 + e * e)) ** 2


def _asinh(m: Math, _: Traced, x: Traced) -> Any:
    return 1 / (m.sqrt(1 + x * x) if x.type.kind == "c" else m.hypot(x, 1))


def _power_by_base(m: Math, _: Traced, x: Traced, p: Traced) -> Any:
    return p * m.pow(x, select((p == 0) & (x == 0), 0, p - 1))


def _power_by_exponent(m: Math, y: Traced, x: Traced, _: Traced) -> Any:
    return y * m.log(select(x == 0, 1, x))


def _share(part: Any, length: Traced) -> Any:
    """At the tip of a cone the slope is taken as zero, as that of `abs` is."""
    return part / select(length == 0, 1, length)


def _turns(m: Math, y: Traced, a: Traced, b: Traced) -> Any:
    return -m.rint((a - y) / b)


def _picked(
    m: Math, y: Traced, arguments: Sequence[Traced], tangents: Sequence[Tangent]
) -> Tangent:
    """The tangent of the first argument that the result equals."""
    tangent = tangents[-1]
    for argument, own in reversed(list(zip(arguments[:-1], tangents, strict=False))):
        tangent = choose(y == argument, own, tangent)
    return tangent


def _of_one(rule: Callable[[Math, Any, Traced, Any], Any]) -> Rule:
    """The rule of a function of `(m, y, x, dx)`."""
    return lambda m, y, arguments, tangents: rule(m, y, arguments[0], tangents[0])


def _one(*_: object) -> float:
    return 1.0


_FLAT = _chain(None)

RULES: dict[str, Rule] = {
    "sin": _chain(lambda m, y, x: m.cos(x)),
    "cos": _chain(lambda m, y, x: -m.sin(x)),
    "sincos": _of_one(lambda m, y, x, dx: (times(y[1], dx), times(-y[0], dx))),
    "tan": _chain(lambda m, y, x: _tanh(m, y, 1j * x) if x.type.kind == "c" else 1 + y * y),
    "sinpi": _chain(lambda m, y, x: math.pi * m.cospi(x)),
    "cospi": _chain(lambda m, y, x: -math.pi * m.sinpi(x)),
    "asin": _chain(lambda m, y, x: 1 / (m.sqrt(-(x - 1)) * m.sqrt(-(-1 - x)))),
    "acos": _chain(lambda m, y, x: -1 / (m.sqrt(-(x - 1)) * m.sqrt(-(-1 - x)))),
    "atan": _chain(lambda m, y, x: 1 / (1 + x * x)),
    "atan2": _chain(
        lambda m, _, y, x: x / m.hypot(x, y) / m.hypot(x, y),
        lambda m, _, y, x: -y / m.hypot(x, y) / m.hypot(x, y),
    ),
    "exp": _chain(lambda m, y, x: y),
    "exp2": _chain(lambda m, y, x: _LN2 * y),
    "exp10": _chain(lambda m, y, x: _LN10 * y),
    "expm1": _chain(lambda m, y, x: m.exp(x)),
    "expit": _chain(lambda m, y, x: y * m.expit(-x)),
    "log": _chain(lambda m, y, x: 1 / x),
    "log2": _chain(lambda m, y, x: 1 / x / _LN2),
    "log10": _chain(lambda m, y, x: 1 / x / _LN10),
    "log1p": _chain(lambda m, y, x: 1 / (1 + x)),
    "logaddexp": _chain(lambda m, y, a, b: m.expit(a - b), lambda m, y, a, b: m.expit(b - a)),
    "pow": _chain(_power_by_base, _power_by_exponent),
    "powr": _chain(_power_by_base, _power_by_exponent),
    "pown": _chain(
        lambda m, y, x, n: n.astype(x.dtype) * m.pown(x, select(n == 0, 0, n - 1)), None
    ),
    "sqrt": _chain(lambda m, y, x: 0.5 / y),
    "rsqrt": _chain(lambda m, y, x: -0.5 * y / x),
    "cbrt": _chain(lambda m, y, x: 1 / (3 * y * y)),
    "hypot": _chain(lambda m, y, a, b: _share(a, y), lambda m, y, a, b: _share(b, y)),
    "square": _chain(lambda m, y, x: 2 * x),
    "cube": _chain(lambda m, y, x: 3 * x * x),
    "sinh": _chain(lambda m, y, x: m.cosh(x)),
    "cosh": _chain(lambda m, y, x: m.sinh(x)),
    "tanh": _chain(_tanh),
    "asinh": _chain(_asinh),
    "acosh": _chain(lambda m, y, x: 1 / (m.sqrt(x - 1) * m.sqrt(-(-1 - x)))),
    "atanh": _chain(lambda m, y, x: 1 / ((1 - x) * (1 + x))),
    "erf": _chain(lambda m, y, x: 2 / _ROOT_PI * m.exp(-x * x)),
    "erfc": _chain(lambda m, y, x: -2 / _ROOT_PI * m.exp(-x * x)),
    "erfinv": _chain(lambda m, y, x: _ROOT_PI / 2 * m.exp(y * y)),
    "ndtr": _chain(lambda m, y, x: m.exp(-0.5 * x * x) / _ROOT_2PI),
    "ndtri": _chain(lambda m, y, x: _ROOT_2PI * m.exp(0.5 * y * y)),
    "tgamma": _chain(lambda m, y, x: y * m.digamma(x)),
    "lgamma": _chain(lambda m, y, x: m.digamma(x)),
    "digamma": _chain(_trigamma),
    "sinc": _chain(lambda m, y, x: -x / 3 * m.sinc_sphere(x)),
    "sinc_sphere": _chain(_sinc_sphere),
    "sinc_disc": _chain(_sinc_disc),
    "j0": _chain(lambda m, y, x: -m.j1(x)),
    "j1": _chain(lambda m, y, x: m.j0(x) - 0.5 * m.sinc_disc(x)),
    "jn": _chain(None, lambda m, y, n, x: 0.5 * (m.jn(n - 1, x) - m.jn(n + 1, x))),
    "i0": _chain(lambda m, y, x: m.i1(x)),
    "i1": _chain(_i1),
    "si": _chain(lambda m, y, x: m.sinc(x)),
    **dict.fromkeys(["trunc", "floor", "ceil", "round", "rint"], _FLAT),
    "abs": _of_one(
        lambda m, y, x, dx: select(x > 0, dx, select(x < 0, -dx, select(x == 0, 0, math.nan * y)))
    ),
    "copysign": _chain(lambda m, y, x, _: m.copysign(1, x) * m.copysign(1, y), None),
    **dict.fromkeys(["fmin", "fmax", "clamp"], _picked),
    "fmod": _chain(_one, _turns),
    "remainder": _chain(_one, _turns),
    "nextafter": _chain(_one, None),
    "ldexp": lambda m, y, arguments, tangents: m.ldexp(tangents[0], arguments[1]),
    "frexp": _of_one(lambda m, y, x, dx: (m.ldexp(dx, -y[1]), None)),
    "add": _chain(_one, _one),
    "sub": _chain(_one, lambda *_: -1.0),
    "mul": _chain(lambda m, y, a, b: b, lambda m, y, a, b: a),
    "div": _chain(lambda m, y, a, b: 1 / b, lambda m, y, a, b: -y / b),
    "conj": _of_one(lambda m, y, z, dz: dz.conjugate()),
    "cabs": _of_one(lambda m, y, z, dz: _share(z.real, y) * dz.real + _share(z.imag, y) * dz.imag),
    "carg": _of_one(lambda m, y, z, dz: (dz / z).imag),
    "cis": _chain(lambda m, y, x: make_complex(-y.imag, y.real)),
    "phasor": _chain(lambda m, y, x: make_complex(-math.tau * y.imag, math.tau * y.real)),
}


def rule_of(row: str, parameters: str) -> Rule | None:
    return RULES.get(row) or (RULES.get(row.removeprefix("c")) if parameters[0] == "c" else None)
