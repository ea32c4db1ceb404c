"""A user's own form factor, and its averages over distributions and orientations."""

import inspect
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._algorithms import reductions
from ._kernel import Kernel, Table, loop

_Array = NDArray[np.float64]
#: A parameter's points and their weights.
Distributions = Mapping[str, tuple[Sequence[float], Sequence[float]]]

_COMPONENTS = (("q",), ("qab", "qc"), ("qa", "qb", "qc"))
_ANGLES = ((), ("theta", "phi"), ("theta", "phi", "psi"))
# As for the compiled models.
_MOST_COMBINATIONS, _MOST_TERMS = 2**22, 1e10
# The particles are added in blocks of this many, whatever the q.
_PARTICLES, _POINTS = 256, 4096

_math = _native.functions


class Form:
    """A form factor whose amplitude is a Python kernel, for `load_model`.

    `amplitude` gives the integral of the contrast times exp(i q.r) over the particle, in 1e-6 Ang. Its
    first parameters are `q` for a spherical particle, `qab, qc` for one that is symmetric about its c
    axis, or `qa, qb, qc`. The others are the model's, and need defaults.

    `volume`, `diameter` and `outer_volume` are formulas of some of those, by name, which are then sizes
    and take distributions. The diameter is the largest distance within the particle; a spherical one
    needs none. The outer volume is that of a hollow particle with its bore.
    """

    __module__ = "samebits.sas"

    def __init__(
        self,
        amplitude: Callable[..., Any],
        volume: Callable[..., Any],
        diameter: Callable[..., Any] | None = None,
        *,
        outer_volume: Callable[..., Any] | None = None,
        name: str | None = None,
    ) -> None:
        #: What an expression such as "tube@hardsphere" calls it. The default is the amplitude's name.
        self.name = (name or getattr(amplitude, "__name__", "")).lower()
        if not self.name.isidentifier():
            raise ValueError(f"{self.name!r} cannot be a model's name; give `name=` a word")
        signature = inspect.signature(amplitude).parameters
        components = next((c for c in _COMPONENTS if tuple(signature)[: len(c)] == c), None)
        if components is None:
            raise TypeError(
                f"the parameters of {self.name} must begin with `q`, `qab, qc` or `qa, qb, qc`"
            )
        self._angles = _ANGLES[len(components) - 1]
        self._defaults = {
            key: signature[key].default for key in tuple(signature)[len(components) :]
        }
        for key, default in self._defaults.items():
            if key in ("scale", "background", *_ANGLES[-1]):
                raise TypeError(
                    f"`{key}` of {self.name} is the name of one of sasmodels' own parameters"
                )
            if isinstance(default, bool) or not isinstance(default, int | float):
                raise TypeError(f"`{key}` of {self.name} needs a number as its default")
        if diameter is None and self._angles:
            raise TypeError(
                f"{self.name} needs a `diameter`, which tells how many directions to average"
            )
        given = {"volume": volume, "outer_volume": outer_volume or volume, "diameter": diameter}
        self._measures = {key: Kernel(formula) for key, formula in given.items() if formula}
        self._sizes = {
            key for f in self._measures.values() for key in inspect.signature(f).parameters
        }
        if unknown := sorted(self._sizes - self._defaults.keys()):
            raise TypeError(f"a volume or diameter takes `{unknown[0]}`, which {self.name} lacks")
        self._amplitude = amplitude

    def __repr__(self) -> str:
        return f"<form {self.name}({', '.join(self._defaults)})>"

    def _moments(
        self,
        values: Mapping[str, float],
        distributions: Distributions,
        cutoff: float,
        q: _Array,
        qy: _Array | None,
        **options: Any,
    ) -> tuple[_Array, _Array, float, float, float]:
        """The means of the amplitude, its square, the radius of equal outer volume, and both volumes."""
        for key, value in values.items():
            if not math.isfinite(value) or (value < 0 and key in self._sizes):
                raise ValueError(f"`{key}` of {self.name} cannot be {value}; give a fit bounds")
        if qy is None:
            distributions = {key: each for key, each in distributions.items() if key in self._sizes}
        columns, weights = _combinations(distributions, cutoff)
        total = reductions.sum(weights, device="cpu") or 1.0
        sizes = {**{key: np.full(len(weights), values[key]) for key in self._defaults}, **columns}

        def measure(name: str) -> Any:
            formula = self._measures[name]
            named = {key: sizes[key] for key in inspect.signature(formula).parameters}
            return formula(**named, device="cpu") * np.ones(len(weights))

        def mean(each: _Array) -> float:
            return float(reductions.sum(weights * each, device="cpu") / total)

        if qy is not None and not self._angles:
            q, qy = _math["hypot"](q, qy, **options), None
        is_finite = np.isfinite(q) & np.isfinite(0 if qy is None else qy)
        q = np.where(is_finite, q if qy is not None else np.abs(q), 0)
        rule = None
        if self._angles and qy is None:
            rule = self._directions(q, measure("diameter").max(initial=0), len(weights))
        sums = np.zeros((2, len(q)))
        for particles, points in _blocks(len(weights), len(q)):
            block = {key: column[particles, None] for key, column in sizes.items()}
            named = {key: block[key] for key in self._defaults}
            if rule:
                nodes, starts, counts = rule
                place = q[points], starts[points], counts[points], nodes
                found = _averaged(self._amplitude, "psi" in self._angles, *place, named, **options)
            else:
                at = (
                    [q[points]]
                    if qy is None
                    else self._oriented(values, block, q[points], qy[points], options)
                )
                found = _moments(self._amplitude, tuple(at), named, **options)
            for row, each in zip(sums, found, strict=True):
                row[points] += reductions.sum(weights[particles, None] * each, 0, device="cpu")
        amplitude, square = np.where(is_finite, sums / total, np.nan)
        outer = measure("outer_volume")
        radius = _math["cbrt"](0.75 / math.pi * outer, device="cpu")
        return 1e-2 * amplitude, 1e-4 * square, mean(radius), mean(measure("volume")), mean(outer)

    def _directions(self, q: _Array, diameter: float, particles: int) -> tuple[_Array, Any, Any]:
        """The polar angles of all rules, and the start and length of each q's."""
        nodes, starts, counts = _native.sas_polar_angles(q, diameter)
        most = float(counts.max(initial=0))
        if particles * most * (4 * most if "psi" in self._angles else 1) > _MOST_TERMS:
            raise ValueError(
                f"at q = {q.max()}, {self.name} needs over {_MOST_TERMS:.0e} amplitudes; "
                "take smaller sizes, or fewer points of their distributions"
            )
        return nodes.reshape(-1, 3), starts, counts

    def _oriented(
        self,
        values: Mapping[str, float],
        block: Mapping[str, _Array],
        qx: _Array,
        qy: _Array,
        options: Mapping[str, Any],
    ) -> list[_Array]:
        """Points of the detector in each particle's frame. An angle's column holds its jitter."""
        view = [values.get(angle, 0.0) for angle in _ANGLES[-1]]
        rows = np.stack(
            np.broadcast_arrays(qx, qy, *view, *[block.get(k, 0.0) for k in _ANGLES[-1]]), -1
        )
        flat = _native.sas_orient(rows.ravel(), options["device"], options["threads"])
        qa, qb, qc = np.moveaxis(flat.reshape(*rows.shape[:-1], 3), -1, 0)
        return [qa, qb, qc] if "psi" in self._angles else [_math["hypot"](qa, qb, **options), qc]


def _combinations(distributions: Distributions, cutoff: float) -> tuple[dict[str, _Array], _Array]:
    """Each parameter's value in each particle whose weight is above the cutoff, and those weights."""
    if math.prod(len(points) for points, _ in distributions.values()) > _MOST_COMBINATIONS:
        raise ValueError(
            f"the distributions have over {_MOST_COMBINATIONS:,} combinations; lower a `_pd_n`"
        )
    columns: dict[str, _Array] = {}
    weights = np.ones(1)
    for key, (points, own) in distributions.items():
        columns = {name: np.repeat(column, len(points)) for name, column in columns.items()}
        columns[key] = np.tile(np.asarray(points, float), len(weights))
        weights = np.outer(weights, own).ravel()
    if "theta" in columns:
        weights = weights * np.abs(_math["cospi"](columns["theta"] / 180, device="cpu"))
    kept = weights > cutoff
    return {key: column[kept] for key, column in columns.items()}, weights[kept]


def _blocks(particles: int, points: int) -> Iterator[tuple[slice, slice]]:
    for first in range(0, particles, _PARTICLES):
        for start in range(0, points, _POINTS):
            yield slice(first, first + _PARTICLES), slice(start, start + _POINTS)


@Kernel
def _moments(
    amplitude: Callable[..., Any], q: tuple[Any, ...], parameters: Mapping[str, Any]
) -> Any:
    f = amplitude(*[each.copy() for each in q], **{k: x.copy() for k, x in parameters.items()})
    return f.real, f.real * f.real + f.imag * f.imag


@Kernel
def _averaged(
    amplitude: Callable[..., Any],
    has_azimuth: bool,
    q: Any,
    start: Any,
    count: Any,
    nodes: Table,
    parameters: Mapping[str, Any],
) -> Any:
    """Over half of all directions. In the opposite one, a real contrast gives the conjugate."""

    def add(sums: Any, weight: Any, *components: Any) -> Any:
        f, square = _moments(amplitude, components, parameters)
        return sums[0] + weight * f, sums[1] + weight * square

    def ring(k: Any, sums: Any) -> Any:
        across, along, weight = (
            q * nodes[start + k, 0],
            q * nodes[start + k, 1],
            nodes[start + k, 2],
        )
        if not has_azimuth:
            return add(sums, weight, across, along)
        steps = 4.0 * count

        def turn(j: Any, sums: Any) -> Any:
            spin = _math["phasor"]((j + 0.5) / steps)
            return add(sums, weight / steps, across * spin.real, across * spin.imag, along)

        return loop(4 * count, turn, sums)

    return loop(count, ring, (0.0, 0.0))
