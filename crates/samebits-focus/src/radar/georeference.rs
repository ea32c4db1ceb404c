//! Where on the Earth a collection's coordinates are.

use crate::geometry::frame::Frame;
use crate::geometry::surface::Surface;
use crate::geometry::vector::Point;
use samebits_geo::Geodetic;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Georeference {
    /// East, north and up at the scene centre. Pulses and pixels have their positions in it.
    pub frame: Frame,
    /// The reference surface. Its origin is the scene centre.
    pub surface: Surface,
    /// The image area on that surface: `[x0, x1, y0, y1]`.
    pub area: [f64; 4],
    /// The troposphere's refractivity at the ellipsoid.
    pub refractivity: f64,
}

impl Georeference {
    /// The local frame of a scene with this centre.
    pub fn frame_at(ecf: Point) -> Frame {
        Frame { origin: ecf, axes: Geodetic::from_ecf(ecf).axes() }
    }

    pub fn geodetic(&self, point: Point) -> Geodetic {
        Geodetic::from_ecf(self.frame.outer(point))
    }

    /// The vertical at a place, in the local frame.
    pub fn up(&self, place: Geodetic) -> Point {
        self.frame.local_direction(place.axes()[2])
    }
}
