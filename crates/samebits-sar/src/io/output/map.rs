//! An image on a UTM grid as a GeoTIFF.

use super::{Product, Writer};
use crate::Grid;
use num_complex::Complex32;
use std::fs::File;
use std::io;

pub fn memory(_grid: &Grid, _complex: bool) -> usize {
    0
}

pub fn writer(_file: File, _product: &Product<'_>) -> io::Result<Box<dyn Writer>> {
    Err(io::Error::other("GeoTIFF is not written"))
}
