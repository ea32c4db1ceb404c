"""The windows as continuous functions, and their textbook responses."""

import numpy as np

# The half-power width times the bandwidth, and the highest sidelobe in decibels.
THEORY = {
    "none": (0.886, -13.26),
    "taylor": (1.184, -35.17),
    "hann": (1.441, -31.47),
    "hamming": (1.303, -42.68),
}

# The cosine series of each. Taylor's is that of scipy.signal.windows.taylor(nbar=4, sll=35).
SERIES = {
    "none": [1.0],
    "taylor": [1.0, 0.683794513438, -0.029992955312, 0.007458120536],
    "hann": [0.5, 0.5],
    "hamming": [0.54, 0.46],
}


def weights(window, place):
    """The window over places from -1/2 to 1/2, and zero outside."""
    series = sum(c * np.cos(2 * np.pi * m * place) for m, c in enumerate(SERIES[window]))
    return np.where(np.abs(place) <= 0.5, series, 0.0)
