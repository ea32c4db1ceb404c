//! The `f32` functions. Any `f32`, its square and its reciprocal are normal numbers in `f64`.

mod accurate;
mod erf;
mod exp;
mod gamma;
mod inverse;
mod log;
mod pow;
mod roots;
mod rounding;
mod sincos;
#[cfg(test)]
mod tests;

pub use erf::{erf, erfc};
pub use exp::{cosh, exp, exp2, exp10, expm1, sinh, tanh};
pub use gamma::{lgamma, tgamma};
pub use inverse::{acos, asin, atan, atan2};
pub use log::{acosh, asinh, atanh, log, log1p, log2, log10};
pub use pow::{cube, pow, pown, powr};
pub use roots::{cbrt, hypot, rsqrt};
pub use sincos::{cos, cospi, sin, sincos, sinpi, tan};
