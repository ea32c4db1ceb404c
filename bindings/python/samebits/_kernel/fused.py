"""Reductions and scatter of a launch's results, which are stored only where they must be."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .._algorithms import reductions, scatter
from .._algorithms.computed import Computed, terms_of
from .._algorithms.dtypes import widened
from .._algorithms.place import Place, exact
from .._libraries import DType, library_of, needs_gradient
from . import autograd, graph
from .launch import Launch
from .traced import Traced, convert


@exact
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
    if "ddof" in reduction and name not in ("var", "std"):
        raise TypeError(f"{name} takes no `ddof`")
    found = _reduce_unstored(name, launch, arguments, outs, options, **reduction)
    if found is None:
        placement = {key: options.get(key) for key in ("device", "threads")}
        results = autograd.call(launch, arguments, **options)
        found = [
            getattr(reductions, name)(result, out=out, **reduction, **placement)
            for result, out in zip(results if count > 1 else [results], outs, strict=True)
        ]
    return tuple(found) if count > 1 else found[0]


def _reduce_unstored(
    name: str,
    launch: Launch,
    arguments: Sequence[Any],
    outs: Sequence[Any],
    options: Mapping[str, Any],
    axis: Any = None,
    keepdims: bool = False,
    ddof: float = 0,
) -> list[Any] | None:
    if not _are_plain(arguments):
        return None
    stored = [output.type.dtype for output in launch.trace.outputs]
    terms = tuple(terms_of(name, dtype) for dtype in stored)
    with Place(name, [*arguments, *outs], options.get("device"), options.get("threads")) as place:
        computed = _computed(place, launch, terms, arguments, options)
        lines = computed.lines(name, axis, keepdims)
        return None if lines is None else computed.reduce(name, lines, ddof, stored, outs)


@exact
def add_at(target: Any, launch: Launch, arguments: Sequence[Any], **options: Any) -> None:
    outputs = launch.trace.outputs
    if len(outputs) != 2 or outputs[0].type.kind not in "iu":
        types = ", ".join(str(output.type) for output in outputs)
        raise TypeError(
            f"for `add_at`, {launch.trace.name} must return an integer index and a value, not ({types})"
        )
    if options.pop("out", None) is not None:
        raise TypeError("`add_at` writes to its target, and takes no `out`")
    placement = {key: options.get(key) for key in ("device", "threads")}
    if _are_plain([target, *arguments]):
        with Place("add_at", [target, *arguments], **placement) as place:
            bins = place.target(target, "target")
            (index, value), own = (output.type.dtype for output in outputs), place.dtype(bins)
            if bins.ndim == 1 and own == widened(own) and np.can_cast(value, own):
                computed = _computed(place, launch, (widened(index), own), arguments, options)
                return computed.add_at(bins)
    scatter.add_at(target, *autograd.call(launch, arguments, **options), **placement)


def _are_plain(arguments: Sequence[Any]) -> bool:
    """Masks, subclasses and gradients go by way of the stored results."""
    return all(
        type(x) is np.ndarray or np.isscalar(x) or (library_of(x) and not needs_gradient(x))
        for x in arguments
    )


def _computed(
    place: Place,
    launch: Launch,
    dtypes: tuple[DType, ...],
    arguments: Sequence[Any],
    options: Mapping[str, Any],
) -> Computed:
    """The launch, with its results converted to these types."""
    trace = launch.trace
    if dtypes != tuple(output.type.dtype for output in trace.outputs):
        if dtypes not in launch.converted:
            with graph.entered(trace.block, None):
                pairs = zip(trace.outputs, dtypes, strict=True)
                outputs = [graph.whole(convert(Traced(x), graph.Type(to)).node) for x, to in pairs]
            launch.converted[dtypes] = Launch(trace._replace(outputs=outputs), launch.is_indexed)
        launch = launch.converted[dtypes]
    inputs = launch.inputs(arguments, options.get("shape"))
    return Computed(place, launch.launcher, inputs, options.get("tier"))
