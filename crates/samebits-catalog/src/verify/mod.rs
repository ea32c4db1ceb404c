//! Checks that a device gives the reference bits, for every function, precision and portable tier,
//! and for the array algorithms.
//!
//! ```
//! use samebits_catalog::Function;
//! use samebits_catalog::verify::{Hashes, verify};
//!
//! let (device, functions) = (samebits::Device::open("cpu")?, [Function::named("exp")?]);
//! let summary = verify(&device, &functions, &Hashes::committed(), || {})?;
//! assert_eq!((summary.passed, summary.skipped), (8, 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod algorithm;
mod case;
mod error;
mod hashes;
mod inputs;
mod near_ties;

pub use algorithm::Algorithm;
pub use error::{Difference, Error, Example};
pub use hashes::Hashes;

use crate::{Function, Precision};
use case::Case;
use rayon::prelude::*;
use samebits::Device;

/// What a device passed. One check is one function, in one tier and one precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Checks that gave the reference bits.
    pub passed: usize,
    /// Checks that need `f64`, on a device without it.
    pub skipped: usize,
    /// The number of inputs in each check.
    pub inputs: usize,
}

enum Outcome {
    Passed,
    Skipped,
    Differs(Box<Difference>),
}

/// Compares the results of `functions` on `device` with `hashes`.
///
/// All cores share the work, which for a GPU is mostly compilation. One of them calls `progress`
/// whenever a function is done.
pub fn verify(
    device: &Device,
    functions: &[&'static Function],
    hashes: &Hashes,
    progress: impl Fn() + Sync,
) -> Result<Summary, Error> {
    let each = |&function: &&'static Function| {
        let outcomes = Case::both(function).map(|case| check(device, &case, hashes));
        progress();
        outcomes
    };
    let outcomes: Vec<_> = functions.par_iter().with_max_len(1).flat_map_iter(each).collect();
    let mut summary = Summary { passed: 0, skipped: 0, inputs: inputs::LEN };
    let mut differences = Vec::new();
    for of_case in outcomes {
        for outcome in of_case? {
            match outcome {
                Outcome::Passed => summary.passed += 1,
                Outcome::Skipped => summary.skipped += 1,
                Outcome::Differs(difference) => differences.push(difference),
            }
        }
    }
    let count = differences.len();
    differences.into_iter().next().map_or(Ok(summary), |first| Err(Error::Differs { first, count }))
}

/// Compares the results of one algorithm on `device` with `hashes`, in both precisions.
///
/// Gives the number of precisions that were skipped, because they need `f64`.
pub fn verify_algorithm(
    device: &Device,
    algorithm: &Algorithm,
    hashes: &Hashes,
) -> Result<usize, Error> {
    let mut skipped = 0;
    for precision in [Precision::Single, Precision::Double] {
        match algorithm.hash(device, precision) {
            Ok(hash) if [hash] == hashes.named(algorithm.name, precision, 1)? => {}
            Ok(_) => {
                let (device, algorithm) = (device.name().into(), algorithm.name);
                return Err(Error::AlgorithmDiffers { device, algorithm, precision });
            }
            Err(samebits::Error::NeedsF64 { .. }) => skipped += 1,
            Err(error) => return Err(crate::Error::Device(error).into()),
        }
    }
    Ok(skipped)
}

fn check(device: &Device, case: &Case, hashes: &Hashes) -> Result<Vec<Outcome>, Error> {
    let (function, precision) = (case.function, case.precision);
    let hashes = hashes.named(function.name, precision, case.tiers().count())?;
    // Tiers that share a body are neighbours, and one run serves them all.
    let mut passed = None;
    let each = |(tier, expected)| {
        let run = Some((function.body(tier, precision), expected));
        if run == passed {
            return Ok(Outcome::Passed);
        }
        match case.evaluate(device, tier) {
            Ok(results) if results.hash() == expected => {
                passed = run;
                Ok(Outcome::Passed)
            }
            Ok(results) => Ok(Outcome::Differs(Box::new(Difference {
                device: device.name().into(),
                function: function.name,
                tier,
                precision,
                example: case.example(tier, &results, expected),
            }))),
            Err(crate::Error::Device(samebits::Error::NeedsF64 { .. })) => Ok(Outcome::Skipped),
            Err(error) => Err(error.into()),
        }
    };
    case.tiers().zip(hashes.iter().copied()).map(each).collect()
}
