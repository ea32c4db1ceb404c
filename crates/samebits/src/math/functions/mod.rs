//! The bodies that the table names: one file for each family.
//!
//! A body serves both precisions, and asks its tier `Q` which steps it may leave out. The
//! optimiser inlines a large function only into a single caller, so bodies do not call each other
//! on their usual path; they share steps that are always inlined.

pub mod asin;
pub mod atan;
pub mod bessel;
pub mod bessel_order;
pub mod complex;
pub mod complex_hyperbolic;
pub mod complex_inverse;
pub mod complex_power;
pub mod complex_product;
pub mod digamma;
pub mod erf;
pub mod exact;
pub mod exp;
pub mod gamma;
pub mod hyperbolic;
pub mod inverse_erf;
pub mod inverse_hyperbolic;
pub mod log;
pub mod logistic;
pub mod modified_bessel;
pub mod native;
pub mod pow;
pub mod remainder;
pub mod representation;
pub mod roots;
pub mod sinc;
pub mod sincos;
pub mod sine_integral;
pub mod tan;
pub mod turns;
mod wave;
