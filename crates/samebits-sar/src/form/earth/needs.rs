//! What a collection on the Earth asks of the kernels beyond a plain series.

use crate::model::earth::Earth;
use crate::model::vector::{Point, bounds, dot, subtract, unit};
use crate::{Collection, Grid, SPEED_OF_LIGHT};
use std::f64::consts::TAU;

#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// Pixels differ in their dwell.
    pub dwell: bool,
    /// They follow a DEM.
    pub heights: bool,
    /// The relative error of leaving out `aFRR2`'s quadratic phase.
    pub dispersion: f64,
    /// The middle of the turns of phase in a metre of height, and how far from it they stray.
    pub turns_upward: [f64; 2],
}

impl Needs {
    /// Looks at a few pixels, and at a few pulses of each one's dwell.
    pub fn new(collection: &Collection, earth: &Earth, grid: &Grid) -> Self {
        /// The root mean square of `x^2` over the band, for `x` from -1 to 1.
        const TYPICAL: f64 = 0.45;
        let pairs: Vec<(Point, usize)> = grid
            .lattice(4)
            .flat_map(|point| {
                let lit = collection.lit(point);
                (0..=8).map(move |k| (point, lit.start + k * (lit.len() - 1) / 8))
            })
            .collect();
        let dispersion = |&(point, number): &(Point, usize)| {
            let (pulse, vector) = (&collection.pulses()[number], &earth.vectors[number]);
            let rate = |point| {
                let leg =
                    |antenna, k: usize| dot(unit(subtract(antenna, point)), vector.velocities[k]);
                0.5 * (leg(pulse.tx, 0) + leg(pulse.rx, 1))
            };
            let half_band = 0.5 * pulse.df * collection.samples() as f64;
            let turns = (rate(point) - rate(vector.reference)) * vector.rate_terms[1];
            TYPICAL * TAU * turns.abs() * half_band * half_band
        };
        let [low, high] = bounds(pairs.iter().map(|&(point, number)| {
            let pulse = &collection.pulses()[number];
            let up = earth.frame.local_direction(earth.geodetic(point).axes()[2]);
            dot(pulse.gradient(point), up) * pulse.carrier(collection.samples()) / SPEED_OF_LIGHT
        }));
        Self {
            dwell: !earth.dwell.is_fixed(),
            heights: grid.terrain().is_some(),
            dispersion: bounds(pairs.iter().map(dispersion))[1],
            turns_upward: [0.5 * (low + high), 0.5 * (high - low)],
        }
    }
}
