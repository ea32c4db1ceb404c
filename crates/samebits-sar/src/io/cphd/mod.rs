//! Compensated Phase History Data, versions 1.0.1 and 1.1.0.

use super::ReadOptions;
use crate::{Collection, Error, Result, Source};
use num_complex::Complex32;
use std::ops::Range;
use std::path::Path;

pub fn has_signature(_path: &Path) -> bool {
    false
}

/// One channel of an open file.
#[derive(Debug)]
pub struct Channel {
    collection: Collection,
}

impl Channel {
    pub fn open(path: &Path, _options: &ReadOptions) -> Result<Self> {
        Err(Error::read(path, "CPHD is not read"))
    }

    pub fn collection(&self) -> &Collection {
        &self.collection
    }

    pub fn skipped(&self) -> usize {
        0
    }
}

impl Source for Channel {
    fn read(&self, _pulses: Range<usize>, _samples: &mut [Complex32]) -> Result<()> {
        Err(Error::Data("CPHD is not read".into()))
    }
}
