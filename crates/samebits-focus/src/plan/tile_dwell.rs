//! When the beam lights one tile.

use super::interpolation::CUBIC;
use super::planner::Plan;
use crate::geometry::vector::Point;
use std::ops::Range;

pub struct TileDwell {
    /// The start and the end of a pixel's dwell since the start of the pulses' span, as cubics.
    pub cubics: [[f64; CUBIC]; 2],
    /// The pulses that may light any of its pixels, and those that surely light all.
    pub any: Range<usize>,
    pub all: Range<usize>,
}

impl TileDwell {
    /// From the positions of the tile's nodes, without any terrain.
    pub fn new(Plan { collection, nodes, .. }: &Plan, points: [Point; CUBIC]) -> Self {
        let (ends, zero) =
            (points.map(|point| collection.nominal_dwell(point)), collection.span()[0]);
        let cubics = [0, 1].map(|k| nodes.cubic(ends.map(|ends| ends[k] - zero)));
        let [start, end] = cubics.map(|cubic| nodes.bounds(&cubic).map(|time| zero + time));
        let within =
            |first, last, margin: f64| collection.pulses_within([first - margin, last + margin]);
        Self {
            cubics,
            any: within(start[0], end[1], collection.interval()),
            all: within(start[1], end[0], -0.01 * collection.interval()),
        }
    }
}
