"""Functions of constants, computed by their traced forms so that no bit depends on the host."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import graph, table
from .errors import TraceError
from .graph import Block, Source
from .launch import Launch, Trace, kind_of
from .traced import ROUTINES, UFUNCS, Traced, apply, convert, type_named

#: IEEE 754 fixes their results for reals.
_EXACT = (np.add, np.subtract, np.multiply, np.divide, np.sqrt, np.negative, np.absolute, np.square)
#: The functions that round and are not ufuncs, each with its parameters that broadcast and its tables.
_ROUTINES: dict[Any, tuple[tuple[str, ...], tuple[str, ...]]] = {
    np.sinc: (("x",), ()),
    np.i0: (("x",), ()),
    np.angle: (("z",), ()),
    np.polyval: (("x",), ()),
    np.interp: (("x",), ("xp", "fp")),
    np.isclose: (("a", "b", "rtol", "atol"), ()),
}


class Constant(np.ndarray[Any, Any]):
    """An array whose operators are ours too."""

    _is_only_numbers = True

    def __array_ufunc__(self, ufunc: Any, method: str, *args: Any, **kwargs: Any) -> Any:
        is_ours = method == "__call__" and graph.thread.block is not None
        return call(ufunc if is_ours else getattr(ufunc, method), *args, **kwargs)


def marked(x: Any) -> Any:
    is_numeric = type(x) is np.ndarray and x.dtype.kind in graph.RANK
    return x.view(Constant) if is_numeric and graph.thread.block is not None else x


def _plain(x: Any) -> Any:
    if type(x) is tuple:
        return tuple(map(_plain, x))
    return x.view(np.ndarray) if type(x) is Constant else x


def _is_plain(x: Any) -> bool:
    """Whether it is numbers without labels, a mask or a trace."""
    if type(x) in (list, tuple, range):
        return all(map(_is_plain, x))
    is_array = type(x) in (np.ndarray, Constant) or isinstance(x, np.generic)
    return x.dtype.kind in graph.RANK if is_array else isinstance(x, int | float | complex)


def call(function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A function of NumPy or SciPy. Its own call checks the arguments, and gives the result's form."""
    args, kwargs = _plain(args), {name: _plain(x) for name, x in kwargs.items()}
    # Ours comes first, since theirs may write over an argument.
    try:
        ours = _ours(function, args, kwargs)
    except (TraceError, OverflowError, ValueError):
        ours = None
    theirs = function(*args, **kwargs)
    results = list(theirs) if type(theirs) is tuple else [theirs]
    if ours is not None:
        for k, own in enumerate(ours if type(ours) is tuple else [ours]):
            if isinstance(results[k], np.ndarray):
                np.copyto(results[k], own, "unsafe", kwargs.get("where", True))
            else:
                results[k] = type(results[k])(own)
    return tuple(map(marked, results)) if type(theirs) is tuple else marked(results[0])


def _ours(function: Any, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Any:
    """None where the host's result stands."""
    if isinstance(function, np.ufunc):
        return _of_ufunc(function, args[: function.nin], kwargs.get("dtype"))
    if function not in _ROUTINES:
        return None
    named = dict(inspect.signature(function).bind(*args, **kwargs).arguments)
    if named.pop("period", None) is not None:
        return None
    named = {name: x for name, x in named.items() if x is not None}
    if not all(map(_is_plain, named.values())):
        return None
    values, tables = _ROUTINES[function]
    arrays = {name: np.asarray(x) for name, x in named.items() if name in (*values, *tables)}
    return _run(lambda traced: ROUTINES[function](**{**named, **traced}), arrays, tables)


def _of_ufunc(ufunc: np.ufunc, operands: tuple[Any, ...], dtype: Any) -> Any:
    if ufunc.__name__ not in UFUNCS or len(operands) < ufunc.nin or not _is_plain(operands):
        return None
    kinds = {np.asarray(x).dtype.kind for x in operands} | {np.dtype(dtype).kind}
    if ufunc in _EXACT and "c" not in kinds:
        return None

    def formula(traced: Mapping[Any, Any]) -> Any:
        values = [traced.get(k, x) for k, x in enumerate(operands)]
        if dtype is not None and np.dtype(dtype).kind != "b":
            values = [convert(x, type_named(dtype, half=True)) for x in values]
        return apply(ufunc, *values)

    return _run(formula, {k: np.asarray(x) for k, x in enumerate(operands) if np.ndim(x)})


def _run(
    formula: Callable[[Mapping[Any, Any]], Any],
    arrays: Mapping[Any, Any],
    tables: tuple[str, ...] = (),
) -> Any:
    """Interprets a formula of these arrays, if it gives a real or complex number or takes one."""
    if any(graph.working(x.dtype) is None for x in arrays.values()):
        return None
    labels = ["a constant"] * len(arrays)
    kinds = [kind_of(x, "a constant", name in tables) for name, x in arrays.items()]
    with graph.entered(Block(None), None) as block:
        parameters = [
            Traced(graph.source(Source("value", k), kind.type))
            if kind.ndim is None
            else table.parameter(k, kind.type, kind.ndim)
            for k, kind in enumerate(kinds)
        ]
        results = formula(dict(zip(arrays, parameters, strict=True)))
        outputs = [x.node for x in (results if type(results) is tuple else [results])]
    if not any(node.type.kind in "fc" for node in block.nodes):
        return None
    launch = Launch(Trace("constant", labels, kinds, block, outputs), is_shaped=False)
    return launch(list(arrays.values()), device="cpu:scalar")
