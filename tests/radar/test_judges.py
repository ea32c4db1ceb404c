"""The generator and the reference agree with outside tools, and can tell right from wrong."""

import numpy as np
import pytest

import command
from cases import CASES, noise
from generator.collection import Collection
from judge import measures, remocomp
from judge.checkers import cphdcheck
from scenes import QUALITIES, sample_pixels


@pytest.mark.parametrize("case", CASES)
def test_cphdcheck_accepts(generate, case):
    assert cphdcheck(generate(CASES[case]).path) == {}


def test_cphdcheck_can_object():
    collection = Collection(CASES["spotlight"])
    collection.pvps["HH"]["aFDOP"] *= -1
    assert "check_channel_afdop_HH" in cphdcheck(collection.write("wrong.cphd"))


@pytest.mark.parametrize("case", ["far srp", "far hae", "far airborne"])
def test_reference_agrees_with_remocomp(generate, case):
    scene = generate(noise(CASES[case]))
    points = scene.reference.surface.from_data(scene.centre + np.array([[20, -9], [-7, 30]]), 4)
    outside = remocomp.pixels(scene.path, "HH", points)
    assert measures.signal_to_error(scene.reference.image(points), outside) > 100


def reference_miss(scene, omit):
    surface, spacing = scene.reference.surface, scene.patch_spacing * 3
    extent = command.square(surface.to_data(scene.targets)[0], 2 * spacing)
    points = surface.from_data(command.pixel_places(extent, (5, 5)))
    patch = scene.reference.image(points, "taylor", omit=omit).reshape(5, 5)
    return measures.miss(patch, spacing, scene.amplitudes["HH"][0])


@pytest.mark.parametrize("case", ["far srp", "far area"])
@pytest.mark.parametrize("term", ["receiver motion", "aFDOP", "aFRR1", "troposphere"])
def test_focus_needs_the_term(generate, case, term):
    scene = generate(CASES[case])
    without = reference_miss(scene, term)
    print("figure:", without)
    assert reference_miss(scene, None).is_focused()
    assert not without.is_focused()


def test_accuracy_needs_afrr2(generate):
    """It is too small to move a target."""
    scene = generate(noise(CASES["far srp"]))
    places = command.pixel_places(command.square(scene.centre, 30), (9, 9))
    points = scene.reference.surface.from_data(places[sample_pixels((9, 9), 20)])
    images = (scene.reference.image(points, omit=term) for term in ("aFRR2", None))
    ratio = measures.signal_to_error(*images)
    print(f"figure: {ratio:.1f} dB")
    assert ratio < QUALITIES["standard"] - 10
