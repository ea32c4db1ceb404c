"""Options that do not go together are refused, with the way out."""

import pytest

import command
from cases import CASES
from generator.dems import hillside, write_dem

SPOTLIGHT = CASES["spotlight"]


@pytest.fixture(autouse=True)
def dem(in_own_folder):
    write_dem("dem.tif", SPOTLIGHT.llh, hillside(250))


@pytest.mark.parametrize(
    "output, options, words",
    [
        ("out.tif", {"grid": "data"}, ["--grid", "utm"]),
        ("out.nitf", {"grid": "utm"}, ["--grid", "sicd"]),
        ("out.nitf", {"dem": "dem.tif"}, ["--dem", ".tif"]),
        ("out.nitf", {"output": "out.tif"}, ["out.tif", "sicd"]),
        ("out.npy", {"dem": "dem.tif", "height": 3}, ["--dem", "--height"]),
        ("out.npy", {"dem_offset": 3}, ["--dem"]),
        ("out.npy", {"channel": "XY"}, ["XY", "HH"]),
        ("out.npy", {"pulses": "90:200"}, ["90:200", "96"]),
        ("out.npy", {"memory": "plenty"}, ["--memory"]),
    ],
    ids=str,
)
def test_with_a_cphd_file(generate, output, options, words):
    message = command.refusal(generate(SPOTLIGHT).path, output, status=2, **options)
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    "output, options",
    [
        ("out.tif", {}),
        ("out.nitf", {}),
        ("out.npy", {"dem": "dem.tif"}),
        ("out.npy", {"grid": "utm"}),
    ],
    ids=str,
)
def test_arrays_have_no_place_on_the_earth(output, options):
    command.run("sar", "simulate", "-o", "scene.npz", pulses=16, samples=16)
    assert "CPHD" in command.refusal("scene.npz", output, status=2, **options)
