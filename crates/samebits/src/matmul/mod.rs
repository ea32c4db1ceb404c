//! Matrix products, with NumPy's broadcasting.
//!
//! ```
//! use samebits::matmul::{Matrices, matmul};
//! use samebits::{Device, Sink, Source};
//!
//! let x = Matrices::new(Source::Slice(&[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0]), &[2, 3]);
//! let mut gram = Vec::new();
//! matmul(&Device::auto()?, x, x.transposed(), Sink::Vec(&mut gram))?;
//! assert_eq!(gram, [14.0, 32.0, 32.0, 77.0]);
//! # Ok::<(), samebits::Error>(())
//! ```
//!
//! An element's bits depend only on its row of one operand and its column of the other. Its terms are
//! added by fused multiply-adds in runs of 256, the runs' sums one after another in sections of 16, and
//! the sections' sums in a tree of neighbouring pairs.

mod cpu;
mod gpu;
mod operands;
mod order;
mod product;

pub use operands::{Matrices, Number, matmul};
pub use product::product_shape;
