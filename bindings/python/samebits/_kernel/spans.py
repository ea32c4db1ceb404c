"""Bounds of the Python integers that a kernel computes, such as a loop's counter."""

import itertools
import operator
from collections.abc import Callable, Sequence

import numpy as np

from . import graph
from .graph import Node

Span = tuple[int, int]

#: It stands for any greater number.
_HUGE = 2**128


def of(node: Node) -> Span:
    if node.span:
        return node.span
    if node.operation == "literal":
        return node.detail, node.detail
    if graph.is_python_argument(node):
        return -_HUGE, _HUGE
    inner = graph.narrowest(node)
    if inner.type.weak:
        return -_HUGE, _HUGE
    limits = np.iinfo(inner.type.dtype)
    return limits.min, limits.max


def fits(span: Span) -> bool:
    """Whether 64 bits hold it."""
    return -(2**63) <= span[0] and span[1] < 2**63


def after(apply: Callable[..., int], spans: Sequence[Span]) -> Span | None:
    """That of an operator's result. A power's exponent is not negative."""
    (low, high), (least, most) = spans[0], spans[-1]
    reach = max(-low, high)
    if apply is operator.pow:
        top = min(max(reach, 1) ** min(most, 128), _HUGE)
        return 0 if low >= 0 else -top, top
    if apply is operator.abs:
        return 0, reach
    if apply is operator.mod and least > 0:
        return 0, most - 1
    if apply is operator.and_ and max(low, least) >= 0:
        return 0, high if low >= 0 else most
    if apply in (operator.lshift, operator.rshift) and least >= 0:
        spans = [(low, high), (min(least, 128), min(most, 128))]
    elif apply not in (operator.add, operator.sub, operator.mul, operator.neg) and not (
        apply is operator.floordiv and least > 0
    ):
        return None
    corners = [max(-_HUGE, min(apply(*each), _HUGE)) for each in itertools.product(*spans)]
    return min(corners), max(corners)
