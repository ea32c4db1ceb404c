"""Our form factors as kernels of sasmodels. Only `sas.load_model` imports this, and with it sasmodels."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sasmodels import core
from sasmodels.kernel import Kernel, KernelModel
from sasmodels.mixture import MixtureModel, make_mixture_info
from sasmodels.modelinfo import ModelInfo, make_parameter_table
from sasmodels.product import ProductModel, make_product_info

from . import _native
from ._sas_form import Form

_Array = NDArray[np.float64]


class Placement(NamedTuple):
    device: str | None
    threads: int | None


class Request(NamedTuple):
    model: str
    parameters: list[tuple[str, float]]
    distributions: list[tuple[str, list[float], list[float]]]
    cutoff: float
    radius_mode: int


def load(expression: str, forms: Mapping[str, Form], placement: Placement) -> Any:
    """Checks each name in an expression, and builds its model."""
    factors = [
        [[name.strip().lower() for name in factor.split("@")] for factor in term.split("*")]
        for term in expression.split("+")
    ]
    for form, *structure in (factor for term in factors for factor in term):
        _check(expression, form, structure, [*forms, *_native.sas_models()])

    def described(factor: list[str]) -> Any:
        parts = [
            _info(forms[name]) if name in forms else core.load_model_info(name) for name in factor
        ]
        return make_product_info(*parts) if parts[1:] else parts[0]

    def mixed(parts: list[Any], operation: str) -> Any:
        return make_mixture_info(parts, operation) if parts[1:] else parts[0]

    info = mixed([mixed(list(map(described, term)), "*") for term in factors], "+")
    return _build(info, forms, placement)


def _info(form: Form) -> Any:
    """sasmodels' description of a user's form."""

    def row(name: str, default: float) -> list[Any]:
        if name in form._sizes:
            return [name, "Ang", default, [0, np.inf], "volume", ""]
        return [name, "", default, [-np.inf, np.inf], "", ""]

    angles = [[name, "degrees", 0, [-360, 360], "orientation", ""] for name in form._angles]
    info = ModelInfo()
    info.id = info.name = info.title = info.description = form.name
    info.base = info.parameters = make_parameter_table(
        [*map(row, form._defaults, form._defaults.values()), *angles]
    )
    info.have_Fq, info.structure_factor = True, False
    info.radius_effective_modes = ["equivalent outer volume sphere"]
    return info


def _check(expression: str, form: str, structure: list[str], ours: list[str]) -> None:
    if form in ours and not structure:
        return
    if "" in (form, *structure) or len(structure) > 1:
        raise ValueError(
            f"`{expression}` is not a model; give FORM or FORM@STRUCTURE, or several joined by + or *"
        )
    if form not in ours and (structure or not _is_structure_factor(form)):
        if _is_structure_factor(form):
            raise ValueError(f"`{form}` is a structure factor, and belongs after the @")
        if form in core.list_models():
            raise ValueError(
                f"samebits has no `{form}`, only {', '.join(ours)}; "
                f'use sasmodels.core.load_model("{expression}")'
            )
        # This raises the error that names the nearest.
        _native.sas_parameters(form)
    if structure and not _is_structure_factor(structure[0]):
        known = ", ".join(filter(_is_structure_factor, core.list_models()))
        raise ValueError(f"`{structure[0]}` is not a structure factor; sasmodels has {known}")


def _is_structure_factor(name: str) -> bool:
    return name in core.list_models() and bool(core.load_model_info(name).structure_factor)


def _build(info: Any, forms: Mapping[str, Form], placement: Placement) -> Any:
    if info.composition is not None:
        kind, parts = info.composition
        models = [_build(part, forms, placement) for part in parts]
        return ProductModel(info, *models) if kind == "product" else MixtureModel(info, models)
    if info.structure_factor:
        return core.build_model(info, dtype="double", platform="dll")
    return FormFactor(info, placement, forms.get(info.id))


class FormFactor(KernelModel):  # type: ignore[misc]
    """One of our models, or a user's `form`, with sasmodels' description of it."""

    dtype = np.dtype(np.float64)

    def __init__(self, info: Any, placement: Placement, form: Form | None) -> None:
        self.info, self.placement, self.form = info, placement, form

    def make_kernel(self, q_vectors: Sequence[ArrayLike]) -> "FormKernel":
        return FormKernel(self, q_vectors)


class FormKernel(Kernel):  # type: ignore[misc]
    """A form factor at `[q]` or `[qx, qy]`. sasmodels derives the intensity from `Fq`."""

    dim, dtype = "1d", FormFactor.dtype

    def __init__(self, model: FormFactor, q_vectors: Sequence[ArrayLike]) -> None:
        self.info, self.placement, self.form = model.info, model.placement, model.form
        self.dim = "2d" if len(q_vectors) == 2 else "1d"
        self.q = np.array(q_vectors[0], np.float64).ravel()
        self.qy = np.array(q_vectors[1], np.float64).ravel() if self.dim == "2d" else None

    def Fq(
        self,
        call_details: Any,
        values: _Array,
        cutoff: float,
        magnetic: bool,
        radius_effective_mode: int = 0,
    ) -> tuple[_Array | None, _Array, float, float, float]:
        """<F>, <F^2>, the effective radius, the volume, and the outer volume over it."""
        parameters, distributions = self._unpack(call_details, values)
        if self.form:
            spread = {name: (points, weights) for name, points, weights in distributions}
            amplitude, square, radius, volume, outer = _native.with_standard_floats(
                self.form._moments,
                dict(parameters),
                spread,
                cutoff,
                self.q,
                self.qy,
                **self.placement._asdict(),
            )
            radius *= radius_effective_mode > 0
        else:
            request = Request(
                self.info.id, parameters, distributions, cutoff, radius_effective_mode
            )
            amplitude, square, radius, volume, outer = _native.sas_moments(
                request, self.q, self.qy, *self.placement
            )
        # The intensity is divided by it, and particles without volume leave the background.
        volume = volume or 1.0
        return amplitude if self.dim == "1d" else None, square, radius, volume, outer / volume

    def _unpack(
        self, details: Any, values: _Array
    ) -> tuple[list[tuple[str, float]], list[tuple[str, list[float], list[float]]]]:
        """`values` holds each parameter, then the points of all distributions, then their weights."""
        table = self.info.parameters
        numbers = values.tolist()
        parameters, distributions = [], []
        for k, parameter in enumerate(table.kernel_parameters):
            parameters.append((parameter.id, numbers[len(table.common_parameters) + k]))
            if parameter.polydisperse:
                start, count = table.nvalues + details.offset[k], details.length[k]
                points, weights = (
                    numbers[at : at + count] for at in (start, start + details.num_weights)
                )
                distributions.append((parameter.id, points, weights))
        # Each magnetisation has become a vector. Any but zero is refused by name.
        for at in table.magnetism_index:
            parameters.append((table.call_parameters[at].id, max(map(abs, numbers[at : at + 3]))))
        return parameters, distributions
