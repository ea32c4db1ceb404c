"""`sar simulate` writes CPHD that cphdcheck accepts, and that follows the signal model."""

from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage
from sarkit import wgs84

import command
from judge import measures, model
from judge.checkers import cphdcheck
from judge.reference import Channel
from scenes import Scene, check_focus

# East, north and up, and the amplitude's two parts.
TARGETS = np.array([[1, -2, 0, 1, 0], [-14, 17, 3, -0.3, 0.6]])
FULL_MODEL = {"chirp_rate": 2e12, "refractivity": 330}
ORBIT = {"range": 600e3, **FULL_MODEL}

# Each has its options, and the signal-to-error ratio that its samples' format allows.
SIMULATIONS = {
    "airborne": ({"aperture": 1}, 120),
    "orbit": ({"aperture": 1, "origin": (-33.86, 151.21, 400), "look": 25, **ORBIT}, 120),
    "bistatic": ({"aperture": 1, "bistatic": 15, "track": "arc", **FULL_MODEL}, 120),
    "sliding": ({"mode": "sliding", "format": "ci4", "side": "left", **ORBIT}, 80),
    "stripmap": ({"mode": "stripmap", "format": "ci2", "origin": (-16.8, 180), **FULL_MODEL}, 35),
}


@pytest.mark.parametrize("name", SIMULATIONS)
def test_simulated_file(name):
    options, bound = SIMULATIONS[name]
    path = Path("scene.cphd")
    targets = [f"--target={','.join(map(str, target))}" for target in TARGETS]
    shape = {"pulses": 400, "samples": 96, "bandwidth": 150e6}
    command.run("sar", "simulate", "-o", path, *targets, **shape, **options)
    assert cphdcheck(path) == {}

    channel = Channel(path)
    pvp, llh = channel.pvp, (*options.get("origin", (45, 10)), 0)[:3]
    for field, option in (
        ("aFDOP", "chirp_rate"),
        ("aFRR2", "chirp_rate"),
        ("TDTropoSRP", "refractivity"),
    ):
        assert pvp[field].any() == (option in options)
    axes = [axis(llh) for axis in (wgs84.east, wgs84.north, wgs84.up)]
    points = wgs84.geodetic_to_cartesian(llh) + TARGETS[:, :3] @ axes
    amplitudes = TARGETS[:, 3:] @ [1, 1j]
    lit = channel.time_weights(points) > 0
    gains = amplitudes[:, None] * lit
    echoes = np.stack(model.echoes(pvp, points, channel.n0), axis=1)
    expected = sum(
        gain[:, None] * model.phasors(pvp, echo, shape["samples"], channel.sign)
        for gain, echo in zip(gains, echoes, strict=True)
    )
    # The beam may linger for one pulse beyond the dwell that the file promises.
    settled = (scipy.ndimage.maximum_filter1d(lit, 3) == lit).all(axis=0)
    ratio = measures.signal_to_error(channel.signal[settled], expected[settled])
    print(f"figure: {ratio:.1f} dB")
    assert ratio >= bound
    check_focus(Scene(path, points, {channel.name: amplitudes}))
