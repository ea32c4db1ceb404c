"""The value that a traced function computes with. It behaves as an array does in a formula."""

import linecache
import operator
import re
import sys
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from . import graph, spans, trees
from .errors import TraceError, refusal, users_line
from .graph import BOOL, WEAK, DType, Node, Type, emit
from .origin import is_library

#: What NumPy's and SciPy's ufuncs do, by name. Each takes the ufunc and its operands.
UFUNCS: dict[str, Callable[..., Any]] = {}
#: What NumPy's other functions do.
ROUTINES: dict[Callable[..., Any], Callable[..., Any]] = {}

_ONE_ELEMENT = (
    "a kernel computes one element, and does not see the array around it. Write `np.zeros_like(x)` "
    "for a new value, `sb.index()` for the element's number, and `kernel.sum(..)` for a reduction; "
    "annotate a parameter `sb.Table` to index it"
)
_OF_WHOLE_ARRAYS = ("amax", "amin", "average", "concatenate", "diff", "median", "norm", "roll")
_OF_INTEGERS: dict[np.ufunc, Callable[..., int]] = {
    np.add: operator.add,
    np.subtract: operator.sub,
    np.multiply: operator.mul,
    np.floor_divide: operator.floordiv,
    np.remainder: operator.mod,
    np.power: operator.pow,
    np.left_shift: operator.lshift,
    np.right_shift: operator.rshift,
    np.bitwise_and: operator.and_,
    np.bitwise_or: operator.or_,
    np.bitwise_xor: operator.xor,
    np.negative: operator.neg,
    np.absolute: operator.abs,
}
#: Their results are right in the low bits even if an operand has wrapped.
_OF_WRAPPED = (np.add, np.subtract, np.multiply, np.negative)
#: The library's functions that ask for a class on their caller's behalf.
_ASK_FOR_CALLER = ("__instancecheck__", "isscalar", "wrapper")
_MATH_NAMES = {"erf": "sb.erf", "erfc": "sb.erfc", "gamma": "sb.tgamma", "lgamma": "sb.lgamma"}


def lift(value: Any) -> Node:
    """The node of a traced value, or of a constant."""
    if isinstance(value, Traced):
        return value.node
    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        return graph.literal(value.item(), type_named(value.dtype, half=True))
    for kind, weak in WEAK.items():
        if isinstance(value, kind):
            return graph.literal(value, weak)
    if hasattr(value, "__array__") or isinstance(value, list | tuple):
        raise refusal(
            f"a traced value meets a whole {type(value).__name__}; pass that to the kernel as an "
            "argument, which broadcasts, or annotate its parameter `sb.Table` and index it"
        )
    raise refusal(f"a kernel computes with numbers, not with {value!r}")


def type_named(dtype: Any, half: bool = False) -> Type:
    dtype = np.dtype(dtype)
    found = graph.working(dtype)
    if found is None or (dtype.name == "float16" and not half):
        raise refusal(f"a kernel cannot compute in {dtype}; use float32 or float64")
    return found


def value_of(value: Any) -> "Traced":
    """A traced value, or a constant as one."""
    return value if isinstance(value, Traced) else Traced(lift(value))


def convert(value: Any, to: Type) -> "Traced":
    return Traced(graph.cast(lift(value), to))


def operate(operation: str, to: Type, *operands: "Traced") -> "Traced":
    """An operation of the lane types, whose operands already suit it."""
    return Traced(emit(operation, to, *[operand.node for operand in operands]))


def select(condition: Any, yes: Any, no: Any) -> "Traced":
    """`np.where`."""
    common = graph.promote(lift(yes).type, lift(no).type)
    return operate(
        "select", common, convert(condition, BOOL), convert(yes, common), convert(no, common)
    )


def sloped(value: "Traced", like: "Traced") -> "Traced":
    """`value` with the derivative of `like`, for a formula whose special cases would lose its own."""
    return operate("sloped", value.type, value, convert(like, value.type))


def make_complex(real: "Traced", imag: "Traced") -> "Traced":
    common = graph.promote(real.type, imag.type, WEAK[complex])
    return operate("complex", common, convert(real, common.part), convert(imag, common.part))


def apply(ufunc: Any, *operands: Any) -> Any:
    """What a ufunc of NumPy or SciPy gives."""
    name = ufunc.__name__
    homes = (sys.modules.get(home) for home in ("numpy", "numpy._core.umath", "scipy.special"))
    if name not in UFUNCS or not any(getattr(home, name, None) is ufunc for home in homes):
        raise lacking(name)
    return UFUNCS[name](ufunc, *map(value_of, operands))


def lacking(name: str) -> TraceError:
    return refusal(
        f"samebits has no `{name}` for kernels; write it with the functions that "
        "docs/python-kernels.md lists, or compute it outside the kernel and pass it as an argument"
    )


def _operator(ufunc: np.ufunc, *operands: Any) -> Any:
    """As the ufunc, except that Python's numbers give one of their own."""
    values = list(map(value_of, operands))
    if not all(value.type.weak for value in values):
        return apply(ufunc, *values)
    if ufunc not in (np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.invert):
        values = [convert(x, WEAK[int]) if x.type.kind == "b" else x for x in values]
    if ufunc is np.power and values[0].type.kind == values[1].type.kind == "i":
        values[0] = convert(values[0], WEAK[float]) if _is_fraction(*values) else values[0]
    if ufunc in _OF_INTEGERS and all(x.type.kind == "i" for x in values):
        return _of_integers(ufunc, values)
    result = apply(ufunc, *values)
    weak = [convert(x, Type(x.dtype, True)) for x in (result if ufunc.nout > 1 else [result])]
    return tuple(weak) if ufunc.nout > 1 else weak[0]


def _is_fraction(base: "Traced", exponent: "Traced") -> bool:
    """Python's `10**-3` is a float, and `10**3` an integer."""
    if graph.is_python_argument(exponent.node):
        return graph.is_negative(exponent.node)
    low, high = spans.of(exponent.node)
    if low >= 0 or (high > 0 and spans.of(base.node) in ((1, 1), (-1, -1))):
        return False
    if high > 0:
        raise refusal(
            "this power is an integer or a real by its exponent's sign, which is not known; write "
            "`2.0**k` for a real, or `np.power(2, k)` for an integer"
        )
    return True


def _of_integers(ufunc: np.ufunc, values: list["Traced"]) -> "Traced":
    """An operator on Python's integers. In a loop they have 64 bits, and a power soon needs more."""
    nodes = [x.node for x in values]
    if node := graph.computed(_OF_INTEGERS[ufunc], nodes):
        return Traced(node)
    result = convert(apply(ufunc, *values), WEAK[int])
    bounds = list(map(spans.of, nodes))
    if ufunc is np.power:
        bounds[1] = max(bounds[1][0], 0), max(bounds[1][1], 0)
    span = spans.after(_OF_INTEGERS[ufunc], bounds)
    grows = ufunc is np.power or (ufunc in _OF_WRAPPED and any(map(graph.real_twin, nodes)))
    if grows and not (span and spans.fits(span)):
        # So `x / 2**k` is right for any k.
        rough = apply(ufunc, *[convert(x, graph.F64) for x in values])
        real = select(abs(rough) < 2.0**62, convert(result, graph.F64), rough)
        result = Traced(emit("copy", result.type, result.node, detail=real.node))
    result.node.span = span or result.node.span
    return result


def _unary(ufunc: np.ufunc) -> Callable[["Traced"], "Traced"]:
    return lambda self: _operator(ufunc, self)


def _binary(ufunc: np.ufunc) -> Callable[["Traced", Any], "Traced"]:
    return lambda self, other: _operator(ufunc, self, other)


def _equality(ufunc: np.ufunc) -> Callable[[Any, Any], Any]:
    """A number is known to differ from a string and from `None`, as in `if width == "auto"`."""

    def compare(self: Any, other: Any) -> Any:
        is_other = other is None or isinstance(other, str)
        return NotImplemented if is_other else _operator(ufunc, self, other)

    return compare


def _reflected(ufunc: np.ufunc) -> Callable[["Traced", Any], "Traced"]:
    return lambda self, other: _operator(ufunc, other, self)


def _in_place(ufunc: np.ufunc) -> Callable[["Traced", Any], "Traced"]:
    def update(self: "Traced", other: Any) -> "Traced":
        result: Traced = _operator(ufunc, self, other)
        return result if self.node.scalar else self.store(result)

    return update


def _operators(ufunc: np.ufunc) -> tuple[Callable[["Traced", Any], "Traced"], ...]:
    return _binary(ufunc), _reflected(ufunc), _in_place(ufunc)


def _is_everything(key: Any) -> bool:
    return key is ... or (type(key) in (tuple, slice) and repr(key) in ("()", repr(slice(None))))


class Traced:
    """One element of an array, or a Python number, whose value is not known while tracing."""

    __slots__ = ("_home", "node")
    _is_traced = True

    def __init__(self, node: Node) -> None:
        self.node, self._home = node, graph.thread.block

    @property
    def type(self) -> Type:
        return self.node.type

    @property
    def dtype(self) -> DType:
        return self.node.type.dtype

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """To a user's `isinstance` it is what it stands for, so that the same branch runs."""
        frame = sys._getframe(1)
        while is_library(frame.f_globals.get("__name__")):
            if frame.f_code.co_name not in _ASK_FOR_CALLER or not frame.f_back:
                return type(self)
            frame = frame.f_back
        if self.type.weak:
            return type(self.dtype.type().item())
        return self.dtype.type if self.node.scalar else np.ndarray

    def __repr__(self) -> str:
        return f"<traced {self.type}>"

    def __format__(self, _: str) -> str:
        return repr(self)

    __add__, __radd__, __iadd__ = _operators(np.add)
    __sub__, __rsub__, __isub__ = _operators(np.subtract)
    __mul__, __rmul__, __imul__ = _operators(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _operators(np.true_divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators(np.floor_divide)
    __mod__, __rmod__, __imod__ = _operators(np.remainder)
    __pow__, __rpow__, __ipow__ = _operators(np.power)
    __and__, __rand__, __iand__ = _operators(np.bitwise_and)
    __or__, __ror__, __ior__ = _operators(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _operators(np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _operators(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _operators(np.right_shift)
    __divmod__, __rdivmod__ = _binary(np.divmod), _reflected(np.divmod)
    __lt__, __le__ = _binary(np.less), _binary(np.less_equal)
    __gt__, __ge__ = _binary(np.greater), _binary(np.greater_equal)
    __eq__, __ne__ = _equality(np.equal), _equality(np.not_equal)
    __neg__, __pos__ = _unary(np.negative), _unary(np.positive)
    __abs__, __invert__ = _unary(np.absolute), _unary(np.invert)

    @property
    def real(self) -> "Traced":
        if self.type.kind != "c":
            return self
        return self._view(
            lambda z: Traced(graph.parts(z.node)[0]), lambda x: make_complex(x, self.imag)
        )

    @real.setter
    def real(self, value: Any) -> None:
        part = convert(value, self.type.part)
        self.store(make_complex(part, self.imag) if self.type.kind == "c" else part)

    @property
    def imag(self) -> "Traced":
        if self.type.kind != "c":
            return convert(False, self.type)
        return self._view(
            lambda z: Traced(graph.parts(z.node)[1]), lambda y: make_complex(self.real, y)
        )

    @imag.setter
    def imag(self, value: Any) -> None:
        self.store(make_complex(self.real, convert(value, self.type.part)))

    def conjugate(self) -> "Traced":
        return make_complex(self.real, -self.imag) if self.type.kind == "c" else self.copy()

    conj = conjugate

    def copy(self, order: str = "C") -> "Traced":
        return Traced(self.node)

    def __deepcopy__(self, _: object) -> "Traced":
        return self.copy()

    def astype(self, dtype: Any, *, casting: Any = "unsafe", copy: bool = True) -> "Traced":
        to = type_named(dtype)
        if not np.can_cast(self.dtype, to.dtype, casting):
            raise refusal(f"{self.type} cannot become {to} by the rule {casting!r}")
        return self if to == self.type and not copy else convert(self, to)

    def view(self, dtype: Any) -> "Traced":
        to, kinds = type_named(dtype), {self.type.kind, np.dtype(dtype).kind}
        if to.dtype.itemsize != self.dtype.itemsize or kinds & {"b", "c"}:
            raise refusal(
                f"a kernel cannot view {self.type} as {to}; the types must be integers or reals of one size"
            )

        def viewed(x: Traced, to: Type) -> Traced:
            return operate("view", to, x) if "f" in kinds and len(kinds) > 1 else convert(x, to)

        return self._view(lambda x: viewed(x, to), lambda x: viewed(x, self.type))

    def _view(self, read: "_Map", write: "_Map") -> "Traced":
        return read(self) if self.node.scalar else _View(self, read, write)

    def clip(self, *bounds: Any, **named: Any) -> Any:
        return ROUTINES[np.clip](self, *bounds, **named)

    def round(self, decimals: int = 0) -> Any:
        return ROUTINES[np.round](self, decimals)

    def store(self, value: Any, where: Any = True) -> "Traced":
        """Changes it as a ufunc changes its `out`."""
        value = value_of(value)
        if not np.can_cast(value.dtype, self.dtype, "same_kind"):
            raise refusal(
                f"a result of {value.type} cannot be stored in place in {self.type}; write `x = x + y`"
            )
        return self._assign(value, where)

    def _assign(self, value: Any, where: Any) -> "Traced":
        if self._home is not graph.current():
            raise refusal(
                "a value from outside a loop or a derivative cannot be changed in place inside it; "
                "make it part of the state, or write `y = x + ..`"
            )
        new = convert(value, Type(self.dtype))
        node = (new if where is True else select(where, new, self)).node
        self.node = emit("copy", node.type, node, scalar=False) if node.scalar else node
        return self

    def __getitem__(self, key: Any) -> "Traced":
        if _is_everything(key):
            return self
        return Traced(emit("mask", self.type, self.node, self._mask(key), scalar=False))

    def __setitem__(self, key: Any, value: Any) -> None:
        if _is_everything(key):
            self._assign(value, True)
            return
        node, mask = lift(value), self._mask(key)
        if node.mask:
            node = emit("unmask", node.type, emit("mask", node.type, node, mask))
        self._assign(Traced(node), Traced(mask))

    def _mask(self, key: Any) -> Node:
        if not isinstance(key, Traced) or key.type.kind != "b":
            raise refusal(f"this value cannot be indexed: {_ONE_ELEMENT}")
        return graph.whole(key.node)

    def __array_ufunc__(self, ufunc: Any, method: str, *operands: Any, **options: Any) -> Any:
        if method != "__call__":
            raise refusal(f"`{ufunc.__name__}.{method}` cannot be traced: {_ONE_ELEMENT}")
        outs, where = options.pop("out", ()), options.pop("where", True)
        if (dtype := options.pop("dtype", None)) is not None:
            operands = tuple(convert(x, type_named(dtype)) for x in operands)
        if options or (where is not True and not outs):
            raise refusal(
                f"in a kernel, `{ufunc.__name__}` takes only `dtype`, and `out` with `where`"
            )
        return stored(apply(ufunc, *operands), outs, where)

    def __array_function__(self, function: Any, _: Any, args: Any, kwargs: Any) -> Any:
        if function in ROUTINES:
            return ROUTINES[function](*args, **kwargs)
        name = function.__name__
        if hasattr(np.ndarray, name) or name in _OF_WHOLE_ARRAYS:
            raise refusal(f"`np.{name}` cannot be traced: {_ONE_ELEMENT}")
        raise lacking(f"{function.__module__}.{name}")

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"a traced {self.type} has no attribute {name!r}")
        raise refusal(f"`.{name}` cannot be traced: {_ONE_ELEMENT}")

    def __len__(self) -> NoReturn:
        raise refusal(f"a traced value has no length: {_ONE_ELEMENT}")

    def __iter__(self) -> NoReturn:
        raise refusal(f"a traced value has no items: {_ONE_ELEMENT}")

    def __bool__(self) -> NoReturn:
        raise refusal(
            "the truth of a traced value is not known, and may differ between elements. For `if`, "
            "write `sb.where(condition, yes, no)`; for `while`, `sb.while_loop(condition, step, "
            "state)`; for `and`, `or`, `not` and `a < x < b`, the operators `&`, `|` and `~`; "
            "for `min` and `max`, `np.minimum` and `np.maximum`"
        )

    def __index__(self) -> NoReturn:
        raise refusal(
            "a traced value cannot be a Python integer. For `range`, write `sb.loop(count, step, "
            "state)`; to index an array or a list, make it an `sb.Table`"
        )

    def _not_a_number(self, *_: object) -> NoReturn:
        line = linecache.getline(*users_line())
        name = [*re.findall(r"\bc?math\.(\w+)\(", line), "sin"][0]
        ours = _MATH_NAMES.get(name, f"np.{name}" if hasattr(np, name) else "NumPy's functions")
        raise refusal(
            f"a traced value cannot be a Python number. For `math.{name}`, write `{ours}`; "
            "for `float(x)` or `int(x)`, `x.astype(float)` or `x.astype(int)`; for `round`, "
            "`np.round`; for `complex(x, y)`, `x + 1j * y`"
        )

    __float__ = __int__ = __complex__ = __round__ = _not_a_number
    __floor__ = __ceil__ = __trunc__ = _not_a_number

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise refusal(
            "a traced value cannot be put in a NumPy array, nor index one. To convert it, write "
            "`x.astype(dtype)`; for several values, a tuple; to index an array, annotate its "
            "parameter `sb.Table`, or write `sb.Table(array)[i]`. If another library's function "
            "needs the array, write its formula out"
        )


_Map = Callable[[Traced], Traced]


class _View(Traced):
    """It shares the memory of another value, as `z.real` does, so a change of either is one of both."""

    __slots__ = ("_base", "_found", "_read", "_write")

    def __init__(self, base: Traced, read: _Map, write: _Map) -> None:
        self._base, self._read, self._write, self._home = base, read, write, base._home
        self._found = base.node, read(base).node

    @property
    def node(self) -> Node:
        if self._found[0] is self._base.node:
            return self._found[1]
        return self._read(self._base).node

    @node.setter
    def node(self, node: Node) -> None:
        self._base._assign(self._write(Traced(node)), True)


def copied(tree: Any) -> Any:
    """The same values, for a function whose changes to them must stay its own."""
    leaves: list[Any] = []
    form = trees.flatten(tree, leaves)
    if not any(isinstance(leaf, Traced) for leaf in leaves):
        return tree
    return trees.unflatten(form, [x.copy() if isinstance(x, Traced) else x for x in leaves])


def stored(result: Any, outs: tuple[Any, ...], where: Any = True) -> Any:
    """A ufunc's result, once it has been written to those of `outs` that are given."""
    values = list(result) if isinstance(result, tuple) else [result]
    for at, out in enumerate(outs):
        if isinstance(out, Traced):
            values[at] = out.store(values[at], where)
        elif out is not None:
            raise refusal(
                "a kernel cannot write to an array; return the value, or begin with `np.zeros_like(x)`"
            )
    return tuple(values) if isinstance(result, tuple) else values[0]
