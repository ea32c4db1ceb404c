"""Platforms' tracks: functions from the time since mid-collection to ECEF position and velocity."""

import numpy as np
from sarkit import wgs84

GM = 3.986004418e14
SPIN = np.array([0.0, 0.0, 7.292115e-5])


def unit(vector):
    return vector / np.linalg.norm(vector)


def bearing(llh, azimuth):
    angle = np.radians(azimuth)
    return np.sin(angle) * wgs84.east(llh) + np.cos(angle) * wgs84.north(llh)


def track(scenario):
    llh, graze = scenario.llh, np.radians(scenario.graze)
    ray = np.sin(graze) * wgs84.up(llh) - np.cos(graze) * bearing(llh, scenario.look)
    middle = wgs84.geodetic_to_cartesian(llh) + scenario.slant_range * ray
    turn = (90 - scenario.squint) * (-1 if scenario.side == "R" else 1)
    ahead = bearing(llh, scenario.look + turn)
    return flight(middle, ahead) if scenario.airborne else orbit(middle, ahead)


def flight(middle, ahead):
    """100 m/s, with a sway of many wavelengths that no straight line explains."""
    sway, rate = 0.3 * unit(np.cross(ahead, middle)) + 0.2 * unit(middle), 0.9

    def state(time):
        time = time[:, None]
        position = middle + 100 * time * ahead + sway * (1 - np.cos(rate * time))
        return position, 100 * ahead + sway * rate * np.sin(rate * time)

    return state


def orbit(middle, ahead):
    """A circular orbit, inclined so that it heads along `ahead` over the turning Earth."""
    radius, up = np.linalg.norm(middle), unit(middle)
    ahead = unit(ahead - up * (ahead @ up))
    carried = np.cross(SPIN, middle)
    along = carried @ ahead
    speed = np.sqrt(GM / radius - carried @ carried + along**2) - along
    quarter = radius * unit(speed * ahead + carried)
    rate = np.sqrt(GM / radius**3)

    def state(time):
        cos, sin = np.cos(rate * time)[:, None], np.sin(rate * time)[:, None]
        position = middle * cos + quarter * sin
        velocity = rate * (quarter * cos - middle * sin) - np.cross(SPIN, position)

        def earth_fixed(vector):
            xy = (vector[:, 0] + 1j * vector[:, 1]) * np.exp(-1j * SPIN[2] * time)
            return np.c_[xy.real, xy.imag, vector[:, 2]]

        return earth_fixed(position), earth_fixed(velocity)

    return state
