//! The WGS 84 ellipsoid.

use samebits::math::scalar::{atan2, cospi, sinpi};
use std::f64::consts::PI;

/// In metres.
pub const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
/// In metres.
pub const POLAR_RADIUS: f64 = EQUATORIAL_RADIUS * (1.0 - FLATTENING);
/// The ellipsoid's flattening.
pub const FLATTENING: f64 = 1.0 / 298.257_223_563;
pub(crate) const ECCENTRICITY_SQUARED: f64 = FLATTENING * (2.0 - FLATTENING);

/// A place in WGS 84.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Geodetic {
    /// Degrees north.
    pub latitude: f64,
    /// Degrees east.
    pub longitude: f64,
    /// Metres above the ellipsoid.
    pub height: f64,
}

impl Geodetic {
    /// The place at Earth-centred, Earth-fixed coordinates in metres. Its longitude is within ±180.
    pub fn from_ecf([x, y, z]: [f64; 3]) -> Self {
        let (a, e2, squash) = (EQUATORIAL_RADIUS, ECCENTRICITY_SQUARED, 1.0 - FLATTENING);
        let across = (x * x + y * y).sqrt();
        // Bowring's iteration on the direction of the normal. It starts exact for points on the
        // ellipsoid, and two steps reach rounding error at any height above it.
        let mut normal = [squash * squash * across, z];
        for _ in 0..3 {
            let [cos, sin] = unit([normal[0], squash * normal[1]]);
            normal = [across - e2 * a * cos * cos * cos, z + e2 * a / squash * sin * sin * sin];
        }
        let [cos, sin] = unit(normal);
        Self {
            latitude: degrees(atan2(normal[1], normal[0].abs())),
            longitude: degrees(atan2(y, x)),
            height: across * cos.abs() + z * sin - a * (1.0 - e2 * sin * sin).sqrt(),
        }
    }

    /// Earth-centred, Earth-fixed coordinates in metres.
    pub fn ecf(self) -> [f64; 3] {
        let [_, _, up] = self.axes();
        let radius = EQUATORIAL_RADIUS / (1.0 - ECCENTRICITY_SQUARED * up[2] * up[2]).sqrt();
        let across = radius + self.height;
        let along = radius * (1.0 - ECCENTRICITY_SQUARED) + self.height;
        [across * up[0], across * up[1], along * up[2]]
    }

    /// The unit vectors east, north and up, in Earth-centred, Earth-fixed coordinates.
    pub fn axes(self) -> [[f64; 3]; 3] {
        let (sin_lat, cos_lat) = sincos_degrees(self.latitude);
        let (sin_lon, cos_lon) = sincos_degrees(self.longitude);
        [
            [-sin_lon, cos_lon, 0.0],
            [-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat],
            [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat],
        ]
    }
}

/// Any direction serves for the centre of the Earth.
fn unit([x, y]: [f64; 2]) -> [f64; 2] {
    let length = (x * x + y * y).sqrt();
    if length == 0.0 { [1.0, 0.0] } else { [x / length, y / length] }
}

/// Exact at right angles.
pub(crate) fn sincos_degrees(angle: f64) -> (f64, f64) {
    (sinpi(angle / 180.0), cospi(angle / 180.0))
}

/// The standard library does not promise the bits of `to_degrees`.
pub(crate) fn degrees(radians: f64) -> f64 {
    radians * (180.0 / PI)
}

/// The same angle within ±180 degrees.
pub fn wrap(degrees: f64) -> f64 {
    degrees - 360.0 * (degrees / 360.0).round_ties_even()
}
