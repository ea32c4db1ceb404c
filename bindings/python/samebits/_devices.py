"""The list of devices."""

from typing import NamedTuple

from . import _native


class DeviceInfo(NamedTuple):
    """A device that was found, or looked for in vain."""

    name: str
    """What `device=` calls it."""
    usable: bool
    """Whether it opens."""
    f64: bool
    """Whether it is usable in double precision."""
    detail: str
    """What it is if it is usable, and otherwise why it is not."""


# Pickles then hold only public names.
DeviceInfo.__module__ = "samebits"


def devices() -> list[DeviceInfo]:
    """Tries to open every CPU level and every CUDA and OpenCL device, and says how each fared."""
    return [DeviceInfo(*row) for row in _native.devices()]
