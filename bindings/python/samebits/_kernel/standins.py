"""The globals that a function sees while it is traced.

NumPy has no protocol for `np.asarray(x)` and `np.float32(x)`, nor Python for `len(table)`, and the
bits of `np.exp(0.3)` depend on the processor. So a traced function runs as a copy, whose globals
and enclosed variables give stand-ins for those, for the modules that hold them, and for helpers
and arrays.
Nothing is patched, and other threads see no change.
"""

import builtins
import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, CellType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from . import constants, graph
from .graph import Type
from .origin import is_library, references
from .table import Table, length
from .traced import Traced, convert, type_named


class _Thread(threading.local):
    enabled = False


_thread = _Thread()


@contextlib.contextmanager
def enabled(value: bool) -> Iterator[None]:
    """Only `is` can tell a stand-in from its original, so code that uses it must do without them."""
    before, _thread.enabled = _thread.enabled, value
    try:
        yield
    finally:
        _thread.enabled = before


class _StandIn:
    """Behaves as its original does, but for calls."""

    __slots__ = ("__wrapped__", "_call")

    def __init__(self, original: Any, call: Callable[..., Any] | None = None) -> None:
        object.__setattr__(self, "__wrapped__", original)
        object.__setattr__(self, "_call", call)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._call(self.__wrapped__, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        original = self.__wrapped__
        # NumPy takes anything that has a dtype as one.
        if name == "dtype" and isinstance(original, type):
            return np.dtype(original)
        value = getattr(original, name)
        return seen(value) if isinstance(original, ModuleType) else value

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.__wrapped__, name, value)

    def __eq__(self, other: object) -> Any:
        return self.__wrapped__ == getattr(other, "__wrapped__", other)

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self.__wrapped__)

    def __subclasscheck__(self, kind: type) -> bool:
        return issubclass(kind, self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)


class _Globals(dict[str, Any]):
    """Empty but for what Python reads directly, so that each use looks at the real ones."""

    def __init__(self, real: dict[str, Any]) -> None:
        names = ("__builtins__", "__name__", "__package__", "__spec__")
        super().__init__({name: real[name] for name in names if name in real})
        self.real = real

    def __missing__(self, name: str) -> Any:
        return seen(self.real.get(name, len) if name == "len" else self.real[name])


def seen(value: Any) -> Any:
    """What a traced function gets in place of a value."""
    if not _thread.enabled:
        return value
    if isinstance(value, ModuleType):
        name = value.__name__
        holds_some = name in ("numpy", "scipy", "scipy.special") or not is_library(name)
        return _StandIn(value) if holds_some else value
    call = _call_of(value)
    return _StandIn(value, call) if call else constants.marked(value)


def original(value: Any) -> Any:
    return value.__wrapped__ if type(value) is _StandIn else value


_FUNCTIONS = (FunctionType, BuiltinFunctionType, type(np.sum))


def _call_of(value: Any) -> Callable[..., Any] | None:
    if id(value) in _CALLS:
        return _CALLS[id(value)]
    # It asks for a class, which a traced value tells only to the user's code.
    if value is np.isscalar:
        return None
    if isinstance(value, _FUNCTIONS) and str(value.__module__).partition(".")[0] == "numpy":
        return constants.call
    if isinstance(value, FunctionType):
        is_plain = type(value.__globals__) is dict and not is_library(
            value.__globals__.get("__name__")
        )
        return _call_copy if is_plain and not references(value.__code__).writes_globals else None
    if isinstance(value, MethodType):
        return lambda f, /, *args, **kwargs: seen(f.__func__)(f.__self__, *args, **kwargs)
    if type(value) is functools.partial:
        return lambda f, /, *args, **kwargs: seen(f.func)(
            *f.args, *args, **{**f.keywords, **kwargs}
        )
    return constants.call if isinstance(value, np.ufunc) else None


def _call_copy(function: FunctionType, /, *args: Any, **kwargs: Any) -> Any:
    code = function.__code__
    pairs = zip(code.co_freevars, function.__closure__ or (), strict=True)
    cells = tuple(cell if name in references(code).rebound else _cell(cell) for name, cell in pairs)
    globals_ = _Globals(function.__globals__)
    copy = FunctionType(
        function.__code__, globals_, function.__name__, function.__defaults__, cells
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy(*args, **kwargs)


def _cell(cell: CellType) -> CellType:
    try:
        value = cell.cell_contents
    except ValueError:
        return cell
    return cell if (other := seen(value)) is value else CellType(other)


def _call_scalar_type(kind: type, /, *args: Any) -> Any:
    is_traced = len(args) == 1 and isinstance(args[0], Traced)
    return convert(args[0], type_named(kind)) if is_traced else kind(*args)


def _call_asarray(function: Any, a: Any, /, dtype: Any = None, *args: Any, **kwargs: Any) -> Any:
    if isinstance(a, Table) and (dtype is None or a.dtype == dtype):
        return a
    if not isinstance(a, Traced):
        return constants.call(function, a, dtype, *args, **kwargs)
    to = Type(a.dtype) if dtype is None else type_named(dtype)
    if to == a.type and not kwargs.get("copy", function is np.array):
        return a
    node = convert(a, to).node
    return Traced(graph.emit("copy", to, node, scalar=False) if node.scalar else node)


_CALLS: dict[int, Callable[..., Any]] = {
    id(builtins.len): lambda _, x: length(x),
    **{id(np.dtype(code).type): _call_scalar_type for code in "?bBhHiIlLqQefdFD"},
    **{id(f): _call_asarray for f in (np.array, np.asarray, np.asanyarray, np.ascontiguousarray)},
}
