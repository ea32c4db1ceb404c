"""Shortest paths for a car that only drives forward, and an exact index of poses.

A pose is x, y and a heading in radians, anticlockwise from the x axis. Poses lie along the last
axis of an array or nested list. A length has the same bits whether it comes from `distance`, `path`
or an `Index`, on any device.
"""

from ._index import Index
from ._paths import Path, distance, path, tolerance

__all__ = ["Index", "Path", "distance", "path", "tolerance"]

# Pickles then hold only public names.
Index.__module__ = Path.__module__ = __name__
