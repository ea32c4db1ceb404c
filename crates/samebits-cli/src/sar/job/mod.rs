//! What `sar form` decides between its options and the library: defaults, notes and warnings.

mod data;
mod grid;
mod remark;

pub use data::{DataOptions, Origin};
pub use grid::GridOptions;
pub use remark::{Remark, respell};

use samebits_sar::{Collection, Grid, Method};

/// Roughly the arithmetic in an image, by which `auto` chooses a device.
pub fn operations(collection: &Collection, grid: &Grid, method: Method) -> f64 {
    const OPERATIONS_A_PIXEL_PULSE: f64 = 30.0;
    /// A factorized pixel costs about as much as an exact one of this many pulses.
    const FACTORIZED_PULSES: f64 = 300.0;
    let ([nx, ny], exact) = (grid.size(), collection.pixel_pulses(grid));
    let pixel_pulses = match method {
        Method::Factorized => exact.min((nx * ny) as f64 * FACTORIZED_PULSES),
        _ => exact,
    };
    // Either method transforms every pulse, oversampled at least four times.
    let bins = 4 * collection.samples().next_power_of_two();
    let transform = 5.0 * bins as f64 * f64::from(bins.ilog2());
    OPERATIONS_A_PIXEL_PULSE * pixel_pulses + transform * collection.pulses().len() as f64
}
