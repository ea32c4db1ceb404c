//! Runs kernels on every usable device. Only the tests of programs go past the public interface.
//!
//! `SAMEBITS_TEST_REQUIRE` lists devices, separated by commas, whose absence is a failure.

#![deny(unsafe_code)]
#![allow(clippy::disallowed_methods, reason = "the standard library is an independent reference")]

mod cache;
mod complex;
mod errors;
mod exact;
mod float_mode;
mod fma;
mod generated;
mod launch;
mod loops;
mod machine;
mod operations;
mod printers;
mod records;
mod reductions;
mod staged;
mod structs;
mod support;
mod tables;
mod words;
