"""Figures of merit of an image."""

from typing import NamedTuple

import numpy as np


def decibels(ratio):
    return 20 * np.log10(np.abs(ratio))


def signal_to_error(image, truth):
    """In decibels, with no gain or phase fitted."""
    with np.errstate(divide="ignore"):
        return decibels(np.linalg.norm(truth) / np.linalg.norm(image - truth))


def peak(image, near, reach):
    """The fractional row and column of the peak within `reach` pixels of `near`, and its height."""
    cells = np.indices(image.shape).reshape(2, -1).T
    cells = cells[(np.abs(cells - near) <= reach).all(axis=1)]
    level = np.abs(image[tuple(cells.T)]).astype(float)
    assert np.isfinite(level).all() and level.max() > 0, "no peak"
    # Weights that fade out keep the fit from depending on where the pixels fall on the lobe.
    weight = level / level.max() - 0.7
    top = weight > 0
    u, v = (cells[top] - near).T
    basis = np.stack([np.ones_like(u), u, v, u * u / 2, u * v, v * v / 2], axis=1)
    fit = np.linalg.lstsq(basis * weight[top, None], np.log(level[top]) * weight[top])[0]
    curvature = fit[[[3, 4], [4, 5]]]
    assert (np.linalg.eigvalsh(curvature) < 0).all(), "no peak"
    shift = -np.linalg.solve(curvature, fit[1:3])
    return near + shift, np.exp(fit[0] + fit[1:3] @ shift / 2)


class Miss(NamedTuple):
    """How far a target's image is from the truth."""

    metres: float
    decibels: float
    degrees: float = 0.0

    def is_focused(self):
        return self.metres <= 0.02 and self.decibels <= 0.1 and self.degrees <= 1.0

    def __str__(self):
        return f"{1000 * self.metres:.2f} mm, {self.decibels:.4f} dB, {self.degrees:.4f} degrees"


def miss(patch, spacing, amplitude):
    """Judges a square patch whose middle pixel is at the target."""
    middle = np.array(patch.shape) // 2
    found, _ = peak(patch, middle, len(patch))
    ratio = patch[tuple(middle)] / amplitude
    distance = spacing * np.linalg.norm(found - middle)
    return Miss(distance, abs(decibels(ratio)), abs(np.angle(ratio, deg=True)))


def lobes(cut):
    """The half-power width in samples, and the highest sidelobe in decibels, of a fine cut."""
    level = np.abs(cut) / np.abs(cut).max()
    width, sidelobe = 0.0, 0.0
    for side in (level[level.argmax() :], level[level.argmax() :: -1]):
        null = np.argmax(np.diff(side) > 0)
        width += np.interp(-(0.5**0.5), -side[: null + 1], np.arange(null + 1))
        sidelobe = max(sidelobe, side[null:].max())
    return width, decibels(sidelobe)
