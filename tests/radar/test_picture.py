"""The quick look."""

import numpy as np
import pytest

import command
from cases import CASES
from maps import read_map


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_huge_image_has_its_power_averaged(generate):
    """Both sides are odd, so the last squares are cut short."""
    grid = {"extent": (-30, 30, -3, 3), "size": (9001, 41)}
    pixels = command.image(generate(CASES["spotlight"]).path, output="image.png", **grid)
    greys = read_map("image.png")[0][::-1]
    assert greys.shape == (21, 4501)
    power = np.pad(np.abs(pixels) ** 2, (0, 1), constant_values=np.nan)
    levels = np.log10(np.nanmean(power.reshape(21, 2, 4501, 2), axis=(1, 3)))
    unclipped = (greys > 0) & (greys < 255)
    line = np.polyfit(levels[unclipped], greys[unclipped], 1)
    assert np.abs(np.polyval(line, levels[unclipped]) - greys[unclipped]).max() < 1
