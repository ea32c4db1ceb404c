"""Forward differentiation: a block is recorded again, with tangents beside its values.

A tangent is `None` where it is known to be zero. Each value has one for each direction, so that
the directions share its computation and its loops.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from . import graph, trees
from .errors import refusal
from .graph import F64, WEAK, Block, Loop, Node, Type
from .origin import signature_of
from .rows import SIGNATURES, Math
from .rules import Tangent, choose, rule_of, times, total
from .standins import seen
from .table import Table
from .traced import Traced, convert, copied, lift, make_complex, operate


class Dual(NamedTuple):
    value: Node
    tangents: Sequence[Tangent]


def differentiate(
    block: Block, inputs: Sequence[Node], outputs: Sequence[Node]
) -> list[list[tuple[Traced, ...]]]:
    """Records, for each input and output, the derivatives by the input's real and imaginary parts."""
    steps = [
        (k, unit) for k, x in enumerate(inputs) for unit in (1, 1j)[: 1 + (x.type.kind == "c")]
    ]
    seeds = {
        node: [convert(unit, node.type) if inputs[k] is node else None for k, unit in steps]
        for node in inputs
    }
    replay = _Replay(seeds, len(steps))
    replay.block(block)

    def derivatives(k: int, output: Node) -> tuple[Traced, ...]:
        own = [d for d, step in zip(replay[output].tangents, steps, strict=True) if step[0] == k]
        to = output.type if _is_inexact(output) else F64
        return tuple(convert(0 if d is None else d, to) for d in own)

    return [[derivatives(k, output) for output in outputs] for k in range(len(inputs))]


def _is_inexact(node: Node) -> bool:
    return node.type.kind in "fc"


class _Replay:
    def __init__(self, seeds: Mapping[Node, Sequence[Tangent]], directions: int) -> None:
        self.seeds, self.still = seeds, [None] * directions
        self.duals: dict[Node, Dual] = {}
        #: The results of calls and loops.
        self.groups: dict[Node, list[Dual]] = {}

    def __getitem__(self, node: Node) -> Dual:
        """A value from outside the block stays as it is."""
        return self.duals.get(node) or Dual(node, self.still)

    def block(self, block: Block) -> None:
        for node in list(block.nodes):
            arguments = [self[argument] for argument in node.arguments]
            if node.operation == "loop":
                self.groups[node] = self.loop(node.detail, arguments[0].value, arguments[1:])
            elif node.operation == "call":
                self.groups[node] = self.call(node, arguments)
            elif node.operation == "result":
                group = self.groups.get(node.arguments[0])
                self.duals[node] = group[node.detail] if group else self[node]
            elif node.operation != "state":
                dual = self.single(node, arguments)
                self.duals[node] = Dual(dual.value, self.seeds.get(node, dual.tangents))

    def single(self, node: Node, arguments: list[Dual]) -> Dual:
        if node.operation in ("copy", "mask", "unmask"):
            return arguments[0]
        values = [argument.value for argument in arguments]
        if node.operation == "cast":
            value = graph.cast(values[0], node.type)
        elif node.operation == "input":
            value = graph.source(node.detail, node.type)
        elif node.operation == "while":
            value = graph.fresh("while", node.type, *values)
        else:
            value = graph.emit(node.operation, node.type, *values, detail=node.detail)
        if not _is_inexact(node) or not arguments:
            return Dual(value, self.still)
        y, xs = Traced(value), list(map(Traced, values))
        tangents = [
            _tangent(node.operation, y, xs, ds) if any(d is not None for d in ds) else None
            for ds in zip(*[argument.tangents for argument in arguments], strict=True)
        ]
        return Dual(value, _typed(tangents, node.type))

    def call(self, node: Node, arguments: list[Dual]) -> list[Dual]:
        name, tier = node.detail
        takes, gives = SIGNATURES[name]
        xs = [Traced(argument.value) for argument in arguments]
        with graph.entered(graph.current(), tier):
            y = getattr(Math(), name)(*xs)
            ys = y if len(gives) > 1 else (y,)
            columns = []
            for ds in zip(*[argument.tangents for argument in arguments], strict=True):
                if gives == "b" or all(d is None for d in ds):
                    columns.append([None] * len(ys))
                    continue
                if not (rule := rule_of(name, takes)):
                    raise refusal(f"samebits has no derivative of `{name}`")
                tangent = rule(Math(), y, xs, ds)
                columns.append(tangent if len(gives) > 1 else [tangent])
        return [Dual(y.node, _typed([c[k] for c in columns], y.type)) for k, y in enumerate(ys)]

    def loop(self, loop: Loop, count: Node, initial: list[Dual]) -> list[Dual]:
        """The state also carries each tangent that can become other than zero."""
        places = [(k, d) for k in range(len(initial)) for d in range(len(self.still))]
        carried = [(k, d) for k, d in places if initial[k].tangents[d] is not None]

        def pack(duals: Sequence[Dual]) -> list[Node]:
            tangents = [(duals[k].tangents[d], duals[k].value.type) for k, d in carried]
            zeroed = [
                convert(0 if tangent is None else tangent, to).node for tangent, to in tangents
            ]
            return [*[dual.value for dual in duals], *zeroed]

        def unpack(nodes: Sequence[Node]) -> list[Dual]:
            found = dict(zip(carried, map(Traced, nodes[len(initial) :]), strict=True))
            directions = range(len(self.still))
            return [
                Dual(nodes[k], [found.get((k, d)) for d in directions]) for k in range(len(initial))
            ]

        while True:
            start = pack(initial)
            with graph.nested() as block:
                counter = graph.fresh("state", graph.U32)
                state = [graph.fresh("state", node.type) for node in start]
                duals = [Dual(counter, self.still), *unpack(state)]
                self.duals.update(zip(loop.variables, duals, strict=True))
                self.block(loop.block)
                following = [self[node] for node in loop.next]
                moving = {(k, d) for k, d in places if following[k].tangents[d] is not None}
                packed = tuple(pack(following))
            if moving <= set(carried):
                return unpack(
                    graph.close_loop(count, start, Loop(block, (counter, *state), packed))
                )
            carried = sorted(moving.union(carried))


def _typed(tangents: Sequence[Tangent], to: Type) -> list[Tangent]:
    return [None if tangent is None else convert(tangent, to) for tangent in tangents]


def _tangent(operation: str, y: Traced, xs: list[Traced], ds: Sequence[Any]) -> Any:
    """That of an operation of the lane types, of which some operand has one."""
    match operation:
        case "cast":
            return ds[0]
        case "sloped":
            return ds[1]
        case "neg":
            return -ds[0]
        case "add":
            return total(*ds)
        case "sub":
            return total(ds[0], None if ds[1] is None else -ds[1])
        case "mul" | "fma":
            return total(times(xs[1], ds[0]), times(xs[0], ds[1]), *ds[2:])
        case "div":
            change: Any = total(ds[0], times(-y, ds[1]))
            return change / xs[1]
        case "select":
            return choose(xs[0], ds[1], ds[2])
        case "real" | "imag":
            return getattr(ds[0], operation)
        case "complex":
            return operate(
                "complex", y.type, *[convert(0 if d is None else d, xs[0].type) for d in ds]
            )
    raise AssertionError(f"`{operation}` has no derivative")


class Derivative:
    """The function that `sb.grad` makes a kernel of. It runs only while tracing."""

    def __init__(self, function: Callable[..., Any], argnums: Any) -> None:
        self.__wrapped__, self.argnums = function, argnums
        self.__doc__ = (
            f"The derivative of {getattr(function, '__name__', 'a kernel')}, by {argnums!r}."
        )
        self.__name__ = f"grad_{getattr(function, '__name__', 'kernel')}"

    @property
    def __signature__(self) -> inspect.Signature:
        return signature_of(self.__wrapped__)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        bound = self.__signature__.bind(*args, **kwargs)
        bound.apply_defaults()
        given, named = list(bound.args), bound.kwargs
        wanted = self.argnums if isinstance(self.argnums, tuple) else (self.argnums,)
        places = [self._place(each, given, named) for each in wanted]
        inputs: list[Node] = []
        outputs: list[Any] = []
        with graph.nested() as block:
            forms = [self._mark(holder, key, inputs) for holder, key in places]
            form = trees.flatten(seen(self.__wrapped__)(*copied(given), **copied(named)), outputs)
            nodes = [graph.whole(lift(output)) for output in outputs]
        rows = iter(differentiate(block, inputs, nodes))
        by_input = (trees.unflatten(form, map(_gradient, row)) for row in rows)
        found = [trees.unflatten(each, by_input) for each in forms]
        return tuple(found) if isinstance(self.argnums, tuple) else found[0]

    def _place(self, which: int | str, given: list[Any], named: dict[str, Any]) -> tuple[Any, Any]:
        if isinstance(which, str):
            names = list(self.__signature__.parameters)
            return (named, which) if which in named else (given, names.index(which))
        if not -len(given) <= which < len(given):
            raise ValueError(
                f"argnums has {which}, but there are {len(given)} positional arguments"
            )
        return given, which

    @staticmethod
    def _mark(holder: Any, key: Any, inputs: list[Node]) -> trees.Branch | None:
        """Replaces each number in an argument by a copy, by which to differentiate."""
        leaves: list[Any] = []
        form = trees.flatten(holder[key], leaves)
        if any(isinstance(leaf, Table) for leaf in leaves):
            raise refusal("there is no derivative by a table; choose another argument in `argnums`")
        nodes = list(map(lift, leaves))
        reals = [
            x if _is_inexact(x) else graph.cast(x, WEAK[float] if x.type.weak else F64)
            for x in nodes
        ]
        copies = [graph.fresh("copy", node.type, node, scalar=node.scalar) for node in reals]
        inputs.extend(copies)
        holder[key] = trees.unflatten(form, map(Traced, copies))
        return form


def _gradient(derivatives: tuple[Traced, ...]) -> Traced:
    """By a complex argument, a real result has a direction of steepest rise."""
    is_plain = len(derivatives) == 1 or derivatives[0].type.kind == "c"
    return derivatives[0] if is_plain else make_complex(*derivatives)
