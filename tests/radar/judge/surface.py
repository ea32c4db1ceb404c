"""Where the pixels of each grid lie on the Earth."""

import numpy as np
import rasterio.warp
import sarkit.cphd
from sarkit import wgs84


def wrapped(longitude):
    return (longitude + 180) % 360 - 180


def utm_crs(llh):
    return f"EPSG:{(32601 if llh[0] >= 0 else 32701) + int((llh[1] + 180) // 6) % 60}"


def to_map(crs, llh):
    return np.transpose(rasterio.warp.transform("EPSG:4326", crs, llh[:, 1], llh[:, 0]))


def from_map(crs, xy):
    """Latitude and longitude."""
    return np.transpose(rasterio.warp.transform(crs, "EPSG:4326", *xy.T)[::-1])


class Surface:
    """A file's reference surface. Points are rows of ECEF coordinates."""

    def __init__(self, xml):
        self.xml = xml
        scene = sarkit.cphd.ElementWrapper(xml.getroot())["SceneCoordinates"]
        self.origin, self.llh = scene["IARP"]["ECF"], scene["IARP"]["LLH"]
        self.planar = "Planar" in scene["ReferenceSurface"]
        self.crs = utm_crs(self.llh)
        self.map_origin = to_map(self.crs, self.llh[None])[0]

    def from_data(self, xy, height=0.0):
        return sarkit.cphd.iac_to_ecf(self.xml, np.c_[xy, np.broadcast_to(height, len(xy))])

    def to_data(self, points):
        """IAX, IAY and the height above the surface."""
        if self.planar:
            return sarkit.cphd.ecf_to_iac(self.xml, points)
        llh = wgs84.cartesian_to_geodetic(points)
        llh[:, 1] = self.llh[1] + wrapped(llh[:, 1] - self.llh[1])
        return sarkit.cphd.llh_to_iac(self.xml, llh)

    def from_utm(self, xy, height=0.0, level=False):
        """`level` puts the IARP's height in the place of the surface."""
        llh = np.c_[
            from_map(self.crs, xy + self.map_origin), np.full(len(xy), self.llh[2] + height)
        ]
        for _ in range(0 if level else 4):
            llh[:, 2] += height - self.to_data(wgs84.geodetic_to_cartesian(llh))[:, 2]
        return wgs84.geodetic_to_cartesian(llh)

    def to_utm(self, points):
        return to_map(self.crs, wgs84.cartesian_to_geodetic(points)) - self.map_origin
