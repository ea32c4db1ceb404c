"""Which vectors reach which pixels: skipped vectors, the swath and the dwell."""

import re

import numpy as np
import pytest

import command
from cases import CASES, noise
from generator.collection import Collection
from judge import model
from judge.reference import Channel
from scenes import check_accuracy, sample_pixels

GRID = {"extent": (-20, 20, -20, 20), "size": (24, 24), "window": "none"}


def skipped(message):
    return sum(map(int, re.findall(r"skipped (\d+)", message)))


def test_a_sound_file_gives_no_warning(generate):
    assert command.form(generate(CASES["optional 1.1.0"]).path).stderr == ""


def test_flagged_and_unknown_vectors_are_counted(generate):
    scenario = CASES["invalid"]
    message = command.form(generate(scenario).path, **GRID).stderr
    assert skipped(message) == len(scenario.invalid + scenario.unknown), message


@pytest.mark.parametrize(
    "field, value",
    [
        ("samples", np.nan),
        ("samples", complex(0, np.inf)),
        ("SIGNAL", 0),
        ("RcvVel", np.nan),
        ("SRPPos", np.inf),
        ("SCSS", np.nan),
        ("AmpSF", np.nan),
        ("TDTropoSRP", np.nan),
    ],
)
def test_spoilt_vectors_add_nothing_and_weigh_nothing(field, value):
    collection = Collection(noise(CASES["optional 1.1.0"]))
    spoilt = [0, 41, 95]
    if field == "samples":
        collection.signals["HH"][spoilt, [0, 30, -1]] = value
    else:
        collection.pvps["HH"][field][spoilt] = value
    path = collection.write("spoilt.cphd")
    reference, chosen = Channel(path), sample_pixels(GRID["size"], 10)
    points = reference.surface.from_data(command.pixel_places(GRID["extent"], GRID["size"])[chosen])
    check_accuracy(path, reference.image(points), chosen, {"standard": 75}, **GRID)
    assert skipped(command.form(path, **GRID).stderr) == len(spoilt)


def test_a_file_without_a_usable_vector_is_refused():
    collection = Collection(CASES["invalid"])
    collection.pvps["HH"]["SIGNAL"] = 0
    assert "empty.cphd" in command.refusal(collection.write("empty.cphd"), **GRID)


@pytest.mark.parametrize("case", ["spotlight", "far area"])
def test_pixels_outside_the_swath_are_zero_and_not_aliases(generate, case):
    scene = generate(noise(CASES[case]))
    pvp, size = scene.reference.pvp, (301, 3)
    extent = np.repeat(scene.centre, 2) + [-150, 150, -1, 1]
    points = scene.reference.surface.from_data(command.pixel_places(extent, size))
    delays = model.echoes(pvp, points, scene.reference.n0)[1]
    places = np.abs(scene.reference.swath_places(delays))
    inside, outside = places.max(axis=1) < 0.499, places.min(axis=1) > 0.501
    assert inside.any() and outside.any()
    assert "swath" in command.form(scene.path, extent=extent, size=size).stderr
    assert not np.load("image.npy").ravel()[outside].any()
    edge = np.flatnonzero(inside & (places.max(axis=1) > 0.47))
    options = {"extent": extent, "size": size, "window": "none"}
    check_accuracy(
        scene.path, scene.reference.image(points[edge]), edge, {"standard": 75}, **options
    )


def test_pixels_that_the_beam_never_lights_are_zero(generate):
    scene = generate(noise(CASES["airborne stripmap"]))
    extent, size = (-300, 300, -1, 1), (301, 3)
    points = scene.reference.surface.from_data(command.pixel_places(extent, size))
    lit = scene.reference.time_weights(points).sum(axis=1)
    pixels = command.image(scene.path, extent=extent, size=size).ravel()
    assert (lit == 0).any() and np.isfinite(pixels).all()
    assert not pixels[lit == 0].any()
    assert pixels[lit == lit.max()].all()
