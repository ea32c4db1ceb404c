"""Models whose amplitude is a Python kernel, against sasmodels' compiled C and a closed form."""

import pickle

import numpy as np
import pytest
from support import assert_same_bits

import samebits as sb

pytest.importorskip("sasmodels")

from sasmodels.core import load_model
from sasmodels.data import Data1D, empty_data2D
from sasmodels.direct_model import DirectModel

Q = np.geomspace(1e-3, 0.05, 12)


@sb.kernel
def ball(q, sld=1.0, sld_solvent=6.0, radius=50.0):
    return (sld - sld_solvent) * ball_volume(radius) * sb.sinc_sphere(q * radius)


def ball_volume(radius):
    return 4 / 3 * np.pi * radius**3


@sb.kernel
def tube(qab, qc, sld=6.3, sld_solvent=1, radius=20, thickness=10, length=400):
    def disc(r):
        return np.pi * r**2 * sb.sinc_disc(qab * r)

    along = length * sb.sinc(qc * length / 2)
    return (sld - sld_solvent) * (disc(radius + thickness) - disc(radius)) * along


def brick(qa, qb, qc, sld=4, sld_solvent=1, length_a=35, length_b=75, length_c=400):
    a, b, c = (x * sb.sinc(q * x / 2) for q, x in [(qa, length_a), (qb, length_b), (qc, length_c)])
    return (sld - sld_solvent) * a * b * c


FORMS = [
    sb.sas.Form(ball, ball_volume),
    sb.sas.Form(
        tube,
        lambda radius, thickness, length: np.pi * thickness * (2 * radius + thickness) * length,
        lambda radius, thickness, length: np.hypot(2 * (radius + thickness), length),
        outer_volume=lambda radius, thickness, length: np.pi * (radius + thickness) ** 2 * length,
    ),
    sb.sas.Form(
        brick,
        lambda length_a, length_b, length_c: length_a * length_b * length_c,
        lambda length_a, length_b, length_c: np.sqrt(length_a**2 + length_b**2 + length_c**2),
    ),
]
SPREAD = {"radius_pd": 0.2, "radius_pd_n": 15}
EDGE = {"length_a_pd": 0.2, "length_a_pd_n": 4}
VIEW = {"theta": 30, "phi": 20, "theta_pd": 15, "theta_pd_n": 7, "phi_pd": 9, "phi_pd_n": 5}
CROWDED = {"volfraction": 0.2, "structure_factor_mode": 1, "radius_effective_mode": 1}


@pytest.mark.parametrize(
    ("ours", "theirs", "is_pattern", "parameters"),
    [
        ("ball", "sphere", False, SPREAD),
        ("ball", "sphere", True, SPREAD),
        ("ball@hardsphere", "sphere@hardsphere", False, {**SPREAD, **CROWDED}),
        ("tube", "hollow_cylinder", False, {**SPREAD, "length_pd": 0.1, "length_pd_n": 25}),
        ("tube", "hollow_cylinder", True, {**SPREAD, **VIEW}),
        ("brick", "parallelepiped", False, EDGE),
        ("brick", "parallelepiped", True, {**EDGE, **VIEW, "psi": 10, "psi_pd": 5, "psi_pd_n": 3}),
        ("ball+cylinder", "sphere+cylinder", False, {"A_radius": 30, "B_scale": 2}),
    ],
)
def test_against_sasmodels(ours, theirs, is_pattern, parameters):
    data = empty_data2D(np.linspace(-0.1, 0.1, 6)) if is_pattern else Data1D(Q, dx=0.05 * Q)
    found = DirectModel(data, sb.sas.load_model(ours, forms=FORMS))(**parameters)
    expected = DirectModel(data, load_model(theirs, dtype="double", platform="dll"))(**parameters)
    np.testing.assert_allclose(found, expected, rtol=1e-7)


def test_a_hollow_particle_crowds_by_its_outer_volume():
    found = DirectModel(Data1D(Q), sb.sas.load_model("tube@hardsphere", forms=FORMS))(**CROWDED)
    theirs = load_model("hollow_cylinder@hardsphere", dtype="double", platform="dll")
    expected = DirectModel(Data1D(Q), theirs)(**{**CROWDED, "radius_effective_mode": 2})
    np.testing.assert_allclose(found, expected, rtol=1e-7)


def test_a_particle_without_symmetry_has_debyes_intensity():
    def pair(qa, qb, qc, side=300.0):
        return 1 + 2 * sb.cis(side * (qa + 2 * qb + 2 * qc) / 3)

    q = np.geomspace(1e-3, 1, 9)
    model = sb.sas.load_model(sb.sas.Form(pair, lambda: 1.0, lambda side: side))
    found = DirectModel(Data1D(q), model)(background=0)
    np.testing.assert_allclose(found, 1e-4 * (5 + 4 * np.sin(300 * q) / (300 * q)), rtol=1e-9)


def test_bits_depend_on_neither_device_nor_other_q_nor_pickling():
    model = sb.sas.load_model(FORMS[1])
    whole = DirectModel(Data1D(Q), model)(**SPREAD)
    scalar = sb.sas.load_model(FORMS[1], device="cpu:scalar")
    assert_same_bits(DirectModel(Data1D(Q[3:5]), scalar)(**SPREAD), whole[3:5])
    model = sb.sas.load_model(FORMS[0])
    copy = pickle.loads(pickle.dumps(model))
    assert_same_bits(DirectModel(Data1D(Q), copy)(), DirectModel(Data1D(Q), model)())


def test_refusals():
    for arguments, words in [
        ((tube, ball_volume), "needs a `diameter`"),
        ((ball, lambda size: size), "takes `size`, which ball lacks"),
        ((ball_volume, ball_volume), "must begin with `q`"),
    ]:
        with pytest.raises(TypeError, match=words):
            sb.sas.Form(*arguments)
    with pytest.raises(TypeError, match=r"sb.sas.Form\(amplitude, volume\)"):
        sb.sas.load_model(ball)
    with pytest.raises(ValueError, match="`radius` of ball cannot be -1"):
        DirectModel(Data1D(Q), sb.sas.load_model(FORMS[0]))(radius=-1)
    with pytest.raises(ValueError, match="amplitudes"):
        DirectModel(Data1D(Q), sb.sas.load_model(FORMS[2]))(length_c=1e7)
