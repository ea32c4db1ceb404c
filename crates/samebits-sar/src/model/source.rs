//! Samples that are read as they are needed.

use crate::Result;
use num_complex::Complex32;
use std::ops::Range;

/// A signal that need not fit in memory. A pulse may be asked for more than once.
pub trait Source: std::fmt::Debug + Send + Sync {
    /// Fills `samples` with those of each of `pulses` in turn.
    ///
    /// A pulse with a sample that is not finite, or beyond 1e36, is left out of the image.
    fn read(&self, pulses: Range<usize>, samples: &mut [Complex32]) -> Result<()>;
}
