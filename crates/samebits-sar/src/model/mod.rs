//! What is measured, where it is imaged, and how. Nothing here knows a file format.

mod acquisition;
pub(crate) mod aspect;
pub(crate) mod collection;
mod coverage;
pub(crate) mod default_grid;
pub(crate) mod dwell;
pub(crate) mod earth;
pub(crate) mod echo;
pub(crate) mod factoring;
pub(crate) mod frame;
pub(crate) mod grid;
mod grid_request;
mod history;
mod image;
pub(crate) mod overflight;
pub(crate) mod patch;
pub(crate) mod placement;
mod scenario;
mod settings;
mod simulate;
mod source;
pub(crate) mod support;
pub(crate) mod surface;
pub(crate) mod survey;
pub(crate) mod synthesis;
mod trajectory;
pub(crate) mod troposphere;
pub(crate) mod turns;
pub(crate) mod vector;
mod window;

pub use acquisition::Acquisition;
pub use collection::{Collection, Pulse, Sign};
pub use factoring::Factoring;
pub use grid::Grid;
pub use grid_request::GridRequest;
pub use history::PhaseHistory;
pub use image::Image;
use overflight::{Coverage, Mode, Overflight, Side};
pub use placement::Axes;
pub use scenario::{Scenario, Track};
pub use settings::{Method, Quality, Settings};
pub use simulate::{Scatterer, simulate};
pub use source::Source;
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
