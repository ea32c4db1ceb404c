//! An image on a UTM grid as a GeoTIFF.

use super::description::description;
use super::product::{FormatWriter, Product};
use crate::grid::pixels::Grid;
use num_complex::Complex32;
use samebits_focus::grid::placement::Map;
use samebits_raster::geotiff;
use serde_json::Value;
use std::fs::File;
use std::io;

/// The writer holds some rows.
pub fn memory(grid: &Grid) -> usize {
    32 * grid.size()[0] * size_of::<Complex32>()
}

pub fn file_bytes(product: &Product<'_>) -> io::Result<u64> {
    map(product)?.file_size()
}

pub fn writer(file: File, product: &Product<'_>) -> io::Result<Box<dyn FormatWriter>> {
    Ok(Box::new(geotiff::Writer::new(file, map(product)?)?))
}

fn map(product: &Product<'_>) -> io::Result<geotiff::Map> {
    let grid = product.grid;
    let Some(Map::Utm { zone, origin, .. }) = grid.placement().map(|on| on.map) else {
        return Err(io::Error::other("the grid is not a UTM grid"));
    };
    let ([x0, _, y0, _], [dx, dy]) = (grid.extent(), grid.spacing());
    // A single row or column has no spacing of its own, but a map's pixels need a size.
    let or = |own: f64, other: f64| [own, other].into_iter().find(|&m| m > 0.0).unwrap_or(1.0);
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let description = description(product);
    let items = description.as_object().into_iter().flatten();
    Ok(geotiff::Map {
        utm: zone,
        south_west: [origin[0] + x0, origin[1] + y0],
        spacing: [or(dx, dy), or(dy, dx)],
        size: grid.size(),
        complex: product.complex,
        metadata: items.map(|(name, value)| (name.clone(), text(value))).collect(),
    })
}

impl FormatWriter for geotiff::Writer {
    fn write_rows(&mut self, pixels: &[Complex32]) -> io::Result<()> {
        Self::write_rows(self, pixels)
    }

    fn finish(self: Box<Self>) -> io::Result<()> {
        Self::finish(*self)
    }
}
