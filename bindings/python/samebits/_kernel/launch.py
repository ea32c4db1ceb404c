"""A finished trace, and its calls with a flat list of arguments."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from .._libraries import library_of
from . import graph
from .graph import U64, WEAK, Block, Node, Source, Type
from .lower import Step, lower


class Kind(NamedTuple):
    """All that a trace knows of an argument."""

    type: Type
    #: The number of a table's axes, or `None` for an argument that broadcasts.
    ndim: int | None = None
    #: Whether it is one of NumPy's scalars.
    scalar: bool = False


def kind_of(x: Any, label: str, is_table: bool = False) -> Kind:
    """`x` is a Python number, or an array of NumPy, CuPy, PyTorch or JAX."""
    if type(x) in WEAK:
        return Kind(WEAK[type(x)])
    if "bfloat16" in str(x.dtype):
        dtype = np.dtype(np.float32)
    else:
        dtype = library.dtype(x) if (library := library_of(x)) else x.dtype
    if (found := graph.working(dtype)) is not None:
        return Kind(found, x.ndim if is_table else None, isinstance(x, np.generic))
    if dtype.kind in "fc":
        advice = "double precision would round it, so convert it with `astype` first"
        raise TypeError(f"{label} is {dtype}; {advice}")
    raise TypeError(f"{label} has dtype {dtype}, but needs numbers")


class Trace(NamedTuple):
    name: str
    #: For each argument: what messages call it, and its kind.
    labels: Sequence[str]
    kinds: Sequence[Kind]
    block: Block
    outputs: Sequence[Node]


@functools.lru_cache(256)
def _launcher(
    name: str, inputs: tuple[tuple[str, str, str], ...], steps: tuple[Step, ...]
) -> _native.Launcher:
    """A trace that comes out as an earlier one did is not compiled again."""
    return _native.Launcher(_native.Formula(name, inputs, steps))


class Launch:
    def __init__(self, trace: Trace, is_shaped: bool) -> None:
        """If it `is_shaped`, its calls have a shape that joins the broadcast."""
        self.trace = trace
        #: The positions of the arrays that broadcast.
        self.arrays = [
            k for k, kind in enumerate(trace.kinds) if kind.ndim is None and not kind.type.weak
        ]
        always = [(Source("value", k), trace.kinds[k].type) for k in self.arrays]
        lowered = lower(trace.block, trace.outputs, always + [(Source("index"), U64)] * is_shaped)
        self.sources = [source for source, _ in lowered.inputs]
        self.is_indexed = Source("index") in self.sources

        def described(source: Source, type: Type) -> tuple[str, str, str]:
            role = source.role if source.role in ("table", "index") else "value"
            if source.role in ("index", "axis"):
                label = f"`shape` of {trace.name}"
            elif source.role == "computed":
                label = f"an integer that {trace.name} computes from its arguments"
            else:
                label = trace.labels[source.argument]
            return role, type.dtype.name, label

        inputs = tuple(described(*each) for each in lowered.inputs)
        self.formula = trace.name, inputs, lowered.steps
        self.launcher = _launcher(*self.formula)
        #: Those that `autograd` has made.
        self.pullbacks: dict[object, Launch] = {}
        #: Those that `fused` has made, by the types of their results.
        self.converted: dict[object, Launch] = {}

    def __getstate__(self) -> dict[str, Any]:
        """A copy can be called, but has no graph from which to derive others."""
        block = Block(None)
        block.computed = self.trace.block.computed
        trace = self.trace._replace(block=block, outputs=())
        return {**vars(self), "trace": trace, "launcher": None, "pullbacks": {}, "converted": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, launcher=_launcher(*state["formula"]))

    def suits(self, arguments: Sequence[Any]) -> bool:
        """Whether the exponents have the signs that they had in the trace."""
        block = self.trace.block
        return all(
            (graph.evaluate(block, source, arguments) < 0) == is_negative
            for source, is_negative in block.signs.items()
        )

    def inputs(self, arguments: Sequence[Any], shape: Any = None) -> list[Any]:
        """What the launcher takes for these arguments."""
        shape = () if shape is None else shape
        computed: list[int] = []

        def given(source: Source) -> Any:
            match source.role:
                case "value" | "table":
                    return arguments[source.argument]
                case "extent":
                    return arguments[source.argument].shape[source.axis]
                case "computed":
                    return computed[source.argument]
                case "index":
                    return shape
            return self._extent(arguments, shape, source.axis)

        for apply, operands in self.trace.block.computed:
            computed.append(apply(*[given(x) if isinstance(x, Source) else x for x in operands]))
        return list(map(given, self.sources))

    def _extent(self, arguments: Sequence[Any], shape: Any, axis: int) -> int:
        whole = np.broadcast_shapes(shape, *[arguments[k].shape for k in self.arrays])
        if len(whole) < -axis:
            raise ValueError(
                f"{self.trace.name} takes indices along {-axis} axes, but its result has the "
                f"shape {whole}; give it `shape=`"
            )
        return int(whole[axis])

    def __call__(self, arguments: Sequence[Any], shape: Any = None, **options: Any) -> Any:
        """One result, or a tuple of several."""
        return self.launcher(*self.inputs(arguments, shape), **options)

    def quickest(self) -> Callable[..., Any]:
        """The same call, with the arguments one by one. On few elements, its every step counts."""
        launcher, order = self.launcher, [source.argument for source in self.sources]
        if all(source.role == "value" for source in self.sources):
            if order == list(range(len(self.trace.kinds))):
                return launcher
            if len(order) > 1:
                pick = operator.itemgetter(*order)
                return lambda *arguments, **options: launcher(*pick(arguments), **options)
        return lambda *arguments, **options: self(arguments, **options)
