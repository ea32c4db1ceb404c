"""libsamebits through ctypes, and what else the tests share."""

import ctypes
import functools
import os
import re
import subprocess
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ.get("SAMEBITS_BUILT", ROOT / "target/debug")).resolve()
COMMAND = Path(os.environ.get("SAMEBITS_BIN", BUILT / "samebits")).resolve()
HEADER = (ROOT / "bindings/c/include/libsamebits.h").read_text()
RELEASED = ROOT / "tests/released/0.1.0"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror"]

lib = ctypes.CDLL(str(BUILT / "libsamebits_c.so"))
lib.samebits_message.restype = lib.samebits_device_name.restype = c_char_p
PROGRESS = ctypes.CFUNCTYPE(c_int, c_double, c_void_p)


def run(*line, status=0):
    line = list(map(str, line))
    result = subprocess.run(line, capture_output=True, text=True, timeout=300, check=False)
    assert result.returncode == status, f"{' '.join(line)}\n{result.stdout}\n{result.stderr}"
    return result


def constant(name):
    return int(re.search(rf"SAMEBITS_{name.upper()}(?: =)? (\d+)", HEADER)[1])


def structure(name):
    """The struct as the header declares it."""
    body = re.search(rf"{{([^{{]*)}} samebits_{name};", re.sub("//.*", "", HEADER))[1]
    plain = {"size_t": c_size_t, "double": c_double, "samebits_progress": PROGRESS}
    fields = []
    for kind, star, field, length in re.findall(r"(\w+) (\*?)(\w+)(?:\[(\d)])?;", body):
        kind = (c_char_p if kind == "char" else c_void_p) if star else plain.get(kind, c_int)
        fields.append((field, kind * int(length) if length else kind))
    return type(name, (ctypes.Structure,), {"_fields_": fields})


def filled(name, **values):
    """An array is passed by its address, and kept alive."""
    result = structure(name)()
    assert set(values) <= {field for field, _ in result._fields_}
    result.struct_size, result.kept = ctypes.sizeof(result), values
    for field, value in values.items():
        setattr(result, field, value.ctypes.data if isinstance(value, np.ndarray) else value)
    return result


class Failure(Exception):
    pass


def call(name, *arguments):
    """Integers are passed as `size_t`, and arrays and structs by their addresses."""

    def convert(value):
        if isinstance(value, np.ndarray):
            assert value.flags.c_contiguous
            return c_void_p(value.ctypes.data)
        if isinstance(value, ctypes.Structure):
            return byref(value)
        return c_size_t(value) if isinstance(value, int) else value

    if status := getattr(lib, f"samebits_{name}")(*map(convert, arguments)):
        kind = re.search(rf"SAMEBITS_ERROR_(\w+) = {status},", HEADER)[1]
        raise Failure(f"{kind}: {lib.samebits_message().decode()}")


def fails(message):
    return pytest.raises(Failure, match=message)


@functools.cache
def device(name, threads=0):
    handle = c_void_p()
    call("device_open", name.encode(), threads, byref(handle))
    return handle


def need(name):
    """Skips the test without this device, unless SAMEBITS_TEST_REQUIRE lists it."""
    try:
        return device(name)
    except Failure as failure:
        assert name not in os.environ.get("SAMEBITS_TEST_REQUIRE", "").split(","), failure
        pytest.skip(str(failure))


def image_pointer():
    return POINTER(structure("image"))()


def assert_same_bits(found, expected):
    assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
    if found.tobytes() != expected.tobytes():
        np.testing.assert_array_equal(found, expected)
        pytest.fail("the values differ in the sign of a zero, or in the bits of a NaN")


def blocks(page, language, root=ROOT):
    """The examples on a page of the docs."""
    text = (root / "docs" / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
