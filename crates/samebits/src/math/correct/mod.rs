//! The correctly rounded functions, by Ziv's strategy.
//!
//! An *estimate* has a known bound on its error. If every number that close to it rounds alike,
//! that is the result. Otherwise a rare branch takes the *accurate* path, and rounds its value.
//!
//! | Result | Estimate | Its error is below | Accurate path | Its error is below | Its share of arguments |
//! |---|---|---|---|---|---|
//! | `f32` | One word | 2^-40 | Two words | 2^-90; 2^-68 for some functions of one argument | 2^-15 |
//! | `f64` | Two words | 2^-68 | Three words | 2^-140 | 2^-14 |
//!
//! A word is an `f64`. Errors are relative unless they are called absolute, and `u` is 2^-53. Each
//! function's comment adds up its estimate's errors. The bound that a polynomial has in
//! `coefficients/` includes the roundings of its evaluation, and `5 u` in its argument.
//!
//! Accurate paths are rolled loops over Taylor's series, outlined and shared, since their size matters
//! more than their speed. Zeros, infinities and NaN never need them.

pub mod double;
pub mod single;

use super::double_word::DoubleWord;
use crate::{Backend, F64, Precise};

type Pair<B> = DoubleWord<Precise, f64, B>;

/// Rounds to odd: `high` if `low` is zero, and otherwise the neighbour of the sum whose last bit is
/// set. Rounding that to at most 51 bits gives what rounding the sum would.
///
/// `low` must be below an ULP of `high`.
#[inline(always)]
fn round_to_odd<B: Backend>(Pair { high, low, .. }: Pair<B>) -> F64<B> {
    let truncated = high.raw_bits() - ((high.raw_bits() ^ low.raw_bits()) >> 63);
    low.abs().gt(0.0).select(F64::from_bits(truncated | 1), high)
}
