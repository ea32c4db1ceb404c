//! The discrete Fourier transform of any length, with the same bits on every device.
//!
//! ```
//! use samebits::fft::{Norm, Planner, Transform};
//! use samebits::{Device, Sink, Source, num_complex::Complex32};
//!
//! let (planner, mut spectrum) = (Planner::new(&Device::auto()?), Vec::new());
//! let transform = Transform { shape: &[4], axes: &[(0, None)], norm: Norm::Backward };
//! planner.rfft(Source::Slice(&[0.0, 1.0, 0.0, -1.0]), transform, Sink::Vec(&mut spectrum))?;
//! assert_eq!(spectrum, [0.0, -2.0, 0.0].map(|im| Complex32::new(0.0, im)));
//! # Ok::<(), samebits::Error>(())
//! ```
//!
//! A [`Planner`] has NumPy's transforms, real and complex, along any axes. An [`Fft`] has the unscaled
//! ones of complex rows of one length.

// What is computed. These decide the bits.
mod arithmetic;
mod butterfly;
mod lengths;
mod recipe;
mod roots;

// In which order, and where.
mod cpu;
mod gpu;
mod stages;

mod chain;
mod plan;
mod planner;
mod rows;
mod transform;

pub use butterfly::butterfly;
pub use lengths::{MAX_LEN, bytes_per_row, fast_len, table_bytes};
pub use planner::Planner;
pub use recipe::Kind;
pub use rows::Fft;
pub use transform::{Norm, Transform};
