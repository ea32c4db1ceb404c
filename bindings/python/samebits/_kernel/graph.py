"""What a trace records: typed nodes, in nested blocks. It knows no promotion but that of constants.

| Operation | Arguments | Detail |
|---|---|---|
| `input` | | Its `Source` |
| `literal` | | A Python number |
| `read` | A position | The table's `Source`, or its bytes |
| `call` | A math function's | Its name and tier |
| `loop` | The count, and the first state | A `Loop` |
| `result` | A `call` or `loop` | Which of its results |
| `state`, `while` | None; the condition for going on | |
| `copy`, `mask`, `unmask` | The value that they stand for, and a `mask`'s condition | For a `copy` of an integer that may have wrapped, its value as a real |
| `sloped` | The value that it stands for, and the one whose derivative it has | |

All others are operations of the lane types, which `script/operation.rs` in the core lists.
"""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .errors import refusal

DType = np.dtype[Any]

#: Python's loops are unrolled, and compilers would take minutes for more.
MOST_NODES = 50_000
MOST_DEPTH = 16
#: A GPU's kernel takes only so many parameters.
_MOST_COMPUTED = 64
#: No loop takes more steps.
MOST_STEPS = 2**32 - 1


class Type(NamedTuple):
    dtype: DType
    #: Whether it is a Python number, which adapts to the arrays beside it.
    weak: bool = False

    @property
    def kind(self) -> str:
        return self.dtype.kind

    @property
    def part(self) -> "Type":
        """The type of its real part."""
        return Type(np.empty(0, self.dtype).real.dtype, self.weak)

    def __str__(self) -> str:
        return f"Python {type(self.dtype.type().item()).__name__}" if self.weak else str(self.dtype)


BOOL, I32, U32, I64, U64, F32, F64 = (
    Type(np.dtype(name)) for name in ("?", "i4", "u4", "i8", "u8", "f4", "f8")
)
WEAK = {kind: Type(np.dtype(kind), True) for kind in (bool, int, float, complex)}
#: A type can hold, at least roughly, the numbers of the kinds that rank no higher.
RANK = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}


def working(dtype: DType) -> Type | None:
    """The type in which a kernel holds values of this dtype, if there is one."""
    if dtype.kind not in RANK or dtype.itemsize > (16 if dtype.kind == "c" else 8):
        return None
    return F32 if dtype.name == "float16" else Type(np.dtype(dtype.name))


def promote(*types: Type) -> Type:
    """NumPy 2's common type. It is never weak."""
    return Type(np.result_type(*[t.dtype.type().item() if t.weak else t.dtype for t in types]))


class Source(NamedTuple):
    """Where a launch finds an input."""

    #: `value` or `table`, an `extent` of a table, the element's `index`, an `axis` of the result,
    #: or an integer that is `computed` by Python.
    role: str
    argument: int = 0
    axis: int = 0


class Computed(NamedTuple):
    """An operator on Python's integers, which each call applies itself, so that they cannot overflow."""

    operator: Callable[..., int]
    operands: tuple[Source | int, ...]


class Node:
    __slots__ = ("arguments", "block", "detail", "mask", "operation", "scalar", "span", "type")

    operation: str
    type: Type
    arguments: tuple["Node", ...]
    detail: Any
    block: "Block"
    #: Whether NumPy would have a scalar here, which `+=` replaces and does not change.
    scalar: bool
    #: The `mask` of `x[mask]`, if it follows from one. NumPy would have only those elements.
    mask: "Node | None"
    #: The least and greatest value of a Python integer, where they are known.
    span: tuple[int, int] | None


class Block:
    """A whole trace, a loop's step, or a function that is being differentiated."""

    def __init__(self, outer: "Block | None") -> None:
        #: The blocks around it, outermost first.
        self.outer: tuple[Block, ...] = (*outer.outer, outer) if outer else ()
        self.nodes: list[Node] = []
        self.known: dict[object, Node] = {}
        #: In the outermost block, the nodes of all.
        self.size = 0
        #: In the outermost block, the number of each `computed` input.
        self.computed: dict[Computed, int] = {}
        #: In the outermost block, the arguments that are Python's integers, by their positions.
        self.integers: dict[int, int] = {}
        #: In the outermost block, whether each input whose sign the trace has used is negative.
        self.signs: dict[Source, bool] = {}


class Loop(NamedTuple):
    block: Block
    #: The counter, and then the state.
    variables: tuple[Node, ...]
    next: tuple[Node, ...]


class _Thread(threading.local):
    block: Block | None = None
    #: That of the functions which name none. `None` is the launch's.
    tier: str | None = None


thread = _Thread()


@contextlib.contextmanager
def entered(block: Block, tier: str | None) -> Iterator[Block]:
    before = thread.block, thread.tier
    thread.block, thread.tier = block, tier
    try:
        yield block
    finally:
        thread.block, thread.tier = before


def current() -> Block:
    if thread.block is None:
        raise refusal(
            "this needs a kernel that is being traced, on this thread; use it in a function that has "
            "`@sb.kernel`, and let traced values out only as that function's results"
        )
    return thread.block


def nested() -> contextlib.AbstractContextManager[Block]:
    if len(current().outer) >= MOST_DEPTH:
        raise refusal(f"loops and derivatives nest at most {MOST_DEPTH} deep")
    return entered(Block(current()), thread.tier)


def visible(node: Node) -> Node:
    """The same node, if it can be used here."""
    block = current()
    if node.block is not block and node.block not in block.outer:
        raise refusal(
            "a traced value is used outside the loop, derivative or call that made it; a value leaves "
            "a loop only in its state, and a function only as its result"
        )
    return node


def whole(node: Node) -> Node:
    """The same node, if it can be used here and every element has it."""
    if node.mask:
        raise refusal(
            "`x[mask]` has fewer elements than `x`, and can only be assigned to `y[mask]`; "
            "write `np.where(mask, x, 0)`"
        )
    return visible(node)


def emit(
    operation: str, type: Type, *arguments: Node, detail: Any = None, scalar: bool | None = None
) -> Node:
    """A node of the current block, or an equal one that is already visible."""
    block, arguments = current(), tuple(map(visible, arguments))
    blocks = (*block.outer, block)
    # `repr` tells -0.0 from 0.0, and takes a NaN to be itself.
    key = operation, type, arguments, repr(detail) if operation == "literal" else detail, scalar
    for each in blocks:
        if key in each.known:
            return each.known[key]
    blocks[0].size += 1
    if blocks[0].size > MOST_NODES:
        raise refusal(
            f"a kernel has at most {MOST_NODES:,} operations; Python's loops are unrolled, so write "
            "a long one with `sb.loop`"
        )
    masks = {argument.mask for argument in arguments} - {None}
    if operation == "mask":
        masks.add(arguments[1])
    if len(masks) > 1:
        raise refusal("these values were picked by different masks; write `np.where` instead")

    node = Node()
    node.operation, node.type, node.arguments, node.detail = operation, type, arguments, detail
    node.block = blocks[0] if operation in ("input", "literal") else block
    node.scalar = all(argument.scalar for argument in arguments) if scalar is None else scalar
    node.mask = masks.pop() if masks and operation != "unmask" else None
    node.span = None
    node.block.nodes.append(node)
    node.block.known[key] = node
    return node


def literal(value: Any, type: Type) -> Node:
    """A weak one keeps all its digits. Another raises OverflowError where NumPy does."""
    number = (
        type.dtype.type().item().__class__(value) if type.weak else type.dtype.type(value).item()
    )
    return emit("literal", type, detail=number)


def source(origin: Source, type: Type) -> Node:
    return emit("input", type, detail=origin, scalar=type.weak or origin.role in ("extent", "axis"))


def is_python_argument(node: Node) -> bool:
    """Whether it is a Python number that the launch can pass in any type that holds it."""
    return node.operation == "input" and node.type.weak


def computed(operator: Callable[..., int], operands: Sequence[Node]) -> Node | None:
    """The input that holds the result, if the operands are Python's integers that a call knows."""
    known = (*current().outer, current())[0].computed
    is_known = all(x.type == WEAK[int] and x.operation in ("input", "literal") for x in operands)
    if not is_known or len(known) >= _MOST_COMPUTED:
        return None
    number = known.setdefault(Computed(operator, tuple(x.detail for x in operands)), len(known))
    return source(Source("computed", number), WEAK[int])


def evaluate(block: Block, origin: Source | int, arguments: Any) -> int:
    """A Python integer that a call knows."""
    entries = list(block.computed)

    @functools.cache
    def value(x: Source | int) -> Any:
        if not isinstance(x, Source):
            return x
        if x.role == "value":
            return arguments[x.argument]
        return entries[x.argument].operator(*map(value, entries[x.argument].operands))

    return int(value(origin))


def is_negative(node: Node) -> bool:
    """Of an input that is a Python integer. The trace then serves only calls with the same answer."""
    root = node.block
    return root.signs.setdefault(node.detail, evaluate(root, node.detail, root.integers) < 0)


def real_twin(node: Node) -> Node | None:
    """The value, as a real, of an integer that may have wrapped."""
    return node.detail if node.operation == "copy" and isinstance(node.detail, Node) else None


def narrowest(node: Node) -> Node:
    """The integer of which it is only a wider copy, or else itself."""
    if node.operation == "cast" and node.type.kind in "iu":
        (inner,) = node.arguments
        fits = inner.type.kind in "iu" and np.can_cast(inner.type.dtype, node.type.dtype)
        if fits and not is_python_argument(inner):
            return narrowest(inner)
    return node


def cast(node: Node, type: Type) -> Node:
    """As `astype`, but a real that does not fit an integer saturates."""
    if node.type == type:
        return node
    if type.kind in "fc" and (twin := real_twin(node)):
        return cast(twin, type)
    node = narrowest(node)
    have, want = node.type.kind, type.kind
    if node.type == type:
        return node
    if node.operation == "literal" and RANK[have] <= RANK[want]:
        keeps = node.type.weak or type.weak
        value = node.detail if keeps else np.array(node.detail, node.type.dtype).astype(type.dtype)
        return literal(value, type)
    if node.type.dtype == type.dtype or (have == want and is_python_argument(node)):
        return emit("cast", type, node)
    if want == "b":
        zero = literal(0, node.type.part)
        zeros = [emit("eq", type, part, zero) for part in parts(node)]
        return emit("not", type, emit("and", type, *zeros) if have == "c" else zeros[0])
    if want == "c":
        real, imag = (*parts(node), literal(0, type.part))[:2]
        return emit("complex", type, cast(real, type.part), cast(imag, type.part))
    return cast(parts(node)[0], type) if have == "c" else emit("cast", type, node)


def parts(node: Node) -> tuple[Node, ...]:
    """The real and imaginary parts of a complex value, or any other itself."""
    if node.type.kind != "c":
        return (node,)
    if node.operation == "complex":
        return node.arguments
    return emit("real", node.type.part, node), emit("imag", node.type.part, node)


def fresh(operation: str, type: Type, *arguments: Node, scalar: bool = False) -> Node:
    """A node that equals no other."""
    return emit(operation, type, *arguments, detail=object(), scalar=scalar or type.weak)


def results(node: Node, types: Sequence[Type]) -> list[Node]:
    return [emit("result", type, node, detail=k) for k, type in enumerate(types)]


def close_loop(count: Node, initial: Sequence[Node], loop: Loop) -> list[Node]:
    """The last state of a loop whose block has ended."""
    node = emit("loop", U32, count, *initial, detail=loop, scalar=False)
    types = [value.type for value in initial]
    return [emit("result", t, node, detail=k, scalar=t.weak) for k, t in enumerate(types)]
