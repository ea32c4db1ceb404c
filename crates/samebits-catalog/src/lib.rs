//! The math functions of [`samebits`], chosen by name, tier and precision at run time.
//!
//! ```
//! use samebits::Device;
//! use samebits_catalog::{Array, Function, Tier};
//!
//! let x = Array::F64(vec![1.0, 1000.0]);
//! let y = Function::named("log10")?.evaluate(&Device::open("cpu")?, Tier::Precise, &[x.input()])?;
//! assert_eq!(y, [Array::F64(vec![0.0, 3.0])]);
//! # Ok::<(), samebits_catalog::Error>(())
//! ```
//!
//! This crate compiles every function for every back end, which takes minutes. It serves only the
//! other samebits crates, and may change in any release. A Rust program needs only
//! [`samebits::math`], and compiles only the functions that it names.

mod arithmetic;
mod array;
mod error;
mod function;
mod names;
mod rows;
mod sum;
mod text;
mod tier;
pub mod verify;

pub use array::{Array, Dtype, Input, Kind, Output, Precision};
pub use error::{Error, Result};
pub use function::{ErrorMetric, Function, Parameter};
pub use names::{Meanings, meanings, short_name};
#[doc(hidden)]
pub use rows::wanted as __wanted;
pub use sum::sum;
pub use tier::Tier;
