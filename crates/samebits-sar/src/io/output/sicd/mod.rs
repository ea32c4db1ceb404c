//! Sensor Independent Complex Data, in a NITF file.

use super::{Product, Writer};
use crate::{Error, Result};
use std::fs::File;
use std::io;

/// Says why SICD cannot describe the image, if it cannot.
pub fn check(_product: &Product<'_>) -> Result<()> {
    Err(Error::Grid("SICD is not written".into()))
}

pub fn writer(_file: File, _product: &Product<'_>) -> io::Result<Box<dyn Writer>> {
    Err(io::Error::other("SICD is not written"))
}
