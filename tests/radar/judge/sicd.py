"""A SICD file, as sarkit reads it."""

import numpy as np
import sarkit.sicd
from numpy.polynomial.polynomial import polyval2d


class Sicd:
    """Pairs are in the order row, column."""

    def __init__(self, path):
        with open(path, "rb") as file, sarkit.sicd.NitfReader(file) as reader:
            self.pixels, self.xml = reader.read_image(), reader.metadata.xmltree
        self.root = sarkit.sicd.ElementWrapper(self.xml.getroot())
        self.scp = self.root["GeoData"]["SCP"]["ECF"]

    def grid(self, name):
        return np.array([self.root["Grid"][axis][name] for axis in ("Row", "Col")])

    def project(self, points):
        """The fractional pixels at which sarkit expects points to appear."""
        places, _, converged = sarkit.sicd.scene_to_image(self.xml, points, delta_gp_s2i=1e-5)
        assert converged
        return sarkit.sicd.xrowycol_to_rowcol(self.xml, places)

    def places(self, cells):
        """xrow and ycol."""
        return sarkit.sicd.rowcol_to_xrowycol(self.xml, cells)

    def spectrum_offset(self, cell):
        """The claimed centre of the spectrum at a pixel, from KCtr."""
        axes = (self.root["Grid"][axis] for axis in ("Row", "Col"))
        polys = (axis.get("DeltaKCOAPoly", np.zeros((1, 1))) for axis in axes)
        return np.array([polyval2d(*self.places(cell), poly) for poly in polys])

    def spectrum(self, axis):
        """Power against spatial frequency along an axis, transformed with the sign Sgn."""
        count = 8 * self.pixels.shape[axis]
        power = (np.abs(np.fft.fft(self.pixels, count, axis)) ** 2).sum(axis=1 - axis)
        return -self.grid("Sgn")[axis] * np.fft.fftfreq(count, self.grid("SS")[axis]), power
