"""The object that `@sb.kernel` makes: it traces a function for each kind of call, and launches that."""

import contextlib
import functools
import inspect
import operator
import sys
import uuid
from collections.abc import Callable, Sequence
from types import FunctionType, MethodType
from typing import Any, NamedTuple

import numpy as np

from .. import _labels, _native
from .._libraries import library_of, needs_gradient, uncompiled
from . import arguments, autograd, fused, graph, rows, standins, table, trees
from .arguments import Layout
from .derivative import Derivative
from .errors import refusal
from .graph import Block, Source, thread
from .launch import Kind, Launch, Trace, kind_of
from .origin import signature_of
from .table import Table
from .traced import Traced, copied, lift
from .watch import Watch

_OPTIONS = frozenset(["out", "tier", "device", "threads", "shape"])
#: Of each kernel. More come from arguments such as new functions, which must not be kept for ever.
_MOST_TRACES = 64


class _Known(NamedTuple):
    launch: Launch
    #: That of the function's result.
    form: trees.Branch | None
    watch: Watch

    def shaped(self, results: Any) -> Any:
        """The launch's results in the form of the function's."""
        if self.form is None:
            return results
        return trees.unflatten(self.form, results if isinstance(results, tuple) else [results])

    def quickest(self, args: Sequence[Any]) -> Callable[..., Any]:
        """The call for plain arguments of the same classes as these."""
        run = self.launch.quickest()

        @uncompiled
        def of_tensors(*args: Any, **options: Any) -> Any:
            if any(map(needs_gradient, args)):
                return autograd.call(self.launch, args, **options)
            return run(*args, **options)

        flat = of_tensors if any(hasattr(x, "requires_grad") for x in args) else run
        return (
            flat
            if self.form is None
            else lambda *args, **options: self.shaped(flat(*args, **options))
        )


def _is_plain(x: Any) -> bool:
    """Whether its class, dtype and number of axes tell how a launch takes it."""
    return (
        type(x) in (int, float, complex, np.ndarray)
        or isinstance(x, np.generic)
        or bool(library_of(x))
    )


def _reduction(name: str) -> Callable[..., Any]:
    def reduce(self: "Kernel", /, *args: Any, **kwargs: Any) -> Any:
        return self._reduced(name, args, kwargs)

    reduce.__name__, reduce.__qualname__ = name, f"Kernel.{name}"
    reduce.__doc__ = (
        f"`sb.{name}` of each result. It takes the kernel's arguments, and those options."
    )
    return reduce


class Kernel(_native.Shortcuts):
    """Makes a function of numbers a kernel, which is fused and gives the same bits on every device.

    The function computes one element, with operators and the functions of NumPy and samebits. It is
    traced once for each combination of argument types. Arrays broadcast as those of a ufunc do,
    unless their parameter is annotated `sb.Table`.

    A call also takes `out`, `tier`, `device` and `threads`, as the math functions do, and `shape`,
    which joins the broadcast. A parameter of the function hides the option of its name.
    """

    __module__ = "samebits"
    __wrapped__: Callable[..., Any]
    __name__: str
    _thread = thread

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise TypeError(f"a kernel is made of a function, not of {function!r}")
        functools.update_wrapper(self, function, updated=())
        self.__name__ = str(getattr(function, "__name__", "kernel"))
        self._read_signature()
        self._known: dict[object, list[_Known]] = {}
        #: For calls with only plain numbers and arrays; the base class describes it.
        self._shortcuts: dict[object, tuple[object, dict[object, object]]] = {}

    def _read_signature(self) -> None:
        self.__signature__ = signature_of(self.__wrapped__)
        self._defaults = getattr(self.__wrapped__, "__defaults__", None)
        self._tables = arguments.table_parameters(self.__signature__)
        self._options = _OPTIONS.difference(self.__signature__.parameters)
        parameters = self.__signature__.parameters.values()
        self._positionals = [p for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]

    @uncompiled
    def _call(self, /, *args: Any, **kwargs: Any) -> Any:
        if len(more := self._by_position(args, kwargs)) > len(args):
            return self(*more, **kwargs)
        keywords, options = tuple(kwargs), self._take_options(kwargs)
        bound = self._bind(args, kwargs)
        if self._is_inlined(bound):
            return self._inline(bound, **options)
        layout, numbers = arguments.part(bound.arguments, self._tables)
        call = _Call(self, layout)
        results = call.of_any(numbers, options)
        call.has_returned = True
        assert call.known
        is_flat = len(numbers) == len(layout.leaves) == len(args) and not kwargs
        is_plain = all(map(operator.is_, args, numbers)) and all(map(_is_plain, args))
        # A shortcut looks at no values.
        is_general = not call.known.launch.trace.block.signs
        if is_flat and is_plain and is_general and options.get("shape", ()) is not None:
            self._add_shortcut(args, keywords, call.known)
        return call.known.shaped(results)

    def _add_shortcut(self, args: Sequence[Any], keywords: Sequence[str], known: _Known) -> None:
        kinds = list(enumerate(known.launch.trace.kinds))
        probes = [(k, "dtype") for k, kind in kinds if not kind.type.weak]
        probes += [(k, "ndim") for k, kind in kinds if kind.ndim is not None]
        key = (*map(type, args), *keywords)
        launches = self._shortcuts.setdefault(key, (tuple(probes), {}))[1]
        found = tuple(getattr(args[k], name) for k, name in probes)
        launches[found] = known.watch.holds, known.quickest(args)

    def _by_position(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, ...]:
        """Moves keywords and defaults to their positions, as far as they are there."""
        self._check_defaults()
        for parameter in self._positionals[len(args) :]:
            is_named = parameter.name in kwargs and parameter.kind != parameter.POSITIONAL_ONLY
            if not is_named and parameter.default is parameter.empty:
                break
            args += (kwargs.pop(parameter.name) if is_named else parameter.default,)
        return args

    def _check_defaults(self) -> None:
        if getattr(self.__wrapped__, "__defaults__", None) is not self._defaults:
            self._read_signature()

    def _take_options(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        return {name: kwargs.pop(name) for name in self._options.intersection(kwargs)}

    def _bind(self, args: Sequence[Any], kwargs: dict[str, Any]) -> inspect.BoundArguments:
        self._check_defaults()
        try:
            bound = self.__signature__.bind(*args, **kwargs)
        except TypeError as error:
            raise TypeError(f"{self.__name__}{self.__signature__}: {error}") from None
        bound.apply_defaults()
        return bound

    def _is_inlined(self, bound: inspect.BoundArguments) -> bool:
        """In another kernel it is, unless it is given whole arrays, from which to make constants."""
        if thread.block is None:
            return False
        leaves: list[Any] = []
        trees.flatten(
            [x for name, x in bound.arguments.items() if name not in self._tables], leaves
        )
        is_traced = any(isinstance(x, Traced | Table) for x in leaves)
        return is_traced or not any(getattr(x, "ndim", 0) for x in leaves)

    def _inline(self, bound: inspect.BoundArguments, tier: str | None = None, **others: Any) -> Any:
        if named := [name for name, value in others.items() if value is not None]:
            raise refusal(f"inside another kernel, {self.__name__} takes no `{named[0]}`")
        for name in self._tables:
            if bound.arguments[name] is not None:
                bound.arguments[name] = Table(bound.arguments[name])
        with graph.entered(graph.current(), rows.checked(tier) or thread.tier):
            return standins.seen(self.__wrapped__)(*copied(bound.args), **copied(bound.kwargs))

    def _kinds(self, layout: Layout, numbers: Sequence[Any]) -> tuple[Kind, ...]:
        tables = [role == "table" for role in layout.roles]
        return tuple(map(kind_of, numbers, layout.labels(self.__name__), tables))

    def _specialized(
        self,
        layout: Layout,
        numbers: Sequence[Any],
        is_shaped: bool,
        kinds: tuple[Kind, ...] | None = None,
    ) -> _Known:
        kinds = self._kinds(layout, numbers) if kinds is None else kinds
        key = layout, kinds, is_shaped
        # They differ in the signs of their exponents.
        variants = self._known.get(key, [])
        known = next((each for each in variants if each.launch.suits(numbers)), None)
        if known is None or not known.watch.holds():
            others = [each for each in variants if each is not known][-_MOST_TRACES:]
            known = _native.with_standard_floats(self._trace, layout, kinds, numbers, is_shaped)
            if len(self._known) >= _MOST_TRACES:
                self._known, self._shortcuts = {}, {}
            self._known[key] = [*others, known]
        return known

    def _trace(
        self, layout: Layout, kinds: Sequence[Kind], numbers: Sequence[Any], is_shaped: bool
    ) -> _Known:
        def parameter(k: int, kind: Kind) -> Any:
            if kind.ndim is not None:
                return table.parameter(k, kind.type, kind.ndim)
            node = graph.source(Source("value", k), kind.type)
            return Traced(graph.emit("copy", kind.type, node, scalar=True) if kind.scalar else node)

        roots = self.__wrapped__, *layout.fixed, *trees.kinds(layout.form)
        leaves: list[Any] = []
        with (
            graph.entered(Block(None), None) as block,
            standins.enabled(not Watch(*roots).compares_identities),
        ):
            block.integers = {k: x for k, x in enumerate(numbers) if type(x) is int}
            named = layout.filled(parameter(*each) for each in enumerate(kinds))
            bound = inspect.BoundArguments(self.__signature__, named)
            form = trees.flatten(
                standins.seen(self.__wrapped__)(*bound.args, **bound.kwargs), leaves
            )
            outputs = self._outputs(leaves)
        labels = layout.labels(self.__name__)
        launch = Launch(Trace(self.__name__, labels, kinds, block, outputs), is_shaped)
        # What the function changes itself, such as a count of its calls, is no cause to trace it again.
        return _Known(launch, form, Watch(*roots))

    def _outputs(self, leaves: Sequence[Any]) -> list[graph.Node]:
        definition = getattr(inspect.unwrap(self.__wrapped__), "__code__", None)
        for leaf in leaves or [()]:
            is_number = isinstance(leaf, int | float | complex | np.number | np.bool)
            if not is_number and not isinstance(leaf, Traced) and getattr(leaf, "ndim", None) != 0:
                raise refusal(
                    f"{self.__name__} must return numbers, or a tuple of them, not {leaf!r}",
                    definition,
                )
        return [graph.whole(lift(leaf)) for leaf in leaves]

    @uncompiled
    def _reduced(self, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        own = {"axis", "keepdims", "ddof"}.difference(self.__signature__.parameters)
        reduction = {key: kwargs.pop(key) for key in own.intersection(kwargs)}
        known, numbers, options = self._prepared(args, kwargs)
        return known.shaped(fused.reduce(name, known.launch, numbers, reduction, **options))

    def _prepared(
        self, args: Sequence[Any], kwargs: dict[str, Any]
    ) -> tuple[_Known, list[Any], dict[str, Any]]:
        """The trace, the launch's arguments and the options of a call whose results are not stored."""
        options = self._take_options(kwargs)
        self._check_class(args)
        layout, numbers = arguments.part(self._bind(args, kwargs).arguments, self._tables)
        if sum(map(_labels.is_container, numbers)) > 1:
            raise TypeError(
                f"the labels of {self.__name__}'s arguments would not be aligned; call the kernel and "
                "use its result, or align them and give `numpy.asarray` of each"
            )
        numbers = list(map(arguments.typed, numbers))
        return (
            self._specialized(layout, numbers, options.get("shape") is not None),
            numbers,
            options,
        )

    def _check_class(self, args: Sequence[Any]) -> None:
        """From Python 3.13, `classmethod` hands out a kernel's methods without binding them."""
        *owner, name = getattr(self, "__qualname__", "").split(".")
        is_member = owner and owner[-1] != "<locals>"
        takes_class = is_member and list(self.__signature__.parameters)[:1] == ["cls"]
        if takes_class and args and not isinstance(args[0], type):
            raise refusal(
                f"the methods of the class method `{name}` need the class as their first argument"
            )

    sum, mean, var, std = map(_reduction, ["sum", "mean", "var", "std"])
    norm, min, max, argmin, argmax = map(_reduction, ["norm", "min", "max", "argmin", "argmax"])

    @uncompiled
    def add_at(self, target: Any, /, *args: Any, **kwargs: Any) -> None:
        """As `sb.add_at(target, index, value)`, for a kernel that returns `(index, value)`."""
        known, numbers, options = self._prepared(args, kwargs)
        fused.add_at(target, known.launch, numbers, **options)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else BoundKernel(self, instance)

    def __repr__(self) -> str:
        return f"<samebits kernel {self.__name__}{self.__signature__}>"

    def __reduce__(self) -> tuple[Any, ...]:
        function = self.__wrapped__
        if isinstance(function, FunctionType) and _found_by_name(function) is self:
            return _unpickled, (self._pickled,)
        return Kernel, (function,)

    @functools.cached_property
    def _pickled(self) -> FunctionType:
        """The kernel has taken its function's name, so this copy has one by which it can be found.

        Then each pickler keeps its own rule for functions: `pickle` refers to it, and cloudpickle
        sends it whole if it is from a script or a notebook.
        """
        f: Any = self.__wrapped__
        copy = FunctionType(f.__code__, f.__globals__, f.__name__, f.__defaults__, f.__closure__)
        for name in ("__module__", "__doc__", "__annotations__", "__kwdefaults__", "__dict__"):
            setattr(copy, name, getattr(f, name))
        copy.__qualname__ = f"{f.__qualname__}._pickled"
        return copy


class BoundKernel:
    """A kernel that is a method, with its instance. Python's own would bind only the call."""

    def __init__(self, kernel: Kernel, instance: object) -> None:
        self.__func__, self.__self__ = kernel, instance
        self.__wrapped__ = MethodType(kernel, instance)
        self.__doc__ = kernel.__doc__

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self.__wrapped__)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.__func__(self.__self__, *args, **kwargs)

    def add_at(self, target: Any, /, *args: Any, **kwargs: Any) -> None:
        self.__func__.add_at(target, self.__self__, *args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.__func__, name)
        is_public_method = name[0] != "_" and isinstance(found, MethodType)
        return functools.partial(found, self.__self__) if is_public_method else found

    def __eq__(self, other: object) -> bool:
        return isinstance(other, BoundKernel) and self.__wrapped__ == other.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return f"<samebits kernel {self.__name__}{self.__signature__} of {self.__self__!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return BoundKernel, (self.__func__, self.__self__)


def _found_by_name(function: FunctionType) -> object:
    found: object = sys.modules.get(function.__module__)
    for name in function.__qualname__.removesuffix("._pickled").split("."):
        found = getattr(found, name, None)
    return found


def _unpickled(function: FunctionType) -> Kernel:
    found: Any = _found_by_name(function)
    kernel: Kernel = found if getattr(found, "_pickled", None) is function else Kernel(function)
    return kernel


class _Indexed(Exception):
    """A kernel has shown that it takes its element's index, which is not known before it is traced."""


class _Call:
    """A kernel as a function of a flat list of numbers and then a shape. Dask's tasks hold one."""

    def __init__(self, kernel: Kernel, layout: Layout) -> None:
        self.kernel, self.layout, self.__name__ = kernel, layout, kernel.__name__
        #: The trace of its latest launch.
        self.known: _Known | None = None
        #: Whether the user's call is over, so that any more launches are those of a lazy result.
        self.has_returned = False
        #: Those of the user's call. Later ones use them, whatever has become of the globals.
        self._launches: dict[tuple[Kind, ...], Launch] = {}
        self._is_in_pieces = False

    def __reduce__(self) -> tuple[Any, ...]:
        # Dask takes calls that pickle alike for one, and may look before there is a trace.
        state = {"has_returned": True, "_launches": self._launches}
        return _Call, (self.kernel, self.layout), state if self._launches else {"_id": self._id}

    @functools.cached_property
    def _id(self) -> uuid.UUID:
        return uuid.uuid4()

    def __call__(self, *given: Any, **options: Any) -> Any:
        *numbers, shape = given
        return self.of_any(numbers, {**options, "shape": shape})

    def of_any(self, numbers: Sequence[Any], options: dict[str, Any]) -> Any:
        """One result, or a tuple of several."""
        options = dict(options)
        shape = options.pop("shape", None)
        if any(_labels.is_container(x) for x in numbers):
            return self._of_containers(numbers, shape, options)
        numbers = list(map(arguments.typed, numbers))
        launch = self._launch(numbers, shape is not None)
        if self._is_in_pieces and launch.is_indexed and shape is None:
            raise _Indexed
        return autograd.call(launch, numbers, shape=shape, **options)

    def _launch(self, numbers: Sequence[Any], is_shaped: bool) -> Launch:
        def traced(kinds: tuple[Kind, ...]) -> _Known:
            return self.kernel._specialized(self.layout, numbers, is_shaped, kinds)

        kinds = self.kernel._kinds(self.layout, numbers)
        key = tuple(kind._replace(scalar=False) for kind in kinds)
        if not self.has_returned:
            self.known = traced(kinds)
            self._launches[key] = self.known.launch
            return self.known.launch
        if key in self._launches:
            return self._launches[key]
        for launch in self._launches.values():
            if traced(tuple(launch.trace.kinds)).launch.formula != launch.formula:
                raise refusal(
                    f"what {self.__name__} reads has changed since its lazy result was made, and a "
                    "chunk has another dtype than Dask declared; convert the collection with "
                    "`astype`, or pass what changes as an argument",
                    getattr(inspect.unwrap(self.kernel), "__code__", None),
                )
        return traced(kinds).launch

    def _of_containers(self, numbers: Sequence[Any], shape: Any, options: dict[str, Any]) -> Any:
        if shape is None:
            self._is_in_pieces = True
            with contextlib.suppress(_Indexed):
                return _labels.dispatch(
                    self, [*numbers, None], options, [*self.layout.roles, "table"]
                )
            shape = ()
        return _labels.dispatch(self, [*numbers, shape], options, [*self.layout.roles, "index"])


def grad(function: Callable[..., Any], argnums: int | str | Sequence[int | str] = 0) -> Kernel:
    """The derivative of a kernel or function by one of its arguments, as a kernel of the same ones.

    `argnums` is the argument's position or name. A tuple of them gives a tuple of derivatives. Each
    element is differentiated on its own, so the result has the shape of the function's.
    """
    if not callable(function):
        raise TypeError(f"`grad` takes a kernel or a function, not {function!r}")
    wanted = tuple(argnums) if isinstance(argnums, tuple | list) else (argnums,)
    parameters = signature_of(function).parameters
    kinds = [parameter.kind for parameter in parameters.values()]
    count = sum(kind <= inspect.Parameter.POSITIONAL_OR_KEYWORD for kind in kinds)
    for each in wanted or [()]:
        is_position = isinstance(each, int | np.integer) and not isinstance(each, bool)
        if not is_position and not isinstance(each, str):
            raise TypeError(
                f"argnums must be a position or a name, or a tuple of them, not {argnums!r}"
            )
        is_open = is_position and inspect.Parameter.VAR_POSITIONAL in kinds
        if not is_open and each not in (*parameters, *range(-count, count)):
            raise ValueError(
                f"argnums has {each!r}, but the parameters are ({', '.join(parameters)})"
            )
    return Kernel(Derivative(function, wanted if isinstance(argnums, tuple | list) else argnums))
