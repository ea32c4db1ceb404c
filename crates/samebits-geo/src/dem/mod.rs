//! Height models.

mod decompress;
mod fill;
mod frame;
mod geokeys;
mod raster;
mod tags;
mod values;
mod window;

use crate::Geodetic;
use frame::Frame;
use geokeys::GeoKeys;
use raster::Raster;
use samebits_files::{Bytes, Error, Result};
use std::path::Path;
use tags::Tiff;
use values::Values;
use window::Window;

/// The part of a digital elevation model that lies under a scene.
#[derive(Clone, Debug, PartialEq)]
pub struct Dem {
    frame: Frame,
    size: [usize; 2],
    heights: Vec<f32>,
    filled: usize,
}

impl Dem {
    /// Reads the cells of a GeoTIFF file around `outline`, the points along a scene's edge, with a
    /// margin of two cells. Cells without data are filled smoothly from their neighbours.
    ///
    /// It is an error if a point lies outside the file's pixels, if none of the cells has data, or
    /// if they need more than `most_bytes`.
    pub fn read(path: &Path, outline: &[Geodetic], most_bytes: usize) -> Result<Self> {
        let mut tiff = Tiff::open(path)?;
        let raster = Raster::new(&mut tiff)?;
        let keys = GeoKeys::read(&mut tiff)?;
        let window = Window::around(outline, keys.frame(&mut tiff)?, raster.size)?;
        let values = Values::new(&mut tiff, &keys, raster.encoding)?;

        let [columns, rows] = window.size;
        let cells = columns.saturating_mul(rows);
        let too_large = |bytes_per_cell| {
            let need = Bytes(cells.saturating_mul(bytes_per_cell) as u64);
            Error::Memory(format!(
                "its {columns} x {rows} cells under the scene need {need}, which is more memory \
                 than they may have"
            ))
        };
        let mut heights = Vec::new();
        if cells > most_bytes / size_of::<f32>() || heights.try_reserve_exact(cells).is_err() {
            return Err(too_large(size_of::<f32>()));
        }
        heights.resize(cells, values.of_absent_cells());
        raster.read(&mut tiff, &window, |cell, stored| heights[cell] = values.height(stored))?;
        if let Some(mask) = raster.mask(&mut tiff)? {
            mask.read(&mut tiff, &window, |cell, valid| {
                if valid == 0.0 {
                    heights[cell] = f32::NAN;
                }
            })?;
        }

        let filled = heights.iter().filter(|height| height.is_nan()).count();
        if filled == cells {
            return Err(Error::Read("it has no data under the scene".into()));
        }
        if filled > 0 && cells > most_bytes / fill::BYTES_PER_CELL {
            return Err(too_large(fill::BYTES_PER_CELL));
        }
        fill::fill(&mut heights, window.size);
        Ok(Self { frame: window.frame, size: window.size, heights, filled })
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
        bilinear(&self.heights, self.size, cell)
    }

    /// The share of the cells, from 0 to 1, that had no data and were filled from their neighbours.
    pub fn filled_share(&self) -> f64 {
        self.filled as f64 / self.heights.len() as f64
    }
}

fn bilinear(heights: &[f32], size: [usize; 2], cell: [f64; 2]) -> f64 {
    let [(columns, across), (rows, down)] = [0, 1].map(|axis| {
        let last = size[axis] - 1;
        let position = cell[axis].clamp(0.0, last as f64);
        let post = position as usize;
        ([post, last.min(post + 1)], position - post as f64)
    });
    let [upper, lower] = rows.map(|row| {
        let [left, right] = columns.map(|column| f64::from(heights[row * size[0] + column]));
        left + across * (right - left)
    });
    upper + down * (lower - upper)
}
