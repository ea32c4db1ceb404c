//! Integer operations, `while`, neighbours and slices of buffers, against plain Rust.

#![deny(unsafe_code)]

mod integers;
#[path = "../kernels/machine.rs"]
mod machine;
mod neighbours;
mod repeat_while;
mod slices;
#[path = "../kernels/support.rs"]
#[allow(dead_code)]
mod support;
