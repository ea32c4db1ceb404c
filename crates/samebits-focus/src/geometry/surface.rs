//! A surface on the Earth, with coordinates of its own.

use super::frame::Frame;
use super::vector::{Point, cross, dot};
use samebits_geo::Geodetic;

/// CPHD's two kinds of reference surface. Coordinates are metres along it and above it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    /// In Earth-centred coordinates.
    Plane(Frame),
    /// At a constant height above the ellipsoid.
    Level {
        origin: Geodetic,
        /// The radians of latitude and longitude in a metre of x, and in a metre of y.
        steps: [[f64; 2]; 2],
    },
}

impl Surface {
    /// The plane through `origin` along two unit vectors at right angles. Heights count away from
    /// the Earth, whichever hand the two have.
    pub fn plane(origin: Point, x: Point, y: Point) -> Self {
        let up = if dot(cross(x, y), origin) < 0.0 { cross(y, x) } else { cross(x, y) };
        Self::Plane(Frame { origin, axes: [x, y, up] })
    }

    /// The Earth-centred position of a point.
    pub fn ecf(&self, [x, y, z]: Point) -> Point {
        match *self {
            Self::Plane(frame) => frame.outer([x, y, z]),
            Self::Level { origin, steps } => {
                let [north, east] =
                    [0, 1].map(|k| (steps[0][k] * x + steps[1][k] * y).to_degrees());
                let (latitude, longitude) = (origin.latitude + north, origin.longitude + east);
                Geodetic { latitude, longitude, height: origin.height + z }.ecf()
            }
        }
    }

    /// The inverse of [`ecf`](Self::ecf).
    pub fn coordinates(&self, ecf: Point) -> Point {
        match *self {
            Self::Plane(frame) => frame.local(ecf),
            Self::Level { origin, steps: [x, y] } => {
                let at = Geodetic::from_ecf(ecf);
                let east = at.longitude - origin.longitude;
                let east = (east - 360.0 * (east / 360.0).round()).to_radians();
                let north = (at.latitude - origin.latitude).to_radians();
                let determinant = x[0] * y[1] - x[1] * y[0];
                [
                    (north * y[1] - east * y[0]) / determinant,
                    (east * x[0] - north * x[1]) / determinant,
                    at.height - origin.height,
                ]
            }
        }
    }
}
