//! The spatial frequencies that a collection measures at a point, and the resolution they give.

use super::collection::Collection;
use crate::geometry::vector::{Point, bounds, dot};
use crate::window::Window;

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
        let middle = self.middle_at(point);
        let [x, y, _] = self.pulses()[middle].gradient(point);
        let slope = (x * x + y * y).sqrt();
        let across = if slope > 0.0 { [-y / slope, x / slope, 0.0] } else { [0.0, 1.0, 0.0] };
        let [first, last] = self.band(middle);
        let [low, high] = bounds(self.lit(point).map(|number| {
            let [first, last] = self.band(number);
            0.5 * (first + last) * dot(self.pulses()[number].gradient(point), across)
        }));
        let width = |hertz: f64| window.half_power_width() * self.wave_speed() / hertz;
        Resolution { range: width((last - first) * slope), cross_range: width(high - low) }
    }
}

/// The width of the image's spectrum at `point`, in cycles for each of two steps.
pub fn bandwidths(collection: &Collection, point: Point, steps: [Point; 2]) -> [f64; 2] {
    steps.map(|step| {
        let [low, high] = bounds(collection.lit(point).flat_map(|number| {
            let slope = dot(collection.pulses()[number].gradient(point), step);
            collection.band(number).map(|hertz| hertz * slope)
        }));
        (high - low) / collection.wave_speed()
    })
}
