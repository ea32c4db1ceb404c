//! Height models.

mod frame;

use crate::{Geodetic, Utm};
use frame::Frame;
use samebits_files::{Error, Result};
use std::path::Path;

/// The part of a digital elevation model that lies under a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Dem {
    frame: Frame,
    size: [usize; 2],
    heights: Vec<f32>,
    filled: usize,
}

impl Dem {
    /// Reads the cells of a GeoTIFF file around `outline`, the points along a scene's edge.
    pub fn read(_path: &Path, outline: &[Geodetic], _most_bytes: usize) -> Result<Self> {
        let _ = outline.first().map(|&at| match Utm::containing(at) {
            Some(utm) => frame::Projection::Utm(utm),
            None => frame::Projection::Degrees { middle: 0.0 },
        });
        Err(Error::Read("height models cannot be read yet".into()))
    }

    /// Columns and rows, each at least 2.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// Metres above the file's vertical datum, row by row. All are finite.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The fractional column and row of a place. Whole numbers are the posts. It is not clamped, and
    /// is smooth around the scene, even across the antimeridian.
    pub fn cell(&self, at: Geodetic) -> [f64; 2] {
        self.frame.cell(at)
    }

    /// The bilinear height at a fractional column and row, which are clamped to the posts.
    pub fn height(&self, cell: [f64; 2]) -> f64 {
        let [(column, across), (row, down)] = [0, 1].map(|axis| {
            let position = cell[axis].clamp(0.0, (self.size[axis] - 1) as f64);
            let post = (position as usize).min(self.size[axis] - 2);
            (post, position - post as f64)
        });
        let [upper, lower] = [row, row + 1].map(|row| {
            let pair = &self.heights[row * self.size[0] + column..];
            f64::from(pair[0]) + across * (f64::from(pair[1]) - f64::from(pair[0]))
        });
        upper + down * (lower - upper)
    }

    /// The share of the cells, from 0 to 1, that had no data and were filled from their neighbours.
    pub fn filled_share(&self) -> f64 {
        self.filled as f64 / self.heights.len() as f64
    }
}
