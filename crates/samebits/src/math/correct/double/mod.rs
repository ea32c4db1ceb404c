//! The `f64` functions.

mod estimate;
mod exp;
mod log;
mod sincos;
#[cfg(test)]
mod tests;
mod triple;

pub use exp::exp;
pub use log::log;
pub use sincos::{cos, sin, tan};
