//! The path that the troposphere adds, by Altshuler's empirical model (AFCRL-71-0419, 1971), in
//! the form that sarkit-processing uses.

use super::frame::Frame;
use super::vector::lane_dot;
use samebits::prelude::*;
use samebits_geo::{EQUATORIAL_RADIUS as EQUATORIAL, POLAR_RADIUS as POLAR};

/// Refractivity falls by a factor of e over this height (ITU-R P.453).
pub const SCALE_HEIGHT: f64 = 7350.0;
/// The global mean refractivity at sea level (ITU-R P.453).
pub const USUAL_REFRACTIVITY: f64 = 315.0;

/// More than [`path`] gives for any real air, in metres.
pub const MOST_PATH: f64 = 80.0;

const FOOT: f64 = 0.3048;
/// The model diverges towards the horizon, so it is held at three degrees.
const LEAST_SINE: f64 = 0.052;
/// No air is left above this many thousand feet.
const TOP: f64 = 300.0;

/// The Earth in a local frame: its centre, its axis, and first in the last row its refractivity.
pub type Globe<B> = [[F64<B>; 3]; 3];

/// A point, its vertical, and first in the last row its height and refractivity.
pub type Site<B> = [[F64<B>; 3]; 3];

pub fn globe(frame: &Frame, refractivity: f64) -> [[f64; 3]; 3] {
    [frame.local([0.0; 3]), frame.local_direction([0.0, 0.0, 1.0]), [refractivity, 0.0, 0.0]]
}

/// Near the ground, each surface of constant height is all but an ellipsoid, which gives the vertical.
#[kernel]
pub fn site<B: Backend>(point: [F64<B>; 3], [centre, axis, air]: Globe<B>) -> Site<B> {
    let radial = [point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]];
    let (z, mut height, mut up) = (lane_dot(radial, axis), F64::from(0.0), axis);
    for _ in 0..2 {
        let (a, b) = (height + EQUATORIAL, height + POLAR);
        let lean = z * (a * a / (b * b) - 1.0);
        let normal = [0, 1, 2].map(|k: usize| axis[k].mul_add(lean, radial[k]));
        let (radius, length) = (lane_dot(normal, radial).sqrt(), lane_dot(normal, normal).sqrt());
        height += (radius - a) * radius / length;
        up = normal.map(|part| part / length);
    }
    // From the plane that touches the ellipsoid itself, square to that vertical.
    let sine = lane_dot(up, axis);
    let touch =
        (sine * sine).mul_add(POLAR * POLAR - EQUATORIAL * EQUATORIAL, EQUATORIAL * EQUATORIAL);
    let height = lane_dot(radial, up) - touch.sqrt();
    let refractivity = air[0] * Fast::exp(height.clamp(-1e3, 1e5) * (-1.0 / SCALE_HEIGHT));
    [point, up, [height, refractivity, F64::from(0.0)]]
}

/// One way, in metres, to an antenna at this sine of elevation and this height.
#[kernel(helper)]
pub fn path<B: Backend>(site: Site<B>, sine: F64<B>, antenna_height: F64<B>) -> F64<B> {
    let ([height, n, _], sine) = (site[2], sine.clamp(LEAST_SINE, 1.0));
    let degrees = Fast::asin(sine) * 1f64.to_degrees();
    let bending = ((n - 360.0) * (n - 360.0)).mul_add(0.00586, 294.0);
    let feet = n.mul_add(0.00972, 4.79) / sine - bending * Fast::exp(-2.3 * Fast::log(degrees));
    let rise = ((antenna_height - height) * (1e-3 / FOOT)).clamp(0.0, TOP);
    let thinning = (0.077 / n - 1.58e-4).mul_add(rise, n.mul_add(6.07e-5, 0.0213)) * rise;
    FOOT * feet * (1.0 - Fast::exp(-thinning))
}
