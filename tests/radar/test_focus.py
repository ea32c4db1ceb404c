"""Point targets image to their own place, amplitude and phase."""

import dataclasses

import numpy as np
import pytest

import command
from cases import CASES
from judge import measures, remocomp
from judge.windows import THEORY
from scenes import Scene, check_focus

SUPPLIED = [
    "v101_cf8_sgnplus",
    "v101_ci4_varyfx_2ch",
    "v110_cf8",
    "v110_cf8_bistatic",
    "v110_ci2_movingsrp",
    "v110_ci4_sgnplus_varyfx_2ch",
]


@pytest.mark.parametrize("name", SUPPLIED)
def test_supplied_file(data, name):
    scene = Scene.from_json(data / "cphd" / f"{name}.cphd")
    for channel in scene.amplitudes:
        check_focus(scene, channel)


@pytest.mark.parametrize("case", CASES)
def test_generated_file(generate, case):
    check_focus(generate(CASES[case]))


@pytest.mark.parametrize("case", ["tilted", "far area", "far hae", "south", "antimeridian hae"])
def test_on_the_utm_grid(generate, case):
    check_focus(generate(CASES[case]), grid="utm")


def test_another_channel(generate):
    check_focus(generate(CASES["two channels"]), "HH")


@pytest.mark.parametrize("window", THEORY)
@pytest.mark.parametrize("case", ["stripmap", "guard"])
def test_every_window_keeps_the_amplitude(generate, case, window):
    scene = generate(dataclasses.replace(CASES[case], targets=((0.66, 0.29, 0),)))
    check_focus(scene, window=window)


@pytest.mark.parametrize("case", ["far srp", "far area", "far hae", "far airborne"])
def test_agrees_with_remocomp(generate, case):
    scene = generate(CASES[case])
    places = scene.reference.surface.to_data(scene.targets)
    options = {"size": 3, "window": "none", "quality": "high"}
    pixels = [
        command.image(scene.path, extent=command.square(place, 1), height=place[2], **options)[1, 1]
        for place in places
    ]
    outside = remocomp.pixels(scene.path, "HH", scene.targets)
    ratio = measures.signal_to_error(np.array(pixels), outside)
    print(f"figure: {ratio:.1f} dB")
    # remocomp takes the receiver's motion to first order, and is itself right to 103 dB here.
    assert ratio >= 95
