"""The per-vector parameters of a channel."""

import numpy as np

from judge import model
from judge.model import C

TRIPLES = ("TxPos", "TxVel", "RcvPos", "RcvVel", "SRPPos")
SCALARS = [
    "TxTime",
    "RcvTime",
    "aFDOP",
    "aFRR1",
    "aFRR2",
    "FX1",
    "FX2",
    "TOA1",
    "TOA2",
    "TDTropoSRP",
    "SC0",
    "SCSS",
]
OPTIONAL_SCALARS = ("FXN1", "FXN2", "TOAE1", "TOAE2", "TDIonoSRP")
ANTENNA = [(end + axis, "3f8") for end in ("Tx", "Rcv") for axis in ("ACX", "ACY")]
ANTENNA += [("TxEB", "2f8"), ("RcvEB", "2f8")]
ADDED = [("Temperature", "f8"), ("Counter", "i8"), ("Label", "S16")]


def layout(scenario):
    """Not in the schema's order, so that a reader has to follow the offsets."""
    fields = [(name, "f8") for name in SCALARS] + [(name, "3f8") for name in TRIPLES]
    if scenario.format != "CF8" or scenario.optional_blocks:
        fields.append(("AmpSF", "f8"))
    if scenario.invalid or scenario.optional_blocks:
        fields.append(("SIGNAL", "i8"))
    if scenario.optional_blocks:
        fields = ADDED + [(name, "f8") for name in OPTIONAL_SCALARS] + fields
        fields += ANTENNA if scenario.version != "1.0.1" else []
    return np.dtype(fields)


def vectors(scenario, beam, n0, rng):
    pvp = np.zeros(scenario.pulses, layout(scenario))
    set_geometry(pvp, scenario, beam)
    set_band(pvp, scenario, rng)
    if scenario.full_model:
        rates = (model.leg(pvp, side, pvp["SRPPos"])[1] for side in ("Tx", "Rcv"))
        pvp["aFDOP"] = -sum(rates) / C
        pvp["aFRR2"] = 2 * scenario.pulse_length / (C * scenario.bandwidth)
        pvp["aFRR1"] = pvp["aFRR2"] * model.centre_frequency(pvp)
        pvp["TDTropoSRP"] = model.tropo_delay(pvp, pvp["SRPPos"], n0)
    set_swath(pvp, scenario, beam, n0)
    if scenario.optional_blocks:
        set_optional(pvp, rng)
    if "SIGNAL" in pvp.dtype.names:
        pvp["SIGNAL"] = 1
        pvp["SIGNAL"][list(scenario.invalid)] = 0
    return pvp


def set_geometry(pvp, scenario, beam):
    # These times are those at which the pulses reach the ground.
    times = beam.middle + beam.duration * np.linspace(-0.5, 0.5, len(pvp))
    pvp["SRPPos"] = beam.srp(times)
    pvp["TxTime"] = pvp["RcvTime"] = times
    for side, way, lag in (("Tx", -1, 0.0), ("Rcv", 1, scenario.receiver_lag)):
        for _ in range(4):
            state = beam.track(pvp[side + "Time"] - beam.middle - lag)
            pvp[side + "Pos"], pvp[side + "Vel"] = state
            pvp[side + "Time"] = times + way * model.leg(pvp, side, pvp["SRPPos"])[0] / C


def set_band(pvp, scenario, rng):
    jitter = rng.uniform(-1, 1, (3, len(pvp))) * scenario.vary_band
    below, above = scenario.guard
    steps = scenario.samples - below - above - 1
    pvp["SCSS"] = scenario.bandwidth / steps * (1 + 0.01 * jitter[0])
    pvp["FX1"] = scenario.frequency + scenario.bandwidth * (0.02 * jitter[1] - 0.5)
    pvp["FX2"] = pvp["FX1"] + steps * pvp["SCSS"]
    # With guard samples, the band's edges may lie between samples.
    pvp["SC0"] = pvp["FX1"] - (below + 0.4 * jitter[2] * bool(below)) * pvp["SCSS"]


def set_swath(pvp, scenario, beam, n0):
    """The saved swath follows the image area, if that is away from the SRP."""
    centre = 0.0
    if scenario.area_centre != scenario.srp_offset:
        centre = model.echoes(pvp, beam.surface.from_data([scenario.area_centre]), n0)[1][0]
    half = 0.4 / pvp["SCSS"].max()
    pvp["TOA1"], pvp["TOA2"] = centre - half, centre + half


def set_optional(pvp, rng):
    pvp["FXN1"], pvp["FXN2"] = pvp["FX1"], pvp["FX2"]
    pvp["TOAE1"], pvp["TOAE2"] = 1.02 * pvp["TOA1"], 1.02 * pvp["TOA2"]
    pvp["Temperature"] = rng.normal(290, 1, len(pvp))
    pvp["Counter"], pvp["Label"] = np.arange(len(pvp)), b"pulse"
    if "TxACX" in pvp.dtype.names:
        pvp["TxACX"] = pvp["RcvACX"] = (1, 0, 0)
        pvp["TxACY"] = pvp["RcvACY"] = (0, 1, 0)
