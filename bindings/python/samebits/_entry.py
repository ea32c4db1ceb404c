"""The compiled part calls this for whatever is not a number, a list or a plain NumPy array."""

from collections.abc import Sequence
from typing import Any

from . import _foreign, _native
from ._libraries import needs_gradient, uncompiled


@uncompiled
def call(
    function: _native.Function | _native.Launcher,
    arguments: Sequence[Any],
    outs: Sequence[Any],
    tier: str | None,
    device: str | None,
    threads: int | None,
) -> Any:
    """`outs` has an array or None for each result."""
    if isinstance(function, _native.Function) and any(map(_is_recorded, (*arguments, *outs))):
        from ._kernel import functions

        return functions.call(function, arguments, outs, tier=tier, device=device, threads=threads)
    return _foreign.call(function, arguments, outs, tier, device, threads)


def _is_recorded(x: object) -> bool:
    """Whether it is a traced value, or a tensor whose history PyTorch keeps."""
    return hasattr(type(x), "_is_traced") or needs_gradient(x)
