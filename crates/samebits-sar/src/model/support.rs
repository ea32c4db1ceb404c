//! The spatial frequencies that a collection measures at a point, and the resolution they give.

use super::vector::{Point, bounds, distance};
use super::{Collection, Pulse, Window};
use crate::SPEED_OF_LIGHT;

/// The half-power widths of a point's image on the ground, in metres.
///
/// A width is infinite where the collection has no resolution, as across a single pulse.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Resolution {
    /// Along the look direction of the middle pulse.
    pub range: f64,
    /// Across that direction.
    pub cross_range: f64,
}

impl Collection {
    /// The resolution at `point`. It is an estimate that suits apertures of up to about 30 degrees.
    pub fn resolution(&self, point: [f64; 3], window: Window) -> Resolution {
        let [x, y] = self.middle().gradient(point);
        let slope = (x * x + y * y).sqrt();
        let across = if slope > 0.0 { [-y / slope, x / slope] } else { [0.0, 1.0] };
        let band = self.middle().df * self.samples() as f64;
        let [low, high] = bounds(self.pulses().iter().map(|pulse| {
            let carrier = pulse.f0 + 0.5 * pulse.df * (self.samples() - 1) as f64;
            let [x, y] = pulse.gradient(point);
            carrier * (x * across[0] + y * across[1])
        }));
        let width = |hertz: f64| window.half_power_width() * SPEED_OF_LIGHT / hertz;
        Resolution { range: width(band * slope), cross_range: width(high - low) }
    }
}

impl Pulse {
    /// How the two-way path grows along x and y at `point`.
    pub(crate) fn gradient(&self, point: Point) -> [f64; 2] {
        let leg = |antenna: Point, axis: usize| {
            (point[axis] - antenna[axis]) / distance(point, antenna).max(f64::MIN_POSITIVE)
        };
        [0, 1].map(|axis| leg(self.tx, axis) + leg(self.rx, axis))
    }
}

/// The width of the image's spectrum at `point` along x and y, in cycles a metre.
pub fn bandwidths(collection: &Collection, point: Point) -> [f64; 2] {
    [0, 1].map(|axis| {
        let [low, high] = bounds(collection.pulses().iter().flat_map(|pulse| {
            let slope = pulse.gradient(point)[axis];
            [pulse.f0 * slope, (pulse.f0 + pulse.df * collection.samples() as f64) * slope]
        }));
        (high - low) / SPEED_OF_LIGHT
    })
}
