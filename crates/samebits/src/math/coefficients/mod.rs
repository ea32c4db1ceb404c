//! Generated constants: one file for each in `xtask/coefficients/families`.

pub mod consts;
pub mod erf;
pub mod exponential;
pub mod gamma;
pub mod logarithm;
pub mod trigonometry;
pub mod waves;
