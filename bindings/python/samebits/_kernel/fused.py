"""Reductions and scatter of a launch's results."""

from collections.abc import Mapping, Sequence
from typing import Any

from .._algorithms import reductions, scatter
from . import autograd
from .launch import Launch


def reduce(
    name: str,
    launch: Launch,
    arguments: Sequence[Any],
    reduction: Mapping[str, Any],
    **options: Any,
) -> Any:
    """The function `name` of each result, with the keywords `reduction`: one, or a tuple of several."""
    count, out = len(launch.trace.outputs), options.pop("out", None)
    outs = out if isinstance(out, tuple) else (out,) * (count if out is None else 1)
    if len(outs) != count:
        raise TypeError(
            f"{launch.trace.name} has {count} results, and needs as many arrays for `out`"
        )
    placement = {key: options.get(key) for key in ("device", "threads")}
    results = autograd.call(launch, arguments, **options)
    found = tuple(
        getattr(reductions, name)(result, out=out, **reduction, **placement)
        for result, out in zip(results if count > 1 else [results], outs, strict=True)
    )
    return found if count > 1 else found[0]


def add_at(target: Any, launch: Launch, arguments: Sequence[Any], **options: Any) -> None:
    outputs = launch.trace.outputs
    if len(outputs) != 2 or outputs[0].type.kind not in "iu":
        types = ", ".join(str(output.type) for output in outputs)
        raise TypeError(
            f"for `add_at`, {launch.trace.name} must return an integer index and a value, not ({types})"
        )
    placement = {key: options.get(key) for key in ("device", "threads")}
    scatter.add_at(target, *autograd.call(launch, arguments, **options), **placement)
