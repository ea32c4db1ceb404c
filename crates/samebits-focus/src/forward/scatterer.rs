//! Point scatterers.

use crate::error::{Result, require};
use crate::radar::pulse::MAX_METRES;
use num_complex::Complex64;

/// A point that reflects equally in all directions.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scatterer {
    /// In metres.
    pub position: [f64; 3],
    /// The value that it images to.
    pub amplitude: Complex64,
}

impl Scatterer {
    /// A scatterer of this amplitude at this position.
    pub fn new(position: [f64; 3], amplitude: Complex64) -> Self {
        Self { position, amplitude }
    }
}

pub(super) fn check(scatterers: &[Scatterer]) -> Result<()> {
    for (number, Scatterer { position, amplitude }) in scatterers.iter().enumerate() {
        require!(
            position.iter().all(|metres| metres.abs() <= MAX_METRES) && amplitude.is_finite(),
            Data,
            "scatterer {number} has position {position:?} and amplitude {amplitude}; \
             both must be finite, and the position within {MAX_METRES:e} m"
        );
    }
    Ok(())
}
