"""Every function: its bits against the command's, and its values against NumPy's and SciPy's."""

import copy
import inspect
import math
import pickle
import pydoc
import re

import numpy as np
import pytest
from scipy import special
from support import assert_same_bits, command, need, sample_arguments, script

import samebits as sb

NAMES = list(sb._native.functions)
TRIGONOMETRIC = [
    f"{a}{name}{h}" for a in ("", "a") for name in ("sin", "cos", "tan") for h in ("", "h")
]
TWO_MEANINGS = ["abs", "exp", "log", "pow", "pown", "sqrt", *TRIGONOMETRIC]
CASES = [(name, False) for name in NAMES] + [(name, True) for name in TWO_MEANINGS]


def results(function, *arguments, **options):
    found = function(*arguments, **options)
    return found if function.nout > 1 else (found,)


def test_the_functions_are_those_of_the_command():
    listing = command("eval", "--list").stdout
    listed = re.findall(r"^\w+", listing, re.MULTILINE) + re.findall(r"Also called (\w+)", listing)
    assert set(listed) == set(NAMES) <= set(dir(sb))


def test_bits_are_those_of_the_command():
    lines, expected = [], {}
    for number, (name, complex) in enumerate(CASES):
        for precision, turn in ("f4", 0), ("f8", 1):
            function, tier = getattr(sb, name), ["precise", "fast", "rough"][(number + turn) % 3]
            arguments = sample_arguments(function, precision, complex)
            line, stem = ["samebits", "eval", name, "--tier", tier], f"{name}-{number}-{precision}"
            for at, argument in enumerate(arguments):
                line.append(f"{stem}-in{at}.npy")
                np.save(line[-1], argument)
            for at, result in enumerate(results(function, *arguments, tier=tier)):
                line += ["-o", f"{stem}-out{at}.npy"]
                expected[line[-1]] = result
            lines.append(line)
    # A process for each would take most of the suite's time.
    script(f"from samebits import _native; assert not any(map(_native.command, {lines}))")
    for path, result in expected.items():
        assert_same_bits(result, np.load(path))


TRUTHS = {
    "sincos": lambda x: (np.sin(x), np.cos(x)),
    "sinpi": lambda x: np.sin(np.pi * x),
    "cospi": lambda x: np.cos(np.pi * x),
    "powr": lambda x, y: np.exp(y * np.log(x)),
    "pown": np.pow,
    "rsqrt": lambda x: x**-0.5,
    "tgamma": special.gamma,
    "lgamma": special.gammaln,
    "sinc": lambda x: np.sin(x) / x,
    "sinc_sphere": lambda x: 3 * special.spherical_jn(1, abs(x)) / abs(x),
    "sinc_disc": lambda x: 2 * special.j1(x) / x,
    "jn": special.jv,
    "si": lambda x: special.sici(x)[0],
    "clamp": lambda x, low, high: np.where(x < low, low, np.minimum(x, high)),
    "remainder": np.vectorize(math.remainder),
    "ldexp": lambda x, n: x * 2**n,
    "cube": lambda x: x**3,
    "isnormal": lambda x: x != 0,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "arg": np.angle,
    "cis": lambda x: np.exp(1j * x),
    "phasor": lambda x: np.exp(2j * np.pi * x),
}


def truth_of(name):
    found = TRUTHS.get(name) or getattr(np, name, None) or getattr(special, name, None)
    return found or truth_of(name.removeprefix("c"))


@pytest.mark.parametrize("precision, error", [("f4", 4e-7), ("f8", 2e-14)])
def test_values_are_right(precision, error):
    for name, complex in CASES:
        function = getattr(sb, name)
        arguments = [x[:60] for x in sample_arguments(function, precision, complex)]
        with np.errstate(invalid="ignore"):
            truth = truth_of(name)(*(x * np.float64(1) for x in arguments))
        found = np.array(function(*arguments))
        np.testing.assert_allclose(found, truth, rtol=2 * error, atol=error, err_msg=name)


def test_hard_cases():
    assert sb.sin(float.fromhex("0x1.3a49646a9cc3cp+46")).hex() == "-0x1.fa18b11094982p-37"
    assert sb.log(1e-310) == -713.8013788281542
    assert sb.div(np.complex64(2e19), 2e19) == 1
    assert sb.sqrt(complex(-1, -0.0)) == -1j
    assert np.isnan(sb.sqrt(-4)) and sb.csqrt(-4) == 2j


@pytest.mark.parametrize("name", TRIGONOMETRIC)
def test_cuts_and_special_values_are_those_of_numpy(name):
    sizes = [0, 5e-324, 1e-200, 0.5, 1, 2, 710.3, 1e200, np.inf, np.nan]
    parts = [sign * size for size in map(float, sizes) for sign in (1, -1)]
    z = np.array([complex(x, y) for x in parts for y in parts])
    if name == "acosh":
        # NumPy may follow C99 here. C17 gives the imaginary part pi/2.
        z = z[(z.real != 0) | ~np.isnan(z.imag)]
    with np.errstate(all="ignore"):
        found, truth = getattr(sb, name)(z).view(float), getattr(np, name)(z).view(float)
    # Annex G leaves some signs open where the argument is not finite.
    finite = np.isfinite(z).repeat(2)
    np.testing.assert_allclose(abs(found), abs(truth), rtol=1e-15, atol=1e-323)
    np.testing.assert_array_equal(np.signbit(found[finite]), np.signbit(truth[finite]))


def test_powers_of_complex_numbers_that_are_real_or_imaginary():
    z = np.complex64(-1001.2 - 1001.2j)
    assert sb.pown(z, 2).real == sb.pow(z, 2).real == sb.mul(z, z.conj()).imag == 0
    assert sb.pow(-4 + 0j, 0.5) == 2j and sb.pow(complex(-4, -0.0), 0.5) == -2j
    assert sb.pow(1j, 2) == -1 and sb.pow(0j, 0) == 1 and np.isnan(sb.pow(-4, 0.5))


def test_frexp_and_ldexp_undo_each_other():
    x = np.array([-0.0, 1e-45, 3, -np.inf], "f4")
    fraction, exponent = sb.frexp(x)
    assert_same_bits(fraction, np.frexp(x)[0])
    assert_same_bits(exponent, np.array([0, -148, 2, 0], "i4"))
    assert_same_bits(sb.ldexp(fraction, exponent), x)


def test_tiers_differ_and_take_any_letter_case():
    x = np.linspace(1, 2, 999)
    errors = [abs(sb.exp(x, tier=t) / np.exp(x) - 1).max() for t in ["Precise", "ROUGH", "native"]]
    assert errors[0] < 2**-51 < errors[1] == errors[2] < 2**-26


@pytest.mark.parametrize("device", ["cpu:scalar", " CPU ", "auto", "opencl:0"])
def test_devices_and_threads_change_no_bit(device):
    if device == "opencl:0":
        need(device)
    x = np.linspace(-50, 50, 100_001, dtype="f4")
    for threads in None, 1, 3:
        assert_same_bits(sb.sin(x, device=device, threads=threads), sb.sin(x))
    assert_same_bits(sb.sin(x[7], device=device), sb.sin(x)[7])


def test_the_environment_sets_the_default_device(monkeypatch):
    monkeypatch.setenv("SAMEBITS_DEVICE", "cuda:99")
    with pytest.raises(RuntimeError, match="cuda:99 is not available"):
        sb.sin(1)
    assert sb.cos(0, device="cpu") == 1


@pytest.mark.parametrize(
    "options, error, message",
    [
        (
            {"tier": "best"},
            ValueError,
            "`best` is not a tier; use correct, precise, fast, rough, native",
        ),
        ({"device": "gpu"}, ValueError, "`gpu` is not a device"),
        ({"threads": 0}, ValueError, "0 is not a number of threads"),
        ({"threads": -2}, ValueError, "-2 is not a number of threads"),
        ({"threads": 1.5}, TypeError, "float"),
        ({"where": True}, TypeError, "where"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        sb.sin([1.0], **options)


def test_the_number_of_arguments():
    with pytest.raises(
        TypeError, match=r"atan2\(y, x\) takes 2 positional arguments, but was given 1"
    ):
        sb.atan2(1)
    with pytest.raises(TypeError, match="takes 1 positional argument, but was given 2"):
        sb.atan(np.ones(2), np.ones(2))


def test_a_function_describes_itself():
    assert str(inspect.signature(sb.jn)).startswith("(n, x, /, *, out=None, tier='precise'")
    assert (sb.jn.__name__, sb.jn.nin, sb.sincos.nout) == ("jn", 2, 2)
    assert "The natural logarithm." in pydoc.render_doc(sb.log) and "clog" in sb.log.__doc__


def test_functions_pickle_by_name():
    for function in [*sb._native.functions.values(), sb.sum, sb.devices]:
        assert pickle.loads(pickle.dumps(function)) is function is copy.deepcopy(function)
