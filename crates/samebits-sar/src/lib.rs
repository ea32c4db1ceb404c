//! Synthetic aperture radar imaging by exact or factorized backprojection, with the same bits on every device.
//!
//! A [`job`] goes from options to files as `samebits sar form` does. Its steps are public too:
//!
//! ```
//! use samebits::Device;
//! use samebits_sar::{Former, GridRequest, Scatterer, Scenario, Settings, simulate};
//!
//! let device = Device::open("cpu")?;
//! let target = Scatterer::new([2.0, -3.0, 0.0], 1.0.into());
//! let history = simulate(&device, Scenario::default().collection()?, &[target])?;
//!
//! let grid = GridRequest::default().extent([-4.0, 4.0, -4.0, 4.0]).size([9, 9]);
//! let grid = grid.resolve(history.collection())?;
//! let mut former = Former::new(&device, history.collection(), &grid, Settings::default())?;
//! let image = former.form(history.signal())?;
//! assert!((image.pixels()[9 + 6].re - 1.0).abs() < 1e-3);
//! # Ok::<(), samebits_sar::Error>(())
//! ```

mod choice;
mod error;
mod form;
mod io;
pub mod job;
mod message;
mod model;

pub use error::{Error, Result};
#[doc(hidden)]
pub use form::Stages;
pub use form::{Backprojection, PhaseReference, ProfileOptions, Profiles};
pub use form::{Former, Signal};
#[doc(hidden)]
pub use io::arrays::ArrayView;
pub use io::cphd::{ChannelOverview, Overview, SampleFormat};
pub use io::output::{ImageWriter, Outputs};
pub use io::read_options::{Autofocus, ReadOptions};
pub use io::recording::Recording;
pub use model::overflight::{Coverage, Mode, Overflight, Side};
pub use model::{
    Acquisition, Axes, Collection, Factoring, Grid, GridRequest, Image, Method, PhaseHistory,
    Pulse, Quality, Resolution, Scatterer, Scenario, Settings, Sign, Source, Track, Window,
    simulate,
};

/// The speed of light, in metres a second.
pub const SPEED_OF_LIGHT: f64 = 299_792_458.0;
