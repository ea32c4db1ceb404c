//! Tests of choosing functions at run time, and of verification.

mod errors;
#[path = "../../../samebits/tests/kernels/machine.rs"]
#[allow(dead_code, reason = "nothing here needs outside data")]
mod machine;
mod tiers;
mod verify;
