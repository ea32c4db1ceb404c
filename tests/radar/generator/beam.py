"""Where the beam points, and when each point of the scene is in it."""

import numpy as np
from numpy.polynomial.polynomial import polyval2d

from generator.tracks import track


class Beam:
    def __init__(self, scenario, surface):
        self.track, self.surface = track(scenario), surface
        self.aim = np.array(scenario.srp_offset)
        velocity = self.track(np.zeros(1))[1]
        self.drift = scenario.slide * surface.to_data(surface.origin + 1e-3 * velocity)[0, :2] * 1e3
        self.cod, self.dwell = np.zeros((2, 2)), np.array([[scenario.dwell], [0.0]])
        self.duration = scenario.dwell
        if scenario.slide:
            self.cod[1, 0], self.cod[0, 1] = self.drift / (self.drift @ self.drift)
            # Terms that expose swapped exponents, or a dwell taken as constant.
            self.cod[1, 1] = 0.01 * scenario.dwell / scenario.half_width**2
            self.dwell[1, 0] = 0.03 * scenario.dwell / scenario.half_width
            x, y = corners(scenario).T
            reach = np.abs(polyval2d(x, y, self.cod)) + polyval2d(x, y, self.dwell) / 2
            self.duration = 2 * reach.max()
        self.cod[0, 0] = self.middle = 1.0 + self.duration / 2

    def srp(self, time):
        return self.surface.from_data(self.aim + np.outer(time - self.middle, self.drift))


def corners(scenario):
    """The image area's corners in IAX and IAY, clockwise."""
    square = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])
    return scenario.area_centre + scenario.half_width * square
