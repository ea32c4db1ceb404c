//! File plumbing that the samebits crates share: stored numbers, NumPy's `.npy` arrays, and outputs
//! that appear whole or not at all.

mod error;
pub mod npy;
mod numbers;
mod output;

pub use error::{Error, Result};
pub use numbers::{Encoding, Kind, Numbers, element_count};
pub use output::{Staged, check_output, destination, extension};
