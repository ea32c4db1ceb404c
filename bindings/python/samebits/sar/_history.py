"""Phase history in memory."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _native
from . import _arrays, _values
from ._options import Pulses, checked
from ._values import Path, Paths


class PhaseHistory:
    """P pulses of N frequency samples, with their geometry.

    A scatterer of complex amplitude `a` at `x` adds to sample `k` of a pulse

        a exp(sign 2 pi i (f0 + k df) (|tx - x| + |rx - x| - 2 r0) / c)

    The arrays are checked and copied, and the attributes cannot be changed. The signal is rounded
    to single precision, and the rest is kept in double.

    Args:
        signal: The samples, of shape (P, N).
        f0: The first frequency: one number, or one for each pulse.
        df: The step between frequencies, likewise.
        tx: The transmitter's positions, of shape (P, 3), or (3,) if it stands still.
        rx: The receiver's, likewise. The default is `tx`.
        r0: Half the two-way path that has zero phase: one number, or one for each pulse. The
            default is the path via the origin.
        sign: -1 or +1.
    """

    _compiled: _native.SarHistory

    def __init__(
        self,
        signal: ArrayLike,
        f0: ArrayLike,
        df: ArrayLike,
        tx: ArrayLike,
        rx: ArrayLike | None = None,
        r0: ArrayLike | None = None,
        sign: int = -1,
    ) -> None:
        arrays = {"signal": signal, "f0": f0, "df": df, "tx": tx, "sign": sign}
        arrays |= {name: value for name, value in [("rx", rx), ("r0", r0)] if value is not None}
        views = [(name, _arrays.contiguous(name, value)) for name, value in arrays.items()]
        self._compiled = _native.SarHistory(views)

    @classmethod
    def _of(cls, native: _native.SarHistory) -> PhaseHistory:
        history = cls.__new__(cls)
        history._compiled = native
        return history

    @functools.cached_property
    def _parameters(self) -> NDArray[np.float64]:
        parameters = self._compiled.parameters().reshape(-1, 9)
        parameters.flags.writeable = False
        return parameters

    @property
    def signal(self) -> NDArray[np.complex64]:
        """The samples, of shape (P, N)."""
        signal = self._compiled.signal()
        signal.flags.writeable = False
        return signal

    @property
    def f0(self) -> NDArray[np.float64]:
        """Each pulse's first frequency."""
        return self._parameters[:, 0]

    @property
    def df(self) -> NDArray[np.float64]:
        """Each pulse's step between frequencies."""
        return self._parameters[:, 1]

    @property
    def r0(self) -> NDArray[np.float64]:
        """For each pulse, half the two-way path that has zero phase."""
        return self._parameters[:, 2]

    @property
    def tx(self) -> NDArray[np.float64]:
        """The transmitter's positions. For CPHD they are east, north and up from the scene centre."""
        return self._parameters[:, 3:6]

    @property
    def rx(self) -> NDArray[np.float64]:
        """The receiver's positions."""
        return self._parameters[:, 6:]

    @property
    def sign(self) -> int:
        """The sign of the phase."""
        return self._compiled.sign()

    def save(self, path: Path) -> None:
        """Writes an `.npz`, whole or not at all. It cannot hold a history that came from CPHD."""
        self._compiled.save(_values.path("path", path))

    def __reduce__(self) -> tuple[Any, ...]:
        if self._compiled.is_cphd():
            raise TypeError("a PhaseHistory from CPHD cannot be pickled; pass on its path instead")
        return type(self), (self.signal, self.f0, self.df, self.tx, self.rx, self.r0, self.sign)

    def __repr__(self) -> str:
        pulses, samples = self.signal.shape
        low, high = self.f0.min() / 1e9, (self.f0 + (samples - 1) * self.df).max() / 1e9
        return f"<PhaseHistory: {pulses} pulses of {samples} samples, {low:.5g} to {high:.5g} GHz>"


def source(value: PhaseHistory | Paths) -> _native.SarHistory | list[str]:
    if isinstance(value, np.ndarray) and value.dtype.kind not in "OSU":
        raise TypeError("`source` must be files or a PhaseHistory; an array has no geometry")
    return value._compiled if isinstance(value, PhaseHistory) else _values.paths("source", value)


def read(
    paths: Paths,
    *,
    channel: str | None = None,
    pulses: Pulses | None = None,
    autofocus: str | None = None,
    memory: int | str | None = None,
) -> PhaseHistory:
    """Loads one aperture: a CPHD file, GOTCHA files, or arrays in `.npz` or MAT files.

    The options are those of `form`, which needs no such step, and leaves CPHD on the disk.
    """
    options = {"channel": channel, "pulses": pulses, "autofocus": autofocus, "memory": memory}
    history, warnings = _native.SarHistory.read(_values.paths("paths", paths), checked(options))
    _values.warn(warnings)
    return PhaseHistory._of(history)
