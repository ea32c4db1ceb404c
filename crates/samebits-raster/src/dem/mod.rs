//! Reads height models.

mod decompress;
mod fill;
mod geokeys;
mod raster;
mod tags;
mod values;
mod window;

use geokeys::GeoKeys;
use raster::Raster;
use samebits_files::{Bytes, Error, Result};
use samebits_geo::{Dem, Geodetic};
use std::path::Path;
use tags::Tiff;
use values::Values;
use window::Window;

/// Reads the cells of a GeoTIFF file around `outline`, the points along a scene's edge, with a
/// margin of two cells. Cells without data are filled smoothly from their neighbours.
///
/// It is an error if a point lies outside the file's pixels, if none of the cells has data, or
/// if they need more than `most_bytes`.
pub fn read_dem(path: &Path, outline: &[Geodetic], most_bytes: usize) -> Result<Dem> {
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
    Ok(Dem::new(window.frame, window.size, heights, filled))
}
