"""Heights from a GeoTIFF, as rasterio places its cells."""

import numpy as np
import rasterio
import scipy.ndimage
from sarkit import wgs84

from judge.surface import to_map


class Terrain:
    def __init__(self, path, offset=0.0):
        with rasterio.open(path) as file:
            self.cells = file.read(1).astype(float) + offset
            self.crs, self.transform = file.crs, file.transform

    def height(self, llh):
        if self.crs.is_geographic:
            west = self.transform.c
            x, y = west + (llh[:, 1] - west) % 360, llh[:, 0]
        else:
            x, y = to_map(self.crs, llh).T
        # Not the inverse transform: its large constant term would lose digits.
        column = (x - self.transform.c) / self.transform.a - 0.5
        row = (y - self.transform.f) / self.transform.e - 0.5
        return scipy.ndimage.map_coordinates(self.cells, [row, column], order=1, cval=np.nan)

    def drape(self, points):
        """Moves points along the ellipsoid's normal onto the ground."""
        llh = wgs84.cartesian_to_geodetic(points)
        llh[:, 2] = self.height(llh)
        return wgs84.geodetic_to_cartesian(llh)
