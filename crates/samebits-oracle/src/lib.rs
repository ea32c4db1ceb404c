//! Judges the math library against references that share no code with it.
//!
//! A [`Subject`] is one function in one precision. Its [`Judge`] knows the true values and the
//! bounds. [`sample`] judges random and adversarial inputs by MPFR, and [`strided`] walks through
//! the inputs of a one-argument `f32` function, up to all of them. `docs/accuracy.md` explains the
//! method.

#![expect(clippy::disallowed_methods, reason = "the truth must be independent of our math")]

mod double_word;
mod envelope;
mod format;
mod inputs;
mod judge;
mod measure;
mod mpfr;
pub mod native;
pub mod record;
mod reference;
mod rounding;
pub mod sample;
pub mod strided;
mod subject;
mod truth;

pub use format::Format;
pub use inputs::closest_to_right_angles;
pub use judge::{Judge, Worst};
pub use measure::{Measure, Unit};
pub use mpfr::require_mpfr;
pub use subject::{Case, Found, Subject};
pub use truth::Truth;
