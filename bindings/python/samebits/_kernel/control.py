"""Choices and loops. Outside a kernel they work on arrays, so that its function also runs unfused."""

import contextlib
import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from . import graph, spans, trees
from .decorator import Kernel
from .errors import refusal
from .graph import BOOL, I32, MOST_STEPS, RANK, U32, WEAK, Node, Type
from .rows import saturate
from .standins import seen
from .traced import Traced, convert, lift, operate, select, value_of
from .watch import Watch

_State = TypeVar("_State")


@Kernel
def where(condition: Any, yes: Any, no: Any) -> Any:
    """`yes` where the condition holds, and `no` elsewhere, as `np.where`.

    They may also be tuples, dictionaries or dataclasses of one form. Both are computed.
    """
    first: list[Any] = []
    form = trees.flatten(yes, first)
    second = trees.leaves_like(form, no)
    if second is None:
        raise refusal(
            f"`where` needs values of one form, not {trees.describe(yes)} and {trees.describe(no)}"
        )
    return trees.unflatten(
        form, [select(condition, *pair) for pair in zip(first, second, strict=True)]
    )


@Kernel
def fma(a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, rounded once. Each part of a complex result takes two such steps."""
    common = graph.promote(lift(a).type, lift(b).type, lift(c).type, WEAK[float])
    return operate("fma", common, *[convert(x, common) for x in (a, b, c)])


def loop(count: Any, step: Callable[[Any, _State], _State], state: _State) -> _State:
    """The state after `state = step(counter, state)` for each counter in `range(count)`.

    The count may differ between elements. The state is a value, or a tuple, dictionary or dataclass
    of them, and keeps its form and its types. A Python number in it takes the type that the step
    gives it.
    """
    if graph.thread.block is None:
        if not getattr(count, "ndim", 0):
            for counter in range(operator.index(count)):
                state = step(counter, state)
            return state
        for counter in range(int(count.max()) if 0 not in count.shape else 0):
            state = where(counter < count, step(counter, state), state)
        return state
    with _without_draws(step):
        return _traced_loop(_count(value_of(count)), None, seen(step), state)


def while_loop(
    condition: Callable[[_State], Any], step: Callable[[_State], _State], state: _State
) -> _State:
    """The state after `state = step(state)` for as long as `condition(state)` holds.

    Each element leaves on its own, at the latest after 2^32 - 1 steps. The state is as for `loop`.
    """
    if graph.thread.block is None:
        while True:
            going = condition(state)
            is_array = getattr(going, "ndim", 0) > 0
            if not (going.any() if is_array else going):
                return state
            state = where(going, step(state), state) if is_array else step(state)
    most = graph.literal(MOST_STEPS, U32)
    with _without_draws(condition, step):
        return _traced_loop(most, seen(condition), lambda _, state: seen(step)(state), state)


@contextlib.contextmanager
def _without_draws(*functions: Callable[..., Any]) -> Iterator[None]:
    watch = Watch(*functions)
    yield
    if watch.has_drawn():
        raise refusal(
            "a loop's step is traced once, so a generator would give every step and element the same "
            "number; write `sb.Stream(seed, sb.index()).random(k)`, with the loop's counter as `k`"
        )


def _count(count: Traced) -> Node:
    if count.type.kind not in "iu":
        raise refusal(f"a loop's count must be an integer, not {count.type}; write `n.astype(int)`")
    if count.node.operation == "literal":
        if count.node.detail > MOST_STEPS:
            raise refusal(f"a loop takes at most {MOST_STEPS:,} steps, not {count.node.detail:,}")
        return graph.literal(max(count.node.detail, 0), U32)
    if graph.is_python_argument(count.node):
        count = convert(count, I32)
    return saturate(count, U32).node


def _traced_loop(
    count: Node,
    condition: Callable[[_State], Any] | None,
    step: Callable[[Any, _State], _State],
    state: _State,
) -> _State:
    leaves: list[Any] = []
    form = trees.flatten(state, leaves)
    initial = [graph.whole(lift(leaf)) for leaf in leaves]
    types = [node.type for node in initial]
    # Each round that fails has made a weak type wider or strong, so few do.
    while True:
        with graph.nested() as block:
            counter = graph.fresh("state", U32)
            variables = [graph.fresh("state", each) for each in types]
            if condition:
                going = condition(trees.unflatten(form, map(Traced, variables)))
                graph.fresh("while", BOOL, graph.whole(convert(going, BOOL).node))
            number = convert(Traced(counter), WEAK[int])
            number.node.span = 0, max(spans.of(count)[1] - 1, 0)
            result = step(number, trees.unflatten(form, map(Traced, variables)))
            if (found := trees.leaves_like(form, result)) is None:
                raise refusal(
                    f"a loop's state must keep its shape, but it starts as {trees.describe(state)} and "
                    f"the step gives {trees.describe(result)}; return the whole next state"
                )
            following = [graph.whole(lift(leaf)) for leaf in found]
            settled = _settled(types, following, form)
            if settled == types:
                body = graph.Loop(
                    block, (counter, *variables), tuple(map(graph.cast, following, types))
                )
                break
        types = settled
    last = graph.close_loop(count, list(map(graph.cast, initial, types)), body)
    final: _State = trees.unflatten(form, map(Traced, last))
    return final


def _settled(
    types: Sequence[Type], following: Sequence[Node], form: trees.Branch | None
) -> list[Type]:
    """The types that hold both the state and what the step makes of it."""
    settled = []
    for path, before, node in zip(trees.paths(form, "state"), types, following, strict=True):
        after = node.type
        if after.weak and RANK[after.kind] <= RANK[before.kind]:
            settled.append(before)
        elif after == before or (before.weak and RANK[before.kind] <= RANK[after.kind]):
            settled.append(after)
        else:
            raise refusal(
                f"a loop's state must keep its type, but `{path}` starts as {before} and the step "
                f"gives {after}; convert one of them with `.astype`"
            )
    return settled
