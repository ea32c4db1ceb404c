"""Judges a GeoTIFF as a mapping program would read it."""

import numpy as np
import rasterio
from sarkit import wgs84

from judge import measures
from judge.surface import to_map
from scenes import check_misses


def read_map(path):
    """The pixels, and rasterio's description of them."""
    with rasterio.open(path) as file:
        return file.read(1), file.profile


def check_map(path, scene):
    """Each target's latitude and longitude fall on a peak of its amplitude."""
    pixels, profile = read_map(path)
    transform, misses = profile["transform"], []
    places = to_map(profile["crs"], wgs84.cartesian_to_geodetic(scene.targets))
    for place, amplitude in zip(places, scene.amplitudes[scene.reference.name], strict=True):
        # rasterio counts from the first pixel's corner.
        cell = np.array(rasterio.transform.rowcol(transform, *place, op=float)) - 0.5
        found, level = measures.peak(pixels, cell, 30 * scene.patch_spacing / transform.a)
        distance = transform.a * np.linalg.norm(found - cell)
        misses.append(measures.Miss(distance, abs(measures.decibels(level / amplitude))))
    check_misses(misses)
