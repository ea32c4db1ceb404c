"""Small-angle scattering models, with the parameters and conventions of sasmodels."""

import importlib.util
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._numbers import numbers
from ._sas_form import Form

__all__ = ["Form", "Parameter", "intensity", "load_model", "models", "orient", "parameters"]

_Array = NDArray[np.float64]


class Parameter(NamedTuple):
    """A parameter of a model. A polydisperse one takes `_pd`, `_pd_n`, `_pd_nsigma` and `_pd_type`."""

    name: str
    default: float
    unit: str
    limits: tuple[float, float]
    polydisperse: bool


def models() -> list[str]:
    """The names of the models."""
    return _native.sas_models()


def parameters(model: str) -> dict[str, Parameter]:
    """A model's parameters by name, in the order of sasmodels."""
    return {row[0]: Parameter(*row) for row in _native.sas_parameters(model)}


def intensity(
    model: str,
    q: ArrayLike | tuple[ArrayLike, ArrayLike],
    *,
    device: str | None = None,
    threads: int | None = None,
    **parameters: float | str,
) -> _Array:
    """The scattered intensity in 1/cm, as float64 in the shape of `q`.

    `q` is in 1/Ang. An array gives the average over all orientations. A tuple of two is `(qx, qy)`
    on a detector, which broadcast together, and gives the pattern at the model's angles. The sign of
    q does not matter, and NaN or infinity gives NaN.

    The keywords are those that `parameters(model)` lists. A size or an angle also takes
    `NAME_pd`, its standard deviation as a fraction of the size or in degrees; `NAME_pd_type`,
    which is "gaussian", "lognormal" or "schulz"; `NAME_pd_n`, the number of points; and
    `NAME_pd_nsigma`, their reach in standard deviations. Without `NAME_pd_n`, each q takes as many
    points as its integral needs; a Gaussian still ends at 3 standard deviations. With it, the points
    are those of sasmodels. For resolution and structure factors, see `load_model`.

    Each result's bits depend only on the model, the parameters and its own q.

    Raises TypeError for an unknown parameter, and ValueError for an unknown model, a value outside
    its limits, magnetism, or more work for one q than the limits allow.
    """
    settings = _settings(model, parameters)
    if isinstance(q, tuple) and len(q) == 2:
        lengths, qy = _broadcast(qx=q[0], qy=q[1])
        flat_qy = qy.ravel()
    else:
        lengths, flat_qy = _real("q", q), None
    flat = _native.sas_intensity(model, settings, lengths.ravel(), flat_qy, device, threads)
    return flat.reshape(lengths.shape)[()]


def load_model(
    model: str | Form,
    *,
    forms: Iterable[Form] = (),
    device: str | None = None,
    threads: int | None = None,
) -> Any:
    """A model for sasmodels, in place of `sasmodels.core.load_model`, whose form factors are ours.

    `model` is one of `models()`, or an expression such as "cylinder@hardsphere" or
    "sphere+cylinder". The result goes to sasmodels' `DirectModel`, `call_kernel` and `bumps_model`.
    Resolution, structure factors and the points of distributions are then sasmodels' own, so a
    `NAME_pd` needs its `NAME_pd_n`.

    A `Form` of your own may be `model` itself, or be given in `forms` and named in the expression.

    Raises ValueError for a model that samebits lacks, and ImportError without sasmodels.
    """
    own = [*forms, *([] if isinstance(model, str) else [model])]
    for form in own:
        if not isinstance(form, Form):
            raise TypeError(
                "model must be a name such as 'cylinder@hardsphere', or an "
                f"`sb.sas.Form(amplitude, volume)`, not {form!r}"
            )
    if importlib.util.find_spec("sasmodels") is None:
        raise ImportError("sb.sas.load_model needs sasmodels: pip install sasmodels")
    from . import _sasmodels

    # A wrong device is reported here, and not in the middle of a fit.
    intensity("sphere", [], device=device, threads=threads)
    expression = model if isinstance(model, str) else model.name
    return _sasmodels.load(
        expression, {form.name: form for form in own}, _sasmodels.Placement(device, threads)
    )


def orient(
    qx: ArrayLike,
    qy: ArrayLike,
    theta: ArrayLike,
    phi: ArrayLike,
    psi: ArrayLike = 0.0,
    *,
    dtheta: ArrayLike = 0.0,
    dphi: ArrayLike = 0.0,
    dpsi: ArrayLike = 0.0,
    device: str | None = None,
    threads: int | None = None,
) -> tuple[_Array, _Array, _Array]:
    """`(qa, qb, qc)`: a point of the detector in the frame of an oriented particle.

    Angles are in degrees, and all arguments broadcast together. The particle's rotation is undone
    about z by `-phi`, about y by `-theta` and about z by `-psi`; then its jitter, about x by `-dphi`,
    about y by `-dtheta` and about z by `-dpsi`. For a symmetric particle, `qab` is `hypot(qa, qb)`.
    """
    columns = _broadcast(
        qx=qx, qy=qy, theta=theta, phi=phi, psi=psi, dtheta=dtheta, dphi=dphi, dpsi=dpsi
    )
    flat = _native.sas_orient(np.stack(columns, axis=-1).ravel(), device, threads)
    qa, qb, qc = flat.reshape(-1, 3).T.copy().reshape(3, *columns[0].shape)
    return qa, qb, qc


def _real(name: str, values: object) -> _Array:
    """The values as aligned float64. Those under a mask become NaN."""
    array = numbers(name, values.data if isinstance(values, np.ma.MaskedArray) else values)
    real: _Array = _native.with_standard_floats(lambda: np.require(array, np.float64, "A"))
    return np.where(values.mask, np.nan, real) if isinstance(values, np.ma.MaskedArray) else real


def _broadcast(**named: object) -> tuple[_Array, ...]:
    arrays = {name: _real(name, values) for name, values in named.items()}
    try:
        return np.broadcast_arrays(*arrays.values())
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items() if array.ndim)
        raise ValueError(f"the shapes do not broadcast together: {shapes}") from None


def _settings(model: str, parameters: dict[str, float | str]) -> list[tuple[str, float | str]]:
    spellings: dict[str, str] = {}
    for name in parameters:
        if (earlier := spellings.setdefault(name.lower(), name)) != name:
            raise TypeError(f"`{earlier}` and `{name}` are the same parameter")
    return [(name, _setting(model, name, value)) for name, value in parameters.items()]


def _setting(model: str, name: str, value: object) -> float | str:
    if isinstance(value, str):
        return value
    array = np.asarray(value)
    if array.size != 1 or array.dtype.kind not in "fiu" or np.ma.is_masked(value):
        # A wrong name says more than its value, which for `dq` is an array.
        _native.sas_check_name(model, name)
        raise TypeError(f"{name} must be one real number, not {value!r}")
    return float(array.item())
