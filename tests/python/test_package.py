"""The command, the version, the public names and the list of devices."""

import json
import pickle
import re

import pytest
from support import command, script

import samebits as sb


def test_the_command_has_the_packages_version():
    assert command("--version").stdout == f"samebits {sb.__version__}\n"


def test_the_command_keeps_its_exit_statuses():
    assert command("eval", "sqrt", "2.25").stdout.split()[0] == "1.5"
    assert "`sine` is not a function" in command("eval", "sine", "1", status=2).stderr
    assert "lost.npy" in command("eval", "sin", "lost.npy", "-o", "y.npy", status=1).stderr


def test_the_command_needs_no_numpy():
    script("""
        import sys
        from samebits.__main__ import main
        sys.argv[1:] = ["eval", "sin", "1"]
        assert main() == 0 and "numpy" not in sys.modules
    """)


def test_devices_are_those_of_the_command():
    listed = json.loads(command("devices", "--json").stdout)
    assert [device._asdict() for device in sb.devices()] == listed


def test_an_unknown_attribute_is_an_attribute_error():
    with pytest.raises(AttributeError, match="sine"):
        _ = sb.sine


def test_the_public_names():
    names = {name for name in dir(sb) if not name.startswith("_")} - set(sb._native.functions)
    modules = {"dubins", "fft", "random", "reeds_shepp", "sar", "sas"}
    kernels = {"Kernel", "Stream", "Table", "TraceError", "fma", "grad", "index", "indices"}
    kernels |= {"kernel", "loop", "where", "while_loop"}
    arrays = {"add_at", "argmax", "argmin", "bincount", "cumsum", "dot", "matmul", "max", "mean"}
    arrays |= {"min", "norm", "std", "sum", "var", "vecdot"}
    assert names == {"DeviceInfo", "devices"} | modules | kernels | arrays


def test_pickles_name_no_private_module():
    values = [sb.sin, sb.dubins.Index(1), sb.dubins.path([0, 0, 0], [1, 0, 0], 1)]
    values.append(sb.sar.simulate(pulses=2, samples=2))
    values.append(sb.DeviceInfo("cpu", True, True, ""))
    named = re.findall(rb"c(samebits[\w.]*)\n(\w+)\n", pickle.dumps(values, 0))
    assert [b".".join(name).decode() for name in named] == [
        "samebits.sin",
        "samebits.dubins.Index",
        "samebits.dubins.Path",
        "samebits.sar.PhaseHistory",
        "samebits.DeviceInfo",
    ]
