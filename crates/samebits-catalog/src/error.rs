//! What can go wrong.

use crate::{Dtype, Precision, Tier};

/// The result of finding or evaluating a function.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a function could not be found or evaluated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages say what each variant and field is")]
pub enum Error {
    #[error("`{name}` is not a function; the functions are {known}")]
    UnknownFunction { name: String, known: String },

    #[error("`{function}` has {expected} {what}, but was given {found}")]
    Count { function: &'static str, what: &'static str, expected: usize, found: usize },

    #[error("`{function}` needs {expected} for `{argument}`, but was given {found}")]
    Dtype { function: &'static str, argument: &'static str, expected: Dtype, found: Dtype },

    #[error(
        "`{function}` has no `{tier}` tier in {precision}; use `precise`{}",
        if *in_single { ", or f32 arguments" } else { "" }
    )]
    NoTier { function: &'static str, tier: Tier, precision: Precision, in_single: bool },

    #[error(transparent)]
    Device(#[from] samebits::Error),
}
