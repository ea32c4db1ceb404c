//! Sums, moments, norms, extremes and prefix sums along an [`Axis`](crate::Axis) of an array.
//!
//! All use one tree: neighbours are combined in pairs, then those pairs in pairs, and an element
//! without a partner moves up unchanged. So a line's result depends on nothing but its values.
//!
//! ```
//! use samebits::{Axis, Device, reduce};
//!
//! let (device, x) = (Device::auto()?, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0f32]);
//! let columns = Axis::of(&[2, 3], 0).expect("a matrix has this axis");
//! let mut sums = Vec::new();
//! reduce::sum(&device, &x, columns, &mut sums)?;
//! assert_eq!(sums, [5.0, 7.0, 9.0]);
//! # Ok::<(), samebits::Error>(())
//! ```
//!
//! Each function writes one result for each line, in the array's order, and leaves `out` alone if it
//! refuses its arguments. To reduce a kernel's results without storing them, use the methods of
//! [`Launch`](crate::Launch).

// Each module uses only those in the groups before its own.
mod terms;
mod words;

mod number;

mod trees;

mod steps;
mod tiles;

mod plan;

mod cpu;
mod gpu;

mod passes;

mod fused;
mod scan;
mod untyped;

mod arrays;

pub use arrays::{
    argmax, argmin, cumsum, dot, max, mean, min, norm, standard_deviation, sum, variance, vdot,
};
pub use fused::Lines;
pub use number::{Nan, Number, Ordered, Results, Values};
