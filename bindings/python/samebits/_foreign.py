"""Math on whatever is not a number, a list or a plain NumPy array."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _cuda, _labels, _native, _subclasses
from ._libraries import Library, library_of

# DLPack's device types: plain and pinned main memory, and CUDA's own and managed memory.
_HOST, _CUDA = (1, 3), (2, 13)


def call(
    function: _native.Function | _native.Launcher,
    arguments: Sequence[Any],
    outs: Sequence[Any],
    tier: str | None,
    device: str | None,
    threads: int | None,
) -> Any:
    """`outs` has an array or None for each result."""
    options, roles = {"tier": tier, "device": device, "threads": threads}, function._roles
    labelled = _labels.dispatch(function, arguments, {**options, "out": tuple(outs)}, roles)
    if labelled is not NotImplemented:
        return labelled
    library, like, on_gpu = home_of([*arguments, *outs], device)
    if library is None:
        results = _subclasses.call(function, arguments, outs, options)
    else:
        pairs = zip(arguments, roles, strict=True)
        inputs = [x if role == "index" else operand(x, library, like, on_gpu) for x, role in pairs]
        targets = [_target(out, library, like, on_gpu) for out in outs]
        if on_gpu:
            with library.scope(like):
                results = _cuda.call(function, library, like, inputs, targets, tier)
        else:
            views = [library.to_numpy(t) if library_of(t) else t for t in targets]
            found = _subclasses.call(function, inputs, views, options)
            results = [
                _adopt(result, library, like) if out is None else out
                for result, out in zip(found, outs, strict=True)
            ]
        for at, (out, target) in enumerate(zip(outs, targets, strict=True)):
            if out is not target:
                library.assign(out, target)
                results[at] = out
    return results[0] if len(results) == 1 else tuple(results)


def _place(x: Any) -> str:
    if isinstance(x, np.ndarray) or not hasattr(x, "__dlpack_device__"):
        return "cpu"
    kind, number = x.__dlpack_device__()
    if kind not in _HOST + _CUDA:
        raise TypeError(f"an array is on DLPack's device type {int(kind)}, not on a CPU or CUDA")
    return "cpu" if kind in _HOST else f"cuda:{number}"


def home_of(operands: Sequence[Any], device: str | None) -> tuple[Library | None, Any, bool]:
    """The library of the results, an array on their device, and whether that is a GPU."""
    home, like, place = None, None, "cpu"
    for x in operands:
        if library := library_of(x):
            library.check_unrecorded(x)
        found = _place(x)
        if library is None and found != "cpu":
            raise TypeError(
                f"a {type(x).__name__} on {found} is not an array of CuPy, PyTorch or JAX; "
                "convert it with the `from_dlpack` of one of them"
            )
        if library and home and library is not home:
            raise TypeError(
                f"arrays of {home.name} and {library.name} cannot be mixed; "
                "convert one with the other's `from_dlpack`"
            )
        if "cpu" not in (place, found) and found != place:
            raise ValueError(f"the arrays are on different devices: {place} and {found}")
        if library and place == "cpu":
            home, like, place = library, x, found
    if place != "cpu" and device and device.strip().lower() not in ("auto", "cuda", place):
        raise ValueError(f"device is {device!r}, but the arrays are on {place}")
    return home, like, place != "cpu"


def _mixed(like: Any) -> ValueError:
    return ValueError(f"the arrays are on different devices: {_place(like)} and cpu")


def operand(x: Any, library: Library, like: Any, on_gpu: bool) -> Any:
    """Only arrays on a GPU stay the library's own."""
    if np.ma.isMaskedArray(x):
        raise TypeError(f"a masked array cannot be mixed with arrays of {library.name}")
    if library_of(x):
        if on_gpu and (x is like or _place(x) != "cpu"):
            return library.plain(x)
        x = library.to_numpy(library.plain(x))
    if on_gpu and np.ndim(x):
        raise _mixed(like)
    return _subclasses.unwrap(x) if on_gpu else x


def _target(out: Any, library: Library, like: Any, on_gpu: bool) -> Any:
    """What to write to: `out`, or an array that must be copied to it afterwards."""
    if on_gpu and out is not None and _place(out) == "cpu":
        raise _mixed(like)
    if not library_of(out):
        return out
    library.prepare_to_write(out)
    target = library.plain(out)
    if target.dtype != out.dtype:
        raise TypeError(f"`out` is {out.dtype}, which no result is")
    return target


def _adopt(result: Any, library: Library, like: Any) -> Any:
    return library.from_numpy(np.asarray(result), like)
