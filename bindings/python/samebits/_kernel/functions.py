"""Calls of the math functions whose arguments are traced, or require PyTorch's gradients."""

import functools
from collections.abc import Sequence
from typing import Any

from .. import _native
from . import rows
from .decorator import Kernel
from .errors import refusal
from .table import Table
from .traced import Traced, stored


def call(
    function: _native.Function, arguments: Sequence[Any], outs: Sequence[Any], **options: Any
) -> Any:
    if not any(isinstance(x, Traced | Table) for x in (*arguments, *outs)):
        return _kernel(function)(*arguments, out=tuple(outs), **options)
    tier = options.pop("tier")
    if any(value is not None for value in options.values()):
        raise refusal(
            f"in a kernel, `{function.__name__}` takes no `device` or `threads`; give them to the kernel"
        )
    return stored(rows.call(function.__name__, *arguments, tier=tier), tuple(outs))


_kernel = functools.cache(Kernel)
