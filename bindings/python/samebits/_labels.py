"""Math functions and kernels on the containers of pandas, xarray and Dask.

They are handed over as a ufunc would be. So the library aligns its labels, or builds its graph, and
calls back with plain arrays. None is imported before its objects come.
"""

import operator
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

# Each can hold those after it, and so is asked before them.
_PACKAGES = ("xarray", "dask.dataframe", "dask.array", "pandas")


def _package(x: object) -> str | None:
    """That of the container's own class, or of the one that it extends."""
    if getattr(type(x), "__array_ufunc__", None) is None:
        return None
    modules = [f"{kind.__module__}." for kind in type(x).__mro__]
    return next((p for p in _PACKAGES if any(m.startswith(f"{p}.") for m in modules)), None)


def is_container(x: object) -> bool:
    return type(x) is not np.ndarray and _package(x) is not None


def dispatch(
    function: Callable[..., Any],
    arguments: Sequence[Any],
    options: Mapping[str, Any],
    roles: Sequence[str],
) -> Any:
    """The result of the call, or NotImplemented if no argument that broadcasts is a container.

    An argument whose role is not "value" is neither aligned nor cut into chunks.
    """
    packages = {at: _package(x) for at, x in enumerate(arguments) if roles[at] == "value"}
    package = next((p for p in _PACKAGES if p in packages.values()), None)
    if package is None:
        return NotImplemented
    options = dict(options)
    out = options.pop("out", None)
    outs = out if isinstance(out, tuple) else (out,)
    has_out = any(each is not None for each in outs)
    name = getattr(function, "__name__", "a kernel")
    if package.startswith("dask"):
        if has_out:
            raise TypeError(f"{name} of a Dask collection is lazy, so it cannot write to `out`")
        if "index" in roles:
            raise TypeError(
                f"{name} takes its element's index, which would start anew in each of Dask's "
                "chunks; pass the index as an ordinary argument, such as `dask.array.arange(n)`"
            )
    # A Python number must stay one, or it would no longer adapt to the arrays' precision.
    free = [at for at in packages if not isinstance(arguments[at], int | float | complex)]
    ufunc = _Ufunc(function, arguments, free, options)
    inputs = [arguments[at] for at in free]
    if package == "dask.array":
        return _lazily(ufunc, inputs)

    keywords: dict[str, Any] = {"out": outs} if has_out else {}
    if package == "pandas" and "index" in roles:
        # Without a keyword, a DataFrame would be computed a transposed block at a time.
        keywords["whole"] = True
    containers = [arguments[at] for at in free if packages[at] == package]
    try:
        return _hand_over(ufunc, containers, inputs, keywords)
    except _OtherCount:
        return _hand_over(ufunc, containers, inputs, keywords)


def _hand_over(
    ufunc: "_Ufunc", containers: Sequence[Any], inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> Any:
    for container in containers:
        result = container.__array_ufunc__(ufunc, "__call__", *inputs, **keywords)
        if result is not NotImplemented:
            return result
    kinds = " and ".join(sorted({type(x).__name__ for x in inputs}))
    raise TypeError(f"{ufunc.name} cannot align {kinds}; convert them to one library's")


class _OtherCount(Exception):
    """A kernel has shown how many results it has, which is not known before it is traced."""


class _Ufunc:
    """What the libraries need of a ufunc: a function of some of the arguments."""

    signature = None

    def __init__(
        self,
        function: Callable[..., Any],
        arguments: Sequence[Any],
        free: Sequence[int],
        options: Mapping[str, Any],
    ) -> None:
        self.function, self.free, self.options = function, free, options
        self.bound = [None if at in free else x for at, x in enumerate(arguments)]
        self.name = getattr(function, "__name__", "kernel")
        # pandas would take a name such as `pow` for its own operator.
        self.__name__ = f"samebits-{self.name}"
        self.nin, self.nout = len(free), getattr(function, "nout", None) or 1

    def compute(self, *inputs: Any, out: Any = None) -> Any:
        arguments = list(self.bound)
        for at, x in zip(self.free, inputs, strict=True):
            arguments[at] = x
        return self.function(*arguments, out=out, **self.options)

    def __call__(self, *inputs: Any, out: Any = None, whole: bool = False) -> Any:
        result = self.compute(*inputs, out=out)
        count = len(result) if isinstance(result, tuple) else 1
        if count != self.nout:
            self.nout = count
            raise _OtherCount
        return result[0] if count == 1 and isinstance(result, tuple) else result


def _lazily(ufunc: _Ufunc, inputs: Sequence[Any]) -> Any:
    """One task for each chunk, and with several results another that picks each."""
    da = sys.modules["dask.array"]
    arrays = [da.asanyarray(x) for x in inputs]
    if not any(np.isnan(x.shape).any() for x in arrays):
        np.broadcast_shapes(*(x.shape for x in arrays))
    ndim = max(x.ndim for x in arrays)
    # Arrays without elements tell the results' types, and raise any error at once.
    found = ufunc.compute(*(da.utils.meta_from_array(x, max(x.ndim, 1)) for x in arrays))
    models = found if isinstance(found, tuple) else (found,)
    metas = [da.utils.meta_from_array(model, ndim) for model in models]
    axes = tuple(range(ndim))
    pairs = [part for x in arrays for part in (x, axes[ndim - x.ndim :])]
    whole = da.blockwise(ufunc.compute, axes, *pairs, meta=metas[0], token=ufunc.name)
    if not isinstance(found, tuple):
        return whole
    return tuple(whole.map_blocks(operator.getitem, k, meta=meta) for k, meta in enumerate(metas))
