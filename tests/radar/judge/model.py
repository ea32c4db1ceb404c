"""The CPHD signal model. Arrays have one row for each point and one column for each vector."""

import numpy as np
from sarkit_processing import atmosphere

C = 299_792_458.0


def leg(pvp, side, points):
    """The distance from each point to the antenna "Tx" or "Rcv", and its rate of change."""
    offset = pvp[side + "Pos"] - points
    distance = np.linalg.norm(offset, axis=-1)
    return distance, np.vecdot(offset, pvp[side + "Vel"]) / distance


def tropo_delay(pvp, points, n0):
    legs = (atmosphere.one_way_tropo_delay(points, pvp[end], n0) for end in ("TxPos", "RcvPos"))
    return sum(legs)


def echoes(pvp, points, n0, omit=None):
    """The phase of each echo as a polynomial in f - fc: cycles, per hertz, and per hertz squared.

    `omit` names a term to leave out, to show that a test depends on it.
    """

    def term(name, value):
        return 0.0 if name == omit else value

    points = np.asarray(points)[:, None]
    (out, out_rate), (back, back_rate) = (leg(pvp, side, points) for side in ("Tx", "Rcv"))
    srp_path, srp_rate = np.add(*(leg(pvp, side, pvp["SRPPos"]) for side in ("Tx", "Rcv")))
    path = out + back - srp_path
    if pvp["TDTropoSRP"].any():
        ratio = tropo_delay(pvp, points, n0) / tropo_delay(pvp, pvp["SRPPos"], n0)
        path += term("troposphere", C * pvp["TDTropoSRP"] * (ratio - 1))
    delay = path / (C - term("receiver motion", back_rate)) * (1 + term("aFDOP", pvp["aFDOP"]))
    rate = (out_rate + back_rate - srp_rate) / 2
    return (
        delay * centre_frequency(pvp),
        delay + rate * term("aFRR1", pvp["aFRR1"]),
        rate * term("aFRR2", pvp["aFRR2"]),
    )


def centre_frequency(pvp):
    return (pvp["FX1"] + pvp["FX2"]) / 2


def phasors(pvp, echo, samples, sign):
    """The samples that one point's echo, a row of `echoes`, adds to each vector."""
    offset = (pvp["SC0"] - centre_frequency(pvp))[:, None] + np.outer(pvp["SCSS"], range(samples))
    constant, linear, quadratic = (part[:, None] for part in echo)
    return np.exp(sign * 2j * np.pi * (constant % 1 + offset * (linear + offset * quadratic)))
