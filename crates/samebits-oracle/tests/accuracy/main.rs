//! Holds every math function to its bounds.
//!
//! - `SAMEBITS_TEST_REQUIRE_MPFR`, if set, makes the absence of MPFR a failure.
//! - `SAMEBITS_TEST_DATA` names a directory whose `vectors` holds published test vectors.

mod hard_cases;
mod judging;
#[path = "../../../samebits/tests/kernels/machine.rs"]
mod machine;
mod records;
mod samples;
mod special_values;
mod support;
mod vectors;
