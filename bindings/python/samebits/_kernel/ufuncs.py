"""The ufuncs of NumPy and SciPy, with their own meanings and promotion, on traced values."""

import functools
import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from . import graph, spans
from .errors import refusal
from .graph import BOOL, I32, I64, U32, U64, Type
from .rows import Math, call
from .traced import UFUNCS, Traced, convert, make_complex, operate, select, sloped, type_named

_F = TypeVar("_F", bound=Callable[..., Any])
sb = Math()

_NAMESAKES = """sin cos tan sinh cosh tanh exp exp2 exp10 expm1 log log2 log10 log1p sqrt cbrt hypot
    logaddexp copysign nextafter frexp signbit erf erfc erfinv expit ndtr ndtri i0 i1 j0 j1"""
#: The ufuncs that are one of our functions, with its name.
ROWS = {name: name for name in _NAMESAKES.split()}
ROWS |= {f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")}
ROWS |= {"fabs": "abs", "gamma": "tgamma", "gammaln": "lgamma", "psi": "digamma"}


@functools.cache
def _loop(ufunc: np.ufunc, types: tuple[Type, ...]) -> tuple[Type, ...]:
    """The types to which NumPy converts these operands."""
    given = [type(t.dtype.type().item()) if t.weak and t.kind != "b" else t.dtype for t in types]
    try:
        dtypes = ufunc.resolve_dtypes((*given, *[None] * ufunc.nout))
    except TypeError as error:
        kinds = " and ".join(map(str, types))
        raise refusal(f"`{ufunc.__name__}` does not take {kinds}: {error}") from None
    return tuple(type_named(dtype, half=True) for dtype in dtypes[: ufunc.nin])


def _promoted(ufunc: np.ufunc, *operands: Traced) -> list[Traced]:
    return list(map(convert, operands, _loop(ufunc, tuple(x.type for x in operands))))


def _ufunc(*names: str) -> Callable[[_F], _F]:
    """Registers a function of operands that have been promoted."""

    def register(function: _F) -> _F:
        for name in names:
            UFUNCS[name] = lambda ufunc, *operands: function(*_promoted(ufunc, *operands))
        return function

    return register


def _unpromoted(*names: str) -> Callable[[_F], _F]:
    """Registers a function of the ufunc, and of operands as they were given."""

    def register(function: _F) -> _F:
        UFUNCS.update(dict.fromkeys(names, function))
        return function

    return register


def _lanes(operation: str, of_truths: str = "") -> Callable[..., Traced]:
    def run(*operands: Traced) -> Traced:
        first = operands[0].type
        return operate((first.kind == "b" and of_truths) or operation, first, *operands)

    return run


for _name, _row in ROWS.items():
    _ufunc(_name)(functools.partial(call, _row))

_ufunc("add")(_lanes("add", "or"))
_ufunc("subtract")(_lanes("sub"))
_ufunc("multiply")(_lanes("mul", "and"))
_ufunc("negative")(_lanes("neg"))
_ufunc("invert")(_lanes("not"))
_ufunc("positive")(Traced.copy)
_ufunc("conjugate")(Traced.conjugate)
_ufunc("square")(lambda x: x * x)
_ufunc("deg2rad", "radians")(lambda x: x * (x.dtype.type(math.pi) / 180))
_ufunc("rad2deg", "degrees")(lambda x: x * (180 / x.dtype.type(math.pi)))
_ufunc("heaviside")(
    lambda x, at_zero: select(x == 0, at_zero, select(x < 0, 0, select(x > 0, 1, x)))
)


@_ufunc("modf")
def _modf(x: Traced) -> tuple[Traced, Traced]:
    fraction = select(sb.isinf(x), 0, x - sb.trunc(x))
    return sloped(sb.copysign(fraction, x), fraction), sb.trunc(x)


def _times_logarithm(x: Traced, y: Traced, logarithm: Traced) -> Traced:
    """Zero for a zero `x`, whatever the logarithm, which is still the slope there."""
    vanishes = (x == 0) & ~_is_nan(y)
    still = select(vanishes & ~sb.isfinite(logarithm), 0, logarithm)
    return sloped(select(vanishes, 0, x * logarithm), x * sloped(logarithm, still))


_ufunc("xlogy")(lambda x, y: _times_logarithm(x, y, sb.log(y)))
_ufunc("xlog1py")(lambda x, y: _times_logarithm(x, y, sb.log1p(y)))


def _truths(operation: str) -> Callable[..., Traced]:
    return lambda _, *operands: operate(operation, BOOL, *[convert(x, BOOL) for x in operands])


for _name in ("and", "or", "xor"):
    _ufunc(f"bitwise_{_name}")(_lanes(_name))
for _name in ("and", "or", "xor", "not"):
    _unpromoted(f"logical_{_name}")(_truths(_name))


_COMPARISONS = {"equal": "eq", "less": "lt", "less_equal": "le"}


@_unpromoted("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
def _compare(ufunc: np.ufunc, a: Traced, b: Traced) -> Any:
    name = ufunc.__name__
    if name == "not_equal":
        return ~_compare(np.equal, a, b)
    if name.startswith("greater"):
        return _compare(np.less if name == "greater" else np.less_equal, b, a)
    if a.type.kind in "iu" and b.type.kind in "iu":
        return _compare_integers(name, *[Traced(graph.narrowest(x.node)) for x in (a, b)])
    common = graph.promote(a.type, b.type)
    a, b = convert(a, common), convert(b, common)
    if common.kind != "c":
        return operate(_COMPARISONS[name], BOOL, a, b)
    if name != "equal":
        raise refusal("complex numbers have no order; compare `abs(z)` or `z.real`")
    return (a.real == b.real) & (a.imag == b.imag)


def _compare_integers(name: str, a: Traced, b: Traced) -> Traced:
    """Exactly, whatever their types."""
    (a_low, a_high), (b_low, b_high) = _bounds(a), _bounds(b)
    if a_high < b_low or b_high < a_low:
        return convert(name != "equal" and a_high < b_low, BOOL)
    for common in (I32, U32, I64, U64):
        limits = np.iinfo(common.dtype)
        if limits.min <= min(a_low, b_low) and max(a_high, b_high) <= limits.max:
            return operate(_COMPARISONS[name], BOOL, convert(a, common), convert(b, common))
    # One is signed, and the other needs all 64 bits.
    signed = convert(a if a_low < 0 else b, I64)
    words = [convert(signed if low < 0 else x, U64) for x, low in ((a, a_low), (b, b_low))]
    return select(
        signed < 0, name != "equal" and a_low < 0, operate(_COMPARISONS[name], BOOL, *words)
    )


def _bounds(x: Traced) -> tuple[int, int]:
    if x.node.operation == "literal":
        return x.node.detail, x.node.detail
    return np.iinfo(x.dtype).min, np.iinfo(x.dtype).max


def _is_nan(x: Traced) -> Any:
    return x != x  # noqa: PLR0124


_ufunc("isnan")(_is_nan)


@_ufunc("isinf")
def _is_infinite(x: Traced) -> Any:
    if x.type.kind == "c":
        return sb.isinf(x.real) | sb.isinf(x.imag)
    return sb.isinf(x) if x.type.kind == "f" else convert(False, BOOL)


@_ufunc("isfinite")
def _is_finite(x: Traced) -> Any:
    if x.type.kind == "c":
        return sb.isfinite(x.real) & sb.isfinite(x.imag)
    return sb.isfinite(x) if x.type.kind == "f" else convert(True, BOOL)


@_ufunc("minimum")
def minimum(a: Traced, b: Traced) -> Traced:
    """A NaN wins, and of equal numbers the second."""
    return select((a < b) | _is_nan(a), a, b)


@_ufunc("maximum")
def maximum(a: Traced, b: Traced) -> Traced:
    return select((a > b) | _is_nan(a), a, b)


_ufunc("fmin")(lambda a, b: sb.fmin(a, b) if a.type.kind == "f" else minimum(a, b))
_ufunc("fmax")(lambda a, b: sb.fmax(a, b) if a.type.kind == "f" else maximum(a, b))
_ufunc("clip")(lambda x, low, high: minimum(high, maximum(low, x)))


@_ufunc("absolute")
def _absolute(x: Traced) -> Any:
    if x.type.kind in "fc":
        return sb.abs(x)
    return select(x < 0, -x, x) if x.type.kind == "i" else x


@_ufunc("sign")
def _sign(x: Traced) -> Traced:
    if x.type.kind == "c":
        return select(x == 0, 0, x / abs(x))
    one = convert(1, x.type)
    return select(x > 0, one, select(x < 0, -one, select(_is_nan(x), x, 0)))


def _rounding(row: str) -> Callable[[Traced], Any]:
    def run(x: Traced) -> Any:
        if x.type.kind == "c":
            return make_complex(call(row, x.real), call(row, x.imag))
        return call(row, x) if x.type.kind == "f" else x

    return run


for _name in ("floor", "ceil", "trunc", "rint"):
    _ufunc(_name)(_rounding(_name))


@_unpromoted("divide")
def _divide(ufunc: np.ufunc, a: Traced, b: Traced) -> Traced:
    top, bottom = _promoted(ufunc, a, b)
    if top.type.kind == "c" and b.type.kind != "c":
        return make_complex(top.real / bottom.real, top.imag / bottom.real)
    return operate("div", top.type, top, bottom)


@_ufunc("reciprocal")
def _reciprocal(x: Traced) -> Traced:
    return 1 / x if x.type.kind in "fc" else select((x == 1) | (x == -1), x, 0)


@_ufunc("divmod")
def _divmod(a: Traced, b: Traced) -> tuple[Traced, Traced]:
    """The remainder has the divisor's sign. An integer's zero divisor gives zeros."""
    if a.type.kind != "f":
        quotient = operate("div_floor", a.type, a, b)
        return select(b == 0, 0, quotient), select(b == 0, 0, a - quotient * b)
    rest = sb.fmod(a, b)
    crosses = (rest != 0) & ((rest < 0) != (b < 0))
    # It is whole but for its rounding errors.
    nearly = (a - rest) / b - convert(crosses, a.type)
    below = sb.floor(nearly)
    quotient = select(nearly == 0, sb.copysign(0, a / b), below + (nearly - below > 0.5))
    # A zero takes its sign by a subtraction, which keeps the derivative.
    zero = select(sb.signbit(rest) == sb.signbit(b), rest, select(b < 0, -(0 - rest), rest + 0))
    return select(b == 0, a / b, quotient), select(rest == 0, zero, select(crosses, rest + b, rest))


_ufunc("floor_divide")(lambda a, b: _divmod(a, b)[0])
_ufunc("remainder")(lambda a, b: _divmod(a, b)[1])


@_ufunc("fmod")
def _fmod(a: Traced, b: Traced) -> Any:
    if a.type.kind == "f":
        return sb.fmod(a, b)
    rest = a % b
    return select((rest != 0) & ((a < 0) != (b < 0)), rest - b, rest)


@_ufunc("left_shift")
def _left_shift(x: Traced, by: Traced) -> Traced:
    return select((by >= 0) & (by < 8 * x.dtype.itemsize), operate("shl", x.type, x, by), 0)


@_ufunc("right_shift")
def _right_shift(x: Traced, by: Traced) -> Traced:
    fits = (by >= 0) & (by < 8 * x.dtype.itemsize)
    return select(fits, operate("shr", x.type, x, by), -convert(x < 0, x.type))


#: NumPy takes these shorter ways too.
_SHORT_POWERS: dict[Any, Callable[[Traced], Traced]] = {
    -1: lambda x: 1 / x,
    0.5: sb.sqrt,
    1: Traced.copy,
    2: lambda x: x * x,
}


@_unpromoted("power", "float_power")
def _power(ufunc: np.ufunc, base: Traced, exponent: Traced) -> Any:
    x, y = _promoted(ufunc, base, exponent)
    constant = exponent.node.detail if exponent.node.operation == "literal" else None
    if x.type.kind in "iu":
        return _integer_power(x, y, constant, exponent.node.span)
    if constant in _SHORT_POWERS:
        return _SHORT_POWERS[constant](x)
    if x.type.kind == "c" and exponent.type.kind in "biu":
        return sb.pown(x, exponent)
    return sb.pow(x, y)


def _integer_power(x: Traced, y: Traced, constant: int | None, span: spans.Span | None) -> Traced:
    """By squaring. A negative power that is not constant gives its whole part, and 0 for 0."""
    if constant is not None and constant < 0:
        raise refusal("an integer has no negative integer powers; write `1.0 * x`, as in NumPy")
    power, square = convert(1, x.type), x
    width = 8 * y.dtype.itemsize
    width = min(width, max(span[1], 1).bit_length()) if span else width
    for bit in range(width if constant is None else constant.bit_length()):
        if constant is None:
            power = select(y >> bit & 1, power * square, power)
        elif constant >> bit & 1:
            power = power * square
        square = square * square
    return select((y < 0) & (x != 1) & (x != -1), 0, power)


@_unpromoted("ldexp")
def _ldexp(ufunc: np.ufunc, x: Traced, n: Traced) -> Any:
    return sb.ldexp(_promoted(ufunc, x, n)[0], n)


@_unpromoted("jv")
def _bessel(ufunc: np.ufunc, order: Traced, x: Traced) -> Any:
    if order.type.kind not in "iu":
        raise refusal("samebits has Bessel functions only of integer order; give `jv` an integer")
    return sb.jn(order, _promoted(ufunc, order, x)[1])


@_ufunc("logit")
def _logit(p: Traced) -> Traced:
    """The quotient's rounding would spoil a result near zero."""
    return select(abs(p - 0.5) < 0.25, 2 * sb.atanh(2 * p - 1), sb.log(p / (1 - p)))


@_ufunc("log_expit")
def _log_expit(x: Traced) -> Any:
    return -sb.logaddexp(0, -x)


_ufunc("log2")(lambda x: sb.log(x) / 0.6931471805599453 if x.type.kind == "c" else sb.log2(x))
_ufunc("log10")(lambda x: sb.log(x) / 2.302585092994046 if x.type.kind == "c" else sb.log10(x))
