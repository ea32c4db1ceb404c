//! The weighted pulses that image one place, and the spatial frequencies that they measure.

use super::fit::power;
use super::image_plane::ImagePlane;
use samebits_focus::geometry::vector::{add, bounds, dot, scale};
use samebits_focus::radar::collection::Collection;
use samebits_focus::radar::georeference::Georeference;
use samebits_focus::radar::pulse::SPEED_OF_LIGHT;
use samebits_focus::radar::signal_model::SignalModel;
use samebits_focus::window::Window;
use std::ops::Range;

/// The importance of a place that no pulse lights.
pub const UNLIT: f64 = 1e-3;

pub struct Apertures<'a> {
    pub collection: &'a Collection,
    pub earth: &'a Georeference,
    pub plane: ImagePlane,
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
        self.collection.dwell_at(self.point(place))
    }

    pub fn pulses(&self, place: [f64; 2]) -> Range<usize> {
        self.collection.pulses_within(self.dwell(place))
    }

    /// How much each place counts in a fit, from `least` to one. Where the pulses end, a dwell is cut
    /// short and its centre bends as no polynomial does; the best lit places must not suffer for it.
    pub fn importance(&self, places: &[[f64; 2]], least: f64) -> Vec<f64> {
        let lit_share = |&place: &[f64; 2]| {
            let [first, last] = self.collection.nominal_dwell(self.point(place));
            let [start, end] = self.dwell(place);
            if start < end { (end - start) / (last - first) } else { 0.0 }
        };
        let shares: Vec<_> = places.iter().map(lit_share).collect();
        let best = bounds(shares.iter().copied())[1];
        shares.iter().map(|share| power(share / best, 4).max(least)).collect()
    }

    /// The aperture in `count` slices, each pulse standing for the interval around it.
    pub fn slices(&self, place: [f64; 2], count: usize) -> impl Iterator<Item = Slice> {
        let (point, [start, end]) = (self.point(place), self.dwell(place));
        let lit = self.collection.lit(point);
        let axes = [0, 1].map(|k| self.earth.frame.local_direction(self.plane.frame.axes[k]));
        (0..count).map(move |slice| {
            let along = (slice as f64 + 0.5) / count as f64 * lit.len() as f64;
            let number = lit.start + along as usize;
            let mut pulse = self.collection.pulses()[number];
            let lag = (along.fract() - 0.5) * self.collection.interval();
            let moved =
                |k: usize| add([pulse.tx, pulse.rx][k], scale(pulse.motion.velocities[k], lag));
            (pulse.tx, pulse.rx) = (moved(0), moved(1));
            let gradient = pulse.gradient(point);
            let band = self.collection.band(number);
            let share =
                if lit.len() > 1 { (pulse.motion.time + lag - start) / (end - start) } else { 0.5 };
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

    /// What the signal model adds to the spatial frequencies of plain geometry, at the SCP. Most is
    /// the air's: 2 in 10,000 for an aircraft, which is much of a narrow band.
    pub fn frequency_shift(&self) -> [f64; 2] {
        let number = self.collection.middle_at(self.point([0.0; 2]));
        let (pulse, model) = (&self.collection.pulses()[number], SignalModel::new(self.collection));
        let excess = |place| {
            let point = self.point(place);
            model.echo(model.state(pulse), model.site(point)).path - 2.0 * pulse.range(point)
        };
        let [bottom, top] = self.collection.band(number);
        let per_metre = 0.5 * (bottom + top) / SPEED_OF_LIGHT;
        [[0.5, 0.0], [0.0, 0.5]].map(|[x, y]| per_metre * (excess([x, y]) - excess([-x, -y])))
    }

    fn point(&self, place: [f64; 2]) -> [f64; 3] {
        self.earth.frame.local(self.plane.ecf(place))
    }
}
