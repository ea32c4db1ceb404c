//! The path that the troposphere adds, by Altshuler's empirical model (AFCRL-71-0419, 1971), in
//! the form that sarkit-processing uses.

use crate::geometry::frame::Frame;
use crate::geometry::vector::{LanePoint, Point, lane_dot, lane_subtract};
use samebits::prelude::*;
use samebits_geo::{EQUATORIAL_RADIUS as EQUATORIAL, POLAR_RADIUS as POLAR};

/// Refractivity falls by a factor of e over this height (ITU-R P.453).
pub const SCALE_HEIGHT: f64 = 7350.0;
/// The global mean refractivity at sea level (ITU-R P.453).
pub const USUAL_REFRACTIVITY: f64 = 315.0;

/// More than [`excess_path`] gives for any real air, in metres.
pub const MOST_PATH: f64 = 80.0;

const FOOT: f64 = 0.3048;
/// The model diverges towards the horizon, so it is held at three degrees.
const LEAST_SINE: f64 = 0.052;
/// No air is left above this many thousand feet.
const TOP: f64 = 300.0;

/// The Earth in a local frame.
#[derive(Clone, Copy, Record)]
pub struct Globe<B: Backend> {
    centre: LanePoint<B>,
    axis: LanePoint<B>,
    /// At the ellipsoid.
    refractivity: F64<B>,
}

/// A point in the scene, with what the troposphere's model needs to know of it.
#[derive(Clone, Copy, Record)]
pub struct Site<B: Backend> {
    pub point: LanePoint<B>,
    pub up: LanePoint<B>,
    height: F64<B>,
    refractivity: F64<B>,
}

impl PlainGlobe {
    pub fn new(frame: &Frame, refractivity: f64) -> Self {
        let (centre, axis) = (frame.local([0.0; 3]), frame.local_direction([0.0, 0.0, 1.0]));
        Self { centre, axis, refractivity }
    }

    /// The metres that the troposphere adds between a point and an antenna at this height.
    pub fn excess_path(self, point: Point, antenna: Point, antenna_height: f64) -> f64 {
        one_way::call(point, self, antenna, antenna_height)
    }
}

impl PlainSite {
    /// For a signal model without a troposphere.
    pub fn in_vacuum(point: Point) -> Self {
        Self { point, ..Self::default() }
    }
}

/// Near the ground, each surface of constant height is all but an ellipsoid, which gives the vertical.
#[kernel]
pub fn site<B: Backend>(point: LanePoint<B>, globe: Globe<B>) -> Site<B> {
    let (radial, axis) = (lane_subtract(point, globe.centre), globe.axis);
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
    let thinning = Fast::exp(height.clamp(-1e3, 1e5) * (-1.0 / SCALE_HEIGHT));
    Site { point, up, height, refractivity: globe.refractivity * thinning }
}

/// One way, in metres, to an antenna at this sine of elevation and this height.
#[kernel(helper)]
pub fn excess_path<B: Backend>(site: Site<B>, sine: F64<B>, antenna_height: F64<B>) -> F64<B> {
    let (n, sine) = (site.refractivity, sine.clamp(LEAST_SINE, 1.0));
    let degrees = Fast::asin(sine) * 1f64.to_degrees();
    let bending = ((n - 360.0) * (n - 360.0)).mul_add(0.00586, 294.0);
    let feet = n.mul_add(0.00972, 4.79) / sine - bending * Fast::exp(-2.3 * Fast::log(degrees));
    let rise = ((antenna_height - site.height) * (1e-3 / FOOT)).clamp(0.0, TOP);
    let thinning = (0.077 / n - 1.58e-4).mul_add(rise, n.mul_add(6.07e-5, 0.0213)) * rise;
    FOOT * feet * (1.0 - Fast::exp(-thinning))
}

#[kernel]
fn one_way<B: Backend>(
    point: LanePoint<B>,
    globe: Globe<B>,
    antenna: LanePoint<B>,
    antenna_height: F64<B>,
) -> F64<B> {
    let (site, line) = (site(point, globe), lane_subtract(antenna, point));
    excess_path(site, lane_dot(line, site.up) / lane_dot(line, line).sqrt(), antenna_height)
}
