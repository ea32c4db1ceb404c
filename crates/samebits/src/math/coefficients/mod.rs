//! Generated constants: one file for each in `xtask/coefficients/families`.

pub mod consts;
pub mod digamma;
pub mod erf;
pub mod exponential;
pub mod gamma;
pub mod inverse_erf;
pub mod logarithm;
pub mod modified_bessel;
pub mod trigonometry;
pub mod waves;
