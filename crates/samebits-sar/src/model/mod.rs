//! What is measured, where it is imaged, and how. Nothing here knows a file format.

mod collection;
mod default_grid;
mod grid;
mod image;
mod scenario;
mod settings;
mod simulate;
mod support;
pub(crate) mod vector;
mod window;

pub use collection::{Collection, PhaseHistory, Pulse, Sign};
pub use grid::{Grid, GridRequest};
pub use image::Image;
pub use scenario::{Scenario, Track};
pub use settings::{Quality, Settings};
pub use simulate::{Scatterer, simulate};
pub use support::Resolution;
pub use window::Window;

use samebits::prelude::*;

/// Set-up code takes its sines from here, because the standard library's differ between platforms.
#[kernel]
fn unit_circle<B: Backend>(turns: F64<B>) -> C64<B> {
    turns.phasor()
}

/// `exp(2 pi i turns)`.
pub(crate) fn phasor(turns: f64) -> num_complex::Complex64 {
    unit_circle::call(turns)
}
