"""A point target's width and sidelobes are those of its window."""

from dataclasses import replace

import numpy as np
import pytest

import command
from cases import CASES
from judge import measures
from judge.windows import THEORY

STEPS, CELLS = 40, 7  # pixels in a resolution cell, and cells on each side of the target

# In stripmap a sidelobe's dwell is shifted from the target's, which cuts off one end of the window.
# This dwell spans 1,700 cells, so that the cut raises no sidelobe by more than 0.2 dB.
MODES = {
    "spotlight": CASES["spotlight"],
    "stripmap": replace(CASES["stripmap"], dwell=0.52, pulses=2100),
}


@pytest.mark.parametrize("window", THEORY)
@pytest.mark.parametrize("axis", [0, 1], ids=["range", "azimuth"])
@pytest.mark.parametrize("mode", MODES)
def test_width_and_sidelobes(generate, mode, axis, window):
    # Broadside and looking along IAX, so that the sidelobes lie on the grid's axes.
    scene = generate(replace(MODES[mode], squint=0, targets=((0.2, -0.5, 0),)))
    surface = scene.reference.surface
    axes = surface.from_data(np.eye(2)) - surface.origin
    _, bandwidths = scene.reference.spectrum(scene.targets[0], axes)
    size = np.where(np.arange(2) == axis, 2 * STEPS * CELLS + 1, 3)
    reach = (size // 2) / (STEPS * bandwidths)
    extent = (surface.to_data(scene.targets)[0, :2, None] + np.outer(reach, [-1, 1])).ravel()
    pixels = command.image(scene.path, extent=extent, size=size, window=window)
    width, sidelobe = measures.lobes(pixels.take(1, axis))
    print(f"figure: width {width / STEPS:.4f}, sidelobe {sidelobe:.2f} dB")
    assert width / STEPS == pytest.approx(THEORY[window][0], rel=0.01)
    assert sidelobe == pytest.approx(THEORY[window][1], abs=0.5)
