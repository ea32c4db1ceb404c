"""From a graph to the list of steps that the compiled part makes a program of."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import graph
from .graph import RANK, Block, Node, Source, Type
from .rows import SIGNATURES

#: The operation, the dtype that it works in, its operands, and what else it needs. Operands count
#: through the values that earlier steps gave.
Step = tuple[str, str, tuple[int, ...], Any]


class Lowered(NamedTuple):
    inputs: tuple[tuple[Source, Type], ...]
    steps: tuple[Step, ...]


def lower(block: Block, outputs: Sequence[Node], always: Iterable[tuple[Source, Type]]) -> Lowered:
    """The inputs begin with `always`, whether or not they are used."""
    lowering = _Lowering(_needed(outputs), always)
    lowering.nodes(block.nodes)
    for output in outputs:
        lowering.step("output", output.type, [output], results=0)
    return Lowered(tuple(lowering.slots), tuple(lowering.steps))


def _passed_as(node: Node) -> Source | None:
    """The launch converts a Python number itself. It checks the range, and needs no `f64`."""
    if node.operation == "cast" and graph.is_python_argument(number := node.arguments[0]):
        return number.detail if RANK[number.type.kind] <= RANK[node.type.kind] else None
    return node.detail if node.operation == "input" else None


def _needed(outputs: Sequence[Node]) -> set[Node]:
    needed, pending = set(), list(outputs)
    while pending:
        node = pending.pop()
        if node not in needed:
            needed.add(node)
            used = node.arguments[:1] if node.operation == "sloped" else node.arguments
            pending.extend(() if _passed_as(node) else used)
            if node.operation == "loop":
                pending.extend(node.detail.next)
                pending.extend(x for x in node.detail.block.nodes if x.operation == "while")
    return needed


def _invariant(block: Block) -> set[Node]:
    """What every step of a loop would compute alike. NVIDIA's assembler would leave it inside."""
    found: set[Node] = set()
    for node in block.nodes:
        is_known = all(x in found or x.block in block.outer for x in node.arguments)
        if is_known and node.operation not in ("state", "while", "loop"):
            found.add(node)
    return found


class _Lowering:
    def __init__(self, needed: set[Node], always: Iterable[tuple[Source, Type]]) -> None:
        self.needed = needed
        self.slots = {each: slot for slot, each in enumerate(always)}
        self.steps: list[Step] = []
        #: The number of each node's value, or of its first.
        self.values: dict[Node, int] = {}
        self.count = 0

    def step(
        self,
        operation: str,
        type: Type,
        operands: Iterable[Node] = (),
        detail: Any = None,
        results: int = 1,
    ) -> int:
        numbers = tuple(self.values[operand] for operand in operands)
        self.steps.append((operation, type.dtype.name, numbers, detail))
        self.count += results
        return self.count - results

    def slot(self, source: Source, type: Type) -> int:
        return self.slots.setdefault((source, Type(type.dtype)), len(self.slots))

    def nodes(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if node in self.needed and node.operation != "state":
                self.values[node] = self.node(node)

    def node(self, node: Node) -> int:
        operation, type, arguments, detail = node.operation, node.type, node.arguments, node.detail
        if source := _passed_as(node):
            return self.step("input", type, detail=self.slot(source, type))
        match operation:
            case "literal":
                value = np.array([detail], type.dtype)
                bits = value.view(f"u{type.part.dtype.itemsize}")
                return self.step(operation, type, detail=tuple(bits.tolist()))
            case "copy" | "mask" | "unmask" | "sloped":
                return self.values[arguments[0]]
            case "cast" if arguments[0].type.dtype == type.dtype:
                return self.values[arguments[0]]
            case "result":
                return self.values[arguments[0]] + int(detail)
            case "read" if isinstance(detail, bytes):
                return self.step("read_constant", type, arguments, detail)
            case "read":
                return self.step(operation, type, arguments, self.slot(detail, type))
            case "call":
                return self.step(operation, type, arguments, detail, len(SIGNATURES[detail[0]][1]))
            case "while":
                return self.step(operation, type, arguments, results=0)
            case "loop":
                invariant = _invariant(detail.block)
                self.nodes(x for x in detail.block.nodes if x in invariant)
                first = self.step(operation, type, arguments, results=len(arguments))
                self.values.update((x, first + k) for k, x in enumerate(detail.variables))
                self.nodes(x for x in detail.block.nodes if x not in invariant)
                return self.step("end", type, detail.next, results=len(detail.next))
        return self.step(operation, type, arguments)
