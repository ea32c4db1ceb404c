"""Devices, the array functions and sums."""

import re
import threading
from ctypes import POINTER, byref, c_int, c_size_t, c_void_p

import numpy as np
import pytest

from native import (
    COMMAND,
    HEADER,
    assert_same_bits,
    call,
    constant,
    device,
    fails,
    lib,
    need,
    run,
    structure,
)

TIERS = ["precise", "fast", "rough", "native"]
DTYPES = {
    "float": np.float32,
    "double": np.float64,
    "samebits_complexf": np.complex64,
    "samebits_complex": np.complex128,
    "int32_t": np.int32,
}
# The arrays of each function, as the header declares them.
FUNCTIONS = {
    name: re.findall(r"(const )?(\w+) \*", arrays)
    for name, arrays in re.findall(r"samebits_(\w+)\([^()]*tier,\s+size_t count,([^()]*)\)", HEADER)
}
PRECISE = c_int(constant("precise"))


def evaluate(name, *inputs, tier="precise", on=None):
    count = len(inputs[0])
    outputs = [np.empty(count, DTYPES[kind]) for const, kind in FUNCTIONS[name] if not const]
    call(name, on, c_int(constant(tier)), count, *inputs, *outputs)
    return outputs


def sample(kind, seed, count=100):
    parts = np.random.default_rng(seed).uniform(-3, 6, (count, 2))
    return (parts @ [1, 1j] if "complex" in kind else parts[:, 0]).astype(DTYPES[kind])


def test_every_function_has_the_bits_of_the_command():
    names = re.findall(r"^(\w+)\(", run(COMMAND, "eval", "--list").stdout, re.MULTILINE)
    assert sorted(FUNCTIONS) == sorted(name + suffix for name in names for suffix in ["f", ""])
    jobs = [(name, suffix) for name in names for suffix in ["f", ""]]
    tiers = [TIERS[number % 3] for number in range(len(jobs))] + TIERS
    for (name, suffix), tier in zip(jobs + [("exp", "f")] * 4, tiers, strict=True):
        kinds = [kind for const, kind in FUNCTIONS[name + suffix] if const]
        inputs = [sample(kind, seed) for seed, kind in enumerate(kinds)]
        results = evaluate(name + suffix, *inputs, tier=tier)
        for number, values in enumerate(inputs):
            np.save(f"in{number}.npy", values)
        files = [f"in{number}.npy" for number in range(len(inputs))]
        outputs = [f"--output=out{number}.npy" for number in range(len(results))]
        precision = "f32" if suffix else "f64"
        run(COMMAND, "eval", name, *files, *outputs, "--tier", tier, "--precision", precision)
        for number, result in enumerate(results):
            expected = np.load(f"out{number}.npy")
            assert_same_bits(result, expected.astype("i4") if expected.dtype == bool else expected)


def test_the_correct_tier_rounds_to_nearest_or_is_refused():
    x = np.arange(4097, 5793, 2, dtype=np.float32)
    assert_same_bits(evaluate("powf", x, np.full_like(x, 2), tier="correct")[0], x * x)
    x = sample("double", 1)
    for count in [0, len(x)]:
        with fails("ARGUMENT: `erf` has no `correct` tier in f64"):
            evaluate("erf", x[:count], tier="correct")


def test_results_are_right():
    x, y, z = sample("double", 1), sample("double", 2), sample("samebits_complexf", 3)
    np.testing.assert_allclose(evaluate("sincos", x), [np.sin(x), np.cos(x)], rtol=1e-15)
    np.testing.assert_allclose(evaluate("atan2", y, x)[0], np.arctan2(y, x), rtol=1e-15)
    np.testing.assert_allclose(evaluate("cexpf", z)[0], np.exp(z.astype(complex)), rtol=5e-7)
    np.testing.assert_array_equal(evaluate("signbit", x)[0], x < 0)


@pytest.mark.parametrize("name", ["cpu:scalar", "opencl:0", "cuda:0"])
def test_devices_agree(name):
    x = sample("float", 1)
    assert_same_bits(evaluate("logf", x, on=need(name))[0], evaluate("logf", x)[0])
    assert lib.samebits_device_name(need(name)) == name.encode()


@pytest.mark.parametrize("kind", list(DTYPES)[:4])
def test_sums(kind):
    name = ("csum" if "complex" in kind else "sum") + "f" * (kind in ["float", "samebits_complexf"])
    x, result = sample(kind, 1, 1001), np.ones(1, DTYPES[kind])
    call(name, None, len(x), x, result)
    np.testing.assert_allclose(result, x.astype(complex).sum(), rtol=4 * np.finfo(x.dtype).eps)
    call(name, None, 0, None, result)
    assert result == 0
    with fails("ARGUMENT: `result` is NULL"):
        call(name, None, len(x), x, None)


def test_a_result_may_replace_an_argument():
    x = sample("float", 1, (1 << 21) + 5)
    sine, cosine = evaluate("sincosf", x)
    other = np.empty_like(x)
    call("sincosf", None, PRECISE, len(x), x, other, x)
    assert_same_bits(other, sine)
    assert_same_bits(x, cosine)
    z = sample("samebits_complex", 2)
    [square] = evaluate("cmul", z, z)
    call("cmul", None, PRECISE, len(z), z, z, z)
    assert_same_bits(z, square)


def test_a_long_array_is_computed_whole():
    x = np.arange((1 << 24) + 3, dtype=np.float32)
    assert_same_bits(evaluate("sqrtf", x)[0], np.sqrt(x))


def test_bad_arguments_are_named_and_nothing_is_written():
    x, y = np.ones(9), np.zeros(9)
    for message, arguments in {
        "`tier` is 5": ("sin", c_int(5), 8, x, y),
        "`tier` is -1": ("sin", c_int(-1), 8, x, y),
        "`x` is NULL": ("sin", PRECISE, 8, None, y),
        "`result` is NULL": ("sin", PRECISE, 8, x, None),
        "`x` is not aligned to 8": ("sin", PRECISE, 8, c_void_p(x.ctypes.data + 4), y),
        "`x` cannot hold": ("sin", PRECISE, 1 << 61, x, y),
        "`result` overlaps `x`": ("sin", PRECISE, 8, y, y[1:]),
        "`result` overlaps `z`": ("cabs", PRECISE, 4, y, y),
        "`result2` overlaps `result1`": ("sincos", PRECISE, 8, x, y, y),
    }.items():
        with fails(f"ARGUMENT: {message}"):
            call(arguments[0], None, *arguments[1:])
    assert not y.any()
    call("sin", None, PRECISE, 0, None, None)


def test_flush_to_zero_changes_nothing(flushing):
    x = np.linspace(-103, -88, 100_000, dtype=np.float32)
    [expected] = evaluate("expf", x)
    assert 0 < expected.min() and expected.max() < np.finfo(np.float32).tiny
    on = flushing(device, "cpu", 3)
    assert_same_bits(flushing(lambda: evaluate("expf", x, on=on))[0], expected)


def test_the_list_of_devices_is_that_of_the_command():
    lib.samebits_device_at.restype = POINTER(structure("device_info"))
    listed = []
    while info := lib.samebits_device_at(c_size_t(len(listed))):
        listed.append([info[0].name.decode(), info[0].usable, info[0].detail.decode()])
    lines = [line.split(maxsplit=2) for line in run(COMMAND, "devices").stdout.splitlines()]
    assert listed == [[name, state == "ready", detail] for name, state, detail in lines]


def test_a_device_that_cannot_open_gives_null():
    for name, threads, message in [
        (b"tpu", 0, "ARGUMENT: `tpu` is not a device"),
        (b"cuda:99", 0, "DEVICE: device cuda:99 is not available"),
        (b"cpu", 1 << 40, "ARGUMENT: .* threads"),
    ]:
        handle = c_void_p(8)
        with fails(message):
            call("device_open", name, threads, byref(handle))
        assert handle.value is None
    with fails("`device` is NULL"):
        call("device_open", b"cpu", 0, None)
    lib.samebits_device_close(None)


def test_each_thread_has_its_own_message():
    with fails("`device` is NULL"):
        call("device_open", b"cpu", 0, None)
    seen = []

    def other():
        seen.append(lib.samebits_message())
        lib.samebits_sin(None, 7, c_size_t(0), None, None)
        seen.append(lib.samebits_message()[:11])

    thread = threading.Thread(target=other)
    thread.start()
    thread.join()
    assert seen == [b"", b"`tier` is 7"]
    assert lib.samebits_message() == b"`device` is NULL"
