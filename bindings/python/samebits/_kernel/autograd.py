"""PyTorch's gradients of a launch. The backward pass is a kernel too, made from the same graph."""

import functools
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _native
from .._algorithms import reductions
from .._libraries import needs_gradient
from . import graph
from .derivative import differentiate
from .graph import Block, Node, Source
from .launch import Kind, Launch, Trace
from .rules import total
from .traced import Traced, convert, make_complex


def call(launch: Launch, arguments: Sequence[Any], out: Any = None, **options: Any) -> Any:
    """As `launch(arguments)`, recorded for the backward pass if a tensor requires that."""
    if not any(map(needs_gradient, arguments)):
        return launch(arguments, out=out, **options)
    trace = launch.trace
    if any(each is not None for each in (out if isinstance(out, tuple) else (out,))):
        raise ValueError(
            f"{trace.name} cannot write to `out`, since an argument requires a gradient"
        )
    for x, kind, label in zip(arguments, trace.kinds, trace.labels, strict=True):
        if kind.ndim is not None and needs_gradient(x):
            raise ValueError(
                f"{label} is a table, which gets no gradient; give it `tensor.detach()`"
            )
    return _function().apply(launch, options, *arguments)


@functools.cache
def _function() -> Any:
    torch: Any = sys.modules["torch"]

    class Elementwise(torch.autograd.Function):  # type: ignore[misc]
        @staticmethod
        def forward(context: Any, launch: Launch, options: dict[str, Any], *arguments: Any) -> Any:
            context.launch, context.options = launch, options
            context.save_for_backward(*[x if torch.is_tensor(x) else None for x in arguments])
            # Autograd notices a later change only to a tensor.
            others = [None if torch.is_tensor(x) else x for x in arguments]
            context.others = [x.copy() if isinstance(x, np.ndarray) else x for x in others]
            context.set_materialize_grads(False)
            return launch(arguments, **options)

        @staticmethod
        def backward(context: Any, *cotangents: Any) -> Any:
            pairs = zip(context.saved_tensors, context.others, strict=True)
            arguments = [other if tensor is None else tensor for tensor, other in pairs]
            wanted = tuple(k for k, needs in enumerate(context.needs_input_grad[2:]) if needs)
            given = tuple(k for k, cotangent in enumerate(cotangents) if cotangent is not None)
            gradients = [None] * len(arguments)
            if given:
                options = {**context.options, "shape": None}
                launch = _pullback(context.launch, wanted, given)
                found = call(launch, [*arguments, *[cotangents[k] for k in given]], **options)
                for k, each in zip(wanted, found if len(wanted) > 1 else [found], strict=True):
                    gradients[k] = _unbroadcast(each, arguments[k], options)
            return None, None, *gradients

    return Elementwise


def _unbroadcast(gradient: Any, like: Any, options: dict[str, Any]) -> Any:
    """Sums it to the shape of its argument, in our order and not in PyTorch's."""
    shape = (1,) * (gradient.ndim - like.ndim) + tuple(like.shape)
    axes = tuple(k for k, extent in enumerate(gradient.shape) if extent != shape[k])
    if axes:
        placement = {name: options.get(name) for name in ("device", "threads")}
        gradient = reductions.sum(gradient, axes, keepdims=True, **placement)
    return gradient.reshape(like.shape).to(like.device, like.dtype)


def _pullback(launch: Launch, wanted: tuple[int, ...], given: tuple[int, ...]) -> Launch:
    """From the arguments and the cotangents of the `given` results, to the `wanted` arguments' own."""
    if (wanted, given) not in launch.pullbacks:
        trace = _native.with_standard_floats(_trace_pullback, launch.trace, wanted, given)
        launch.pullbacks[wanted, given] = Launch(trace, is_shaped=False)
    return launch.pullbacks[wanted, given]


def _trace_pullback(forward: Trace, wanted: Sequence[int], given: Sequence[int]) -> Trace:
    with graph.entered(forward.block, None):
        inputs = [graph.source(Source("value", k), forward.kinds[k].type) for k in wanted]
    outputs = [forward.outputs[k] for k in given]
    kinds = [Kind(graph.Type(output.type.dtype)) for output in outputs]
    with graph.entered(Block(None), None) as block:
        block.computed = forward.block.computed
        sources = [Source("value", len(forward.kinds) + k) for k in range(len(given))]
        cotangents = [
            Traced(graph.source(s, kind.type)) for s, kind in zip(sources, kinds, strict=True)
        ]
        rows = zip(inputs, differentiate(forward.block, inputs, outputs), strict=True)
        gradients = [_gradient(x, derivatives, cotangents) for x, derivatives in rows]
    labels = [*forward.labels, *["a gradient"] * len(given)]
    return Trace(f"{forward.name}_backward", labels, [*forward.kinds, *kinds], block, gradients)


def _gradient(x: Node, derivatives: list[tuple[Traced, ...]], cotangents: list[Traced]) -> Node:
    """PyTorch's convention: the loss's derivative by the real part, plus i times that by the other."""

    def inner(cotangent: Traced, derivative: Traced) -> Traced:
        product = cotangent.real * derivative.real
        return product + cotangent.imag * derivative.imag if cotangent.type.kind == "c" else product

    parts: list[Any] = [
        total(*map(inner, cotangents, each)) for each in zip(*derivatives, strict=True)
    ]
    return convert(make_complex(*parts) if len(parts) > 1 else parts[0], x.type).node
