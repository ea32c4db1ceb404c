//! How a device can fail its verification.

use crate::{Precision, Tier};
use std::fmt;

/// Why a device was not verified.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum Error {
    #[error("{first}\nchecks that differ: {count}")]
    Differs { first: Box<Difference>, count: usize },

    #[error("{device} differs from the reference bits in {algorithm}, {precision}")]
    AlgorithmDiffers { device: String, algorithm: &'static str, precision: Precision },

    #[error("there is no reference hash for {function} in {precision}")]
    NoHash { function: &'static str, precision: Precision },

    #[error("`{line}` is not a function, a precision and its hashes")]
    Malformed { line: String },

    #[error(transparent)]
    Evaluation(#[from] crate::Error),
}

/// A check whose results are not the reference bits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Difference {
    /// The device's name.
    pub device: String,
    /// The function's name.
    pub function: &'static str,
    /// The tier.
    pub tier: Tier,
    /// The precision.
    pub precision: Precision,
    /// The first wrong result. It is known only if this machine's CPU gives the reference bits.
    pub example: Option<Example>,
}

/// One wrong result. Each number is given as its value and then its bits.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Example {
    /// The function's arguments.
    pub arguments: String,
    /// What the device gave.
    pub found: String,
    /// What it should have given.
    pub expected: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device, function, tier, precision, example } = self;
        writeln!(
            f,
            "{device} differs from the reference bits, first in {function}, {tier}, {precision}"
        )?;
        match example {
            Some(Example { arguments, found, expected }) => {
                write!(f, "  input     {arguments}\n  found     {found}\n  expected  {expected}")
            }
            None => write!(f, "  this machine's CPU differs too, so the input cannot be named"),
        }
    }
}
