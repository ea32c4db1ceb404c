"""NumPy's elementwise functions that are not ufuncs, on traced values."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from . import graph
from .errors import refusal
from .graph import F64, Type
from .rows import Math
from .table import Table
from .traced import (
    ROUTINES,
    Traced,
    convert,
    lift,
    make_complex,
    select,
    stored,
    type_named,
    value_of,
)

_F = TypeVar("_F", bound=Callable[..., Any])
sb = Math()


def _routine(*functions: Callable[..., Any]) -> Callable[[_F], _F]:
    def register(function: _F) -> _F:
        ROUTINES.update(dict.fromkeys(functions, function))
        return function

    return register


def _array(x: Any) -> Traced:
    """As `np.asarray`, which ends a Python number's weakness."""
    value = value_of(x)
    return convert(value, Type(value.dtype))


def _shared(x: Any) -> Traced:
    """An array itself, or else a new one."""
    return x if isinstance(x, Traced) and not x.node.scalar else _full_like(x, x)


def _inexact(x: Any) -> Traced:
    value = _array(x)
    return value if value.type.kind in "fc" else convert(value, F64)


_routine(np.real)(lambda val: val.real)
_routine(np.imag)(lambda val: val.imag)
_routine(np.copy)(lambda a, order="K", subok=False: _array(a))
_routine(np.astype)(lambda x, dtype, /, *, copy=True: x.astype(dtype, copy=copy))
_routine(np.fix)(lambda x: np.trunc(x))
_routine(np.i0)(lambda x: sb.i0(_inexact(x)))
_routine(np.sinc)(lambda x: sb.sinc(math.pi * _inexact(x)))
_routine(np.isposinf)(lambda x: x == math.inf)
_routine(np.isneginf)(lambda x: x == -math.inf)
_routine(np.iscomplex)(lambda x: x.imag != 0)
_routine(np.isreal)(lambda x: x.imag == 0)
_routine(np.iscomplexobj)(lambda x: x.type.kind == "c")
_routine(np.isrealobj)(lambda x: x.type.kind != "c")
_routine(np.broadcast_arrays)(lambda *arrays: tuple(map(_array, arrays)))
_routine(np.atleast_1d)(lambda *xs: tuple(map(_shared, xs)) if len(xs) > 1 else _shared(xs[0]))
_routine(np.squeeze)(lambda a: a)


@_routine(np.result_type)
def _result_type(*operands: Any) -> Any:
    def model(x: Traced) -> Any:
        return x.dtype.type().item() if x.type.weak else x.dtype

    return np.result_type(*[model(x) if isinstance(x, Traced) else x for x in operands])


@_routine(np.where)
def _where(condition: Any, *choices: Any) -> Traced:
    if len(choices) != 2:
        raise refusal("in a kernel, `np.where` needs a condition and two values")
    return select(condition, *choices)


@_routine(np.select)
def _select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Traced:
    result = convert(default, graph.promote(*[lift(x).type for x in (*choicelist, default)]))
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        result = select(condition, choice, result)
    return result


@_routine(np.piecewise)
def _piecewise(x: Any, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> Traced:
    x = _array(x)
    conditions = [condlist] if isinstance(condlist, Traced) else list(condlist)
    if len(funclist) - len(conditions) not in (0, 1):
        raise refusal("`np.piecewise` needs a function for each condition, and at most one more")
    pieces = [convert(f(x.copy(), *args, **kw) if callable(f) else f, x.type) for f in funclist]
    result = [*pieces[len(conditions) :], convert(0, x.type)][0]
    for condition, piece in zip(conditions, pieces, strict=False):
        result = select(condition, piece, result)
    return result


@_routine(np.full_like)
def _full_like(a: Any, fill_value: Any, dtype: Any = None, order: str = "K") -> Traced:
    node = convert(fill_value, type_named(lift(a).type.dtype if dtype is None else dtype)).node
    return Traced(graph.emit("copy", node.type, node, scalar=False))


_routine(np.zeros_like, np.empty_like)(
    lambda a, *rest, **named: _full_like(a, False, *rest, **named)
)
_routine(np.ones_like)(lambda a, *rest, **named: _full_like(a, True, *rest, **named))


@_routine(np.clip)
def _clip(a: Any, a_min: Any = None, a_max: Any = None, out: Any = None, **bounds: Any) -> Any:
    low, high = bounds.pop("min", a_min), bounds.pop("max", a_max)
    if bounds:
        raise refusal(f"in a kernel, `np.clip` takes no `{next(iter(bounds))}`")
    x = _array(a)
    common = graph.promote(*[lift(each).type for each in (x, low, high) if each is not None])
    for bound, passes in ((low, np.less), (high, np.greater)):
        if bound is None:
            continue
        bound = value_of(bound)
        # A Python integer beyond the type's range bounds nothing.
        if common.kind in "iu" and bound.type.weak:
            x = select(passes(x, bound), convert(convert(bound, graph.I64), common), x)
        else:
            x, bound = convert(x, common), convert(bound, common)
            x = select(passes(x, bound) | np.isnan(bound), bound, x)
    return stored(x, (out,))


@_routine(np.round, np.around)
def _round(a: Any, decimals: int = 0, out: Any = None) -> Any:
    x: Any = _array(a)
    scale = float(10 ** min(abs(decimals), 308))
    if x.type.kind == "c":
        x = make_complex(_round(x.real, decimals), _round(x.imag, decimals))
    elif decimals < 0:
        x = convert(np.rint(x / scale) * scale, x.type)
    elif x.type.kind == "f":
        x = np.rint(x * scale) / scale if decimals else np.rint(x)
    return stored(x, (out,))


@_routine(np.angle)
def _angle(z: Any, deg: bool = False) -> Any:
    z = _array(z)
    angle = sb.arg(z) if z.type.kind == "c" else np.arctan2(0, z)
    return angle * (180 / math.pi) if deg else angle


@_routine(np.nan_to_num)
def _nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Traced:
    def finite(part: Traced) -> Traced:
        most = np.finfo(part.dtype).max
        high, low = most if posinf is None else posinf, -most if neginf is None else neginf
        result = select(part == math.inf, high, select(part == -math.inf, low, part))
        return convert(select(np.isnan(part), nan, result), part.type)

    new = _array(x)
    if new.type.kind in "fc":
        new = (
            make_complex(finite(new.real), finite(new.imag))
            if new.type.kind == "c"
            else finite(new)
        )
    return new if copy else value_of(x).store(new)


@_routine(np.isclose)
def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: bool = False) -> Any:
    b = b * 1.0 if lift(b).type.kind in "biu" else b
    close = ((abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b)) | (a == b)
    return close | (np.isnan(a) & np.isnan(b)) if equal_nan else close


@_routine(np.polyval)
def _polyval(p: Any, x: Any) -> Any:
    coefficients = list(map(_array, p))
    common = graph.promote(*[each.type for each in coefficients or [_array(x)]])
    y = _full_like(x, False)
    for coefficient in coefficients:
        y = y * _array(x) + convert(coefficient, common)
    return y


@_routine(np.searchsorted)
def _searchsorted(a: Any, v: Any, side: str = "left") -> Traced:
    return Table(a).searchsorted(v, side)


@_routine(np.interp)
def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Traced:
    x, xp, fp = convert(x, F64), Table(xp), Table(fp)
    value_type = graph.promote(Type(fp.dtype), F64)
    above = xp.searchsorted(x, "right")
    # Before the first point and after the last, these are some pair, and are not used.
    x0, x1 = (convert(xp[k], F64) for k in (above - 1, above))
    y0, y1 = (convert(fp[k], value_type) for k in (above - 1, above))
    slope = (y1 - y0) / (x1 - x0)
    inside = slope * (x - x0) + y0
    inside = select(np.isfinite(slope), inside, select((x == x0) | (y0 == y1), y0, inside))
    last = select(x == x0, y0, y0 if right is None else right)
    before = convert(fp[0] if left is None else left, value_type)
    return select(
        np.isnan(x), x, select(above == 0, before, select(above == xp.size, last, inside))
    )


@_routine(np.take)
def _take(a: Any, indices: Any) -> Any:
    return Table(a).flat[indices]
