//! The spatial frequencies that a collection measures at a point, and the resolution they give.

use super::vector::{Point, add, bounds, dot, subtract, unit};
use super::{Collection, Pulse, Window};
use crate::SPEED_OF_LIGHT;
use std::ops::Range;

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
        let [x, y, _] = middle.gradient(point);
        let slope = (x * x + y * y).sqrt();
        let across = if slope > 0.0 { [-y / slope, x / slope, 0.0] } else { [0.0, 1.0, 0.0] };
        let lit = self.lit(point);
        let [first, last] = self.band(lit.start + lit.len() / 2);
        let band = last - first;
        let [low, high] = bounds(lit.map(|number| {
            let [first, last] = self.band(number);
            0.5 * (first + last) * dot(self.pulses()[number].gradient(point), across)
        }));
        let width = |hertz: f64| window.half_power_width() * SPEED_OF_LIGHT / hertz;
        Resolution { range: width(band * slope), cross_range: width(high - low) }
    }

    /// The pulses in the dwell at `point`, or the nearest one if there are none.
    pub(crate) fn lit(&self, point: Point) -> Range<usize> {
        let Some(earth) = self.earth() else { return 0..self.pulses().len() };
        let lit = earth.pulses_within(earth.dwell_at(point));
        let start = lit.start.min(self.pulses().len() - 1);
        start..lit.end.max(start + 1)
    }

    /// The pulse in the middle of the dwell at `point`.
    pub(crate) fn middle_at(&self, point: Point) -> &Pulse {
        let lit = self.lit(point);
        &self.pulses()[lit.start + lit.len() / 2]
    }

    /// The samples of a pulse that hold signal, and that the window spans.
    pub(crate) fn live_samples(&self, number: usize) -> Range<usize> {
        let Some(earth) = self.earth() else { return 0..self.samples() };
        let Pulse { f0, df, .. } = self.pulses()[number];
        let nearest = |hertz: f64| (((hertz - f0) / df).round() as usize).min(self.samples() - 1);
        let [first, last] = earth.vectors[number].band.map(nearest);
        first..last.max(first) + 1
    }

    /// The edges of the band that those samples stand for, in hertz.
    pub(crate) fn band(&self, number: usize) -> [f64; 2] {
        let (Pulse { f0, df, .. }, live) = (self.pulses()[number], self.live_samples(number));
        [live.start, live.end].map(|sample| f0 + (sample as f64 - 0.5) * df)
    }
}

impl Pulse {
    /// How the two-way path grows at `point`.
    pub(crate) fn gradient(&self, point: Point) -> Point {
        add(unit(subtract(point, self.tx)), unit(subtract(point, self.rx)))
    }
}

/// The width of the image's spectrum at `point`, in cycles for each of two steps.
pub fn bandwidths(collection: &Collection, point: Point, steps: [Point; 2]) -> [f64; 2] {
    steps.map(|step| {
        let [low, high] = bounds(collection.lit(point).flat_map(|number| {
            let slope = dot(collection.pulses()[number].gradient(point), step);
            collection.band(number).map(|hertz| hertz * slope)
        }));
        (high - low) / SPEED_OF_LIGHT
    })
}
