"""Math on masked arrays, other subclasses of `ndarray`, and objects that NumPy can convert."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _native


def _overrides_ufuncs(x: object) -> bool:
    usual = np.ndarray.__array_ufunc__
    is_own = hasattr(type(x), "_is_only_numbers")
    return getattr(type(x), "__array_ufunc__", usual) is not usual and not is_own


def unwrap(x: Any) -> Any:
    """A Python number or a plain array, which shares the memory of `x` where it can."""
    if type(x) in (bool, int, float, complex):
        return x
    if isinstance(x, np.ma.MaskedArray):
        return unwrap(x.data)
    if isinstance(x, np.ndarray) and _overrides_ufuncs(x):
        raise TypeError(
            f"a {type(x).__name__} means more than its numbers, such as their unit; "
            "give `numpy.asarray(x)` if they are all that matters"
        )
    if hasattr(x, "__dlpack__") and not hasattr(x, "__array__"):
        return np.from_dlpack(x)
    return np.asarray(x)


def call(
    function: _native.Function | _native.Launcher,
    arguments: Sequence[Any],
    outs: Sequence[Any],
    options: Mapping[str, Any],
) -> list[Any]:
    """Gives a list of the results."""
    pairs = list(zip(arguments, function._roles, strict=True))
    if any(role == "table" and np.ma.is_masked(x) for x, role in pairs):
        raise ValueError(f"a table of {function.__name__} has masked elements; fill them first")
    arguments = [x for x, role in pairs if role == "value"]
    labelled = {id(x): type(x).__name__ for x in arguments if _overrides_ufuncs(x)}
    masks = [np.ma.getmaskarray(x) for x in arguments if np.ma.isMaskedArray(x)]
    # What lies under a mask must not be refused.
    inputs = [
        x if role == "index" else unwrap(x.filled(0) if _hides_integers(x) else x)
        for x, role in pairs
    ]
    if len(labelled) > 1:
        raise TypeError(
            f"the labels of {' and '.join(labelled.values())} would not be aligned; "
            "align them, and give `numpy.asarray` of each"
        )
    for out in outs:
        if out is not None and not isinstance(out, np.ndarray):
            raise TypeError(f"`out` must be an array, not {type(out).__name__}")
        if out is not None and masks and not np.ma.isMaskedArray(out):
            raise TypeError("`out` must be a masked array, since an argument is one")

    results = function(*inputs, out=tuple(o if o is None else unwrap(o) for o in outs), **options)
    results = list(results) if function.nout > 1 else [results]
    mask = np.zeros(np.shape(results[0]) if masks else (), bool)
    for each in masks:
        mask |= each
    subclasses = [x for x in arguments if isinstance(x, np.ndarray) and type(x) is not np.ndarray]
    model = max(subclasses, key=lambda x: x.__array_priority__, default=None)
    for at, (result, out) in enumerate(zip(results, outs, strict=True)):
        if np.ma.isMaskedArray(out):
            out.mask = mask
        if out is not None:
            results[at] = out
        elif masks:
            results[at] = np.ma.MaskedArray(result, mask.copy())[()]
        elif model is not None and np.ndim(result):
            results[at] = model.__array_wrap__(result)
    return results


def _hides_integers(x: Any) -> bool:
    return np.ma.isMaskedArray(x) and x.dtype.kind in "iu"
