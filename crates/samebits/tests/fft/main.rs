//! The FFT: its error against the definition, its bits on every device, and its refusals.

#![deny(unsafe_code)]
#![allow(clippy::disallowed_methods, reason = "the standard library is an independent reference")]

mod accuracy;
mod bits;
mod conventions;
mod definition;
mod errors;
#[path = "../kernels/machine.rs"]
mod machine;
mod memory;
mod support;
