//! Reductions and prefix sums: their documented order on every device, their errors against exact
//! results, and their refusals.

#![deny(unsafe_code)]
#![allow(clippy::disallowed_methods, reason = "the standard library is an independent reference")]

mod errors;
mod extremes;
mod fused;
mod integers;
#[path = "../kernels/machine.rs"]
mod machine;
mod moments;
mod sums;
mod support;
