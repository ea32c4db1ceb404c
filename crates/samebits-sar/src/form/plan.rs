//! Chooses tiles and range arithmetic that meet the quality, from the geometry alone.

use super::tiles::Tiling;
use crate::model::vector::bounds;
use crate::{Collection, Grid, Quality, SPEED_OF_LIGHT};
use std::f64::consts::{PI, TAU};

/// How a pixel's path to the antennas is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ranging {
    /// An `f64` anchor for each tile and pulse, and an `f32` series to second order from there.
    Quadratic,
    /// The same to third order.
    Cubic,
    /// `f64` square roots for each pixel, for antennas too close or pixels too coarse for a series.
    Exact,
}

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub tiling: Tiling,
    pub ranging: Ranging,
    /// How many times finer than the zero-padded band a profile is sampled.
    pub oversampling: usize,
    /// The bins in a profile.
    pub bins: usize,
    /// How many pulses are summed plainly before they join the compensated total.
    pub block: usize,
}

impl Plan {
    pub fn new(collection: &Collection, grid: &Grid, quality: Quality) -> Self {
        // Of each quality's error (7.9e-3, 1.8e-4 and 1e-5), interpolation takes about a third.
        let (oversampling, block, budget) = match quality {
            Quality::Draft => (8, 1024, 2e-3),
            Quality::Standard => (4, 1024, 1e-4),
            Quality::High => (8, 128, 4e-6),
        };
        let bins = oversampling * collection.samples().next_power_of_two();
        let plan = |side, ranging| {
            let tiling = Tiling::new(collection, grid, side);
            Self { tiling, ranging, oversampling, bins, block }
        };
        let series = Tiling::SIDES
            .into_iter()
            .flat_map(|side| [Ranging::Quadratic, Ranging::Cubic].map(|order| plan(side, order)))
            .filter(|plan| plan.series_error(collection) <= budget);
        let exact = plan(16, Ranging::Exact);
        series.fold(exact, |best, plan| if plan.cost() < best.cost() { plan } else { best })
    }

    /// The work for each pulse, in units of one pixel of the quadratic series.
    fn cost(&self) -> f64 {
        let (pixel, anchor) = match self.ranging {
            Ranging::Quadratic => (1.0, 30.0),
            Ranging::Cubic => (1.15, 45.0),
            Ranging::Exact => (3.0, 0.0),
        };
        let side = self.tiling.side as f64;
        self.tiling.count() as f64 * (pixel * side * side + anchor)
    }

    /// The error that the series leaves in a pixel, relative to its value.
    ///
    /// Truncation is bounded at a tile's corner, because it is much the same for every pulse.
    /// Rounding differs from pulse to pulse, so it counts by its typical size.
    fn series_error(&self, collection: &Collection) -> f64 {
        let pulses = collection.pulses();
        let centres = self.tiling.centres(0..self.tiling.counts[1]);
        let antennas = pulses.iter().flat_map(|pulse| [pulse.tx, pulse.rx]);
        let radius = self.tiling.radius();
        let clearance = bounds(antennas.map(|antenna| centres.distance(antenna)))[0] - radius;
        if clearance <= radius {
            return f64::INFINITY;
        }
        let top = bounds(pulses.iter().map(|p| p.f0 + p.df * collection.samples() as f64))[1];
        // The turns of phase, there and back, from a tile's centre to its corner.
        let turns = 2.0 * radius * top / SPEED_OF_LIGHT;
        let ratio = radius / clearance;

        // The n-th term of a distance is at most 1/2, 0.1925 and 1/8 of `radius * ratio^(n - 1)`
        // for n = 2, 3 and 4. Whole turns are dropped from each coefficient.
        let half = 0.5 * self.tiling.side as f64;
        let to_second_order = half + (turns * ratio).min(1.5 * half * half);
        let third_order = (turns * ratio * ratio).min(2.0 * half * half * half);
        let (truncation, largest_phase) = match self.ranging {
            Ranging::Quadratic => (0.1925 * turns * ratio * ratio, to_second_order),
            _ => (0.125 * turns * ratio * ratio * ratio, to_second_order + third_order),
        };

        let widest_step = bounds(pulses.iter().map(|pulse| pulse.df))[1];
        let largest_bin = 4.0 * radius * widest_step * self.bins as f64 / SPEED_OF_LIGHT;
        let radians_per_bin = PI / self.oversampling as f64;
        let rounding = f64::from(f32::EPSILON) / 6.0;
        TAU * truncation + rounding * (TAU * largest_phase + radians_per_bin * largest_bin)
    }
}
