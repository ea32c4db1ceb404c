//! Matrix products: their error against exact sums, their bits on every device, and their refusals.

#![allow(clippy::disallowed_methods, reason = "the standard library is an independent reference")]

mod accuracy;
mod bits;
mod errors;
#[path = "../kernels/machine.rs"]
mod machine;
mod support;
