//! How far in range a tile's pixels lie from its centre, and so how much of a profile a tile reads.

use super::ranging::Candidate;
use crate::geometry::vector::{bounds, distance, dot};
use crate::grid::pixels::EARTH_RADIUS;
use crate::radar::pulse::Pulse;

/// No GPU could stage a longer window, so rows are not padded for one.
const LONGEST_WINDOW: f64 = 4096.0;

#[derive(Clone, Copy, Debug)]
pub struct TileRangeExtent {
    /// The most metres between the range of a tile's centre and that of another of its pixels.
    pub half_depth: f64,
    /// The most metres by which the signal model moves an echo's range from its distance.
    pub model_shift: f64,
    /// The most bins that a tile reads of one profile, if they are few.
    pub window: Option<u32>,
}

impl TileRangeExtent {
    /// For profiles with at most `bins` in a metre of path, and tiles that have anchors.
    ///
    /// It takes each pulse's line of sight in the middle of the grid, and allows for how far that turns.
    pub fn new(
        pulses: &[Pulse],
        Candidate { tiling, terrain, .. }: &Candidate,
        full_model: bool,
        model_shift: f64,
        bins: f64,
    ) -> Self {
        let (centres, radius) = (tiling.box_of_centres(tiling.all_rows()), tiling.radius);
        let (middle, spread) =
            (centres.centre(), 0.5 * distance(centres.low, centres.high) + radius);
        // A map's axes turn with the ground, and its scale varies.
        let ground = if full_model { 0.02 + spread / EARTH_RADIUS } else { 0.0 };
        let (rise, diagonals) = (1.05 * terrain.rise(), tiling.half_diagonals());
        let each = pulses.iter().map(|pulse| {
            let clearance = centres.distance(pulse.tx).min(centres.distance(pulse.rx)) - radius;
            let gradient = pulse.gradient(middle);
            let level = bounds(diagonals.iter().map(|&step| 0.5 * dot(gradient, step).abs()))[1];
            let by_distance = level + radius * (spread / clearance + ground) + rise;
            by_distance.min(radius) + 2.0 * model_shift * radius / clearance
        });
        let half_depth = bounds(each)[1];
        // A window starts up to two bins early, and a piece is read from half a bin before its own.
        let window = (4.0 * half_depth * bins).ceil() + 4.0;
        Self {
            half_depth,
            model_shift,
            window: (window <= LONGEST_WINDOW).then_some(window as u32),
        }
    }
}
