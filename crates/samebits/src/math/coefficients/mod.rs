//! Generated constants: one file for each in `xtask/coefficients/families`.

pub mod consts;
pub mod correct_double;
pub mod correct_single;
pub mod digamma;
pub mod erf;
pub mod exponential;
pub mod gamma;
pub mod inverse_erf;
pub mod logarithm;
pub mod modified_bessel;
pub mod trigonometry;
pub mod waves;
