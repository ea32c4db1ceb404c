//! The weighted pulses that image one place, and the spatial frequencies that they measure.

use super::plane::Plane;
use crate::model::earth::Earth;
use crate::model::vector::{add, dot, scale};
use crate::{Collection, Pulse, SPEED_OF_LIGHT, Window};
use std::ops::Range;

pub struct Apertures<'a> {
    pub collection: &'a Collection,
    pub earth: &'a Earth,
    pub plane: Plane,
    /// The window's harmonics.
    pub cosines: [f64; 3],
}

/// A short part of an aperture. It measures a line of spatial frequencies.
pub struct Slice {
    pub weight: f64,
    /// For each axis, the cycles a metre at the bottom of the band and at its top.
    pub ends: [[f64; 2]; 2],
}

impl Apertures<'_> {
    pub fn dwell(&self, place: [f64; 2]) -> [f64; 2] {
        self.earth.dwell_at(self.point(place))
    }

    pub fn pulses(&self, place: [f64; 2]) -> Range<usize> {
        self.earth.pulses_within(self.dwell(place))
    }

    /// How much a place counts in a fit. Where the pulses end, a dwell is cut short and its centre
    /// bends in a way that no polynomial follows; the fully lit places must not suffer for that.
    pub fn importance(&self, place: [f64; 2]) -> f64 {
        /// Keeps the fit sane where nothing is lit.
        const LEAST: f64 = 1e-3;
        let ([start, end], [first, last]) =
            (self.dwell(place), self.earth.nominal_dwell(self.point(place)));
        let share = ((end - start) / (last - first)).min(1.0);
        (share * share * share * share).max(LEAST)
    }

    /// The aperture in `count` slices, each pulse standing for the interval around it.
    pub fn slices(&self, place: [f64; 2], count: usize) -> impl Iterator<Item = Slice> {
        let (point, [start, end]) = (self.point(place), self.dwell(place));
        let lit = self.collection.lit(point);
        let axes = [0, 1].map(|k| self.earth.frame.local_direction(self.plane.frame.axes[k]));
        (0..count).map(move |slice| {
            let along = (slice as f64 + 0.5) / count as f64 * lit.len() as f64;
            let number = lit.start + along as usize;
            let (pulse, vector) = (self.collection.pulses()[number], &self.earth.vectors[number]);
            let lag = (along.fract() - 0.5) * self.earth.interval;
            let moved = |k: usize| add([pulse.tx, pulse.rx][k], scale(vector.velocities[k], lag));
            let gradient = Pulse { tx: moved(0), rx: moved(1), ..pulse }.gradient(point);
            let band = self.collection.band(number);
            let share =
                if lit.len() > 1 { (vector.time + lag - start) / (end - start) } else { 0.5 };
            Slice {
                weight: Window::shape(self.cosines, share.clamp(0.0, 1.0) - 0.5),
                ends: axes
                    .map(|axis| band.map(|hertz| hertz / SPEED_OF_LIGHT * dot(gradient, axis))),
            }
        })
    }

    /// The weighted mean of the spatial frequencies at a place: the slope of a scatterer's phase.
    pub fn mean_frequency(&self, place: [f64; 2]) -> [f64; 2] {
        let (mut sums, mut total) = ([0.0; 2], 0.0);
        for Slice { weight, ends } in self.slices(place, 256) {
            sums = [0, 1].map(|k| sums[k] + weight * 0.5 * (ends[k][0] + ends[k][1]));
            total += weight;
        }
        sums.map(|sum| sum / total)
    }

    fn point(&self, place: [f64; 2]) -> [f64; 3] {
        self.earth.frame.local(self.plane.ecf(place))
    }
}
