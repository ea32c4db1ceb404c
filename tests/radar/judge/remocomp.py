"""Pixels by way of sarkit-processing, which shares no signal model with samebits or these tests."""

import numpy as np
import sarkit.cphd
from sarkit_processing.remocomp import remocomp_cphd_chan


def pixels(path, channel, points):
    """With the reference point moved to a pixel, that pixel is the mean of the samples."""
    with open(path, "rb") as file, sarkit.cphd.Reader(file) as reader:
        signals = [remocomp_cphd_chan(reader, channel, point)[0] for point in points]
    return np.mean(signals, axis=(1, 2), dtype=complex)
