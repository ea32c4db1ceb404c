//! Sine and cosine.

use super::coefficients::{COS, SIN};
use super::quadrant;
use crate::{Backend, Compensated, Complex, Float, Real, kernel};

/// Reduces to a double-word remainder within pi/4, then takes one polynomial for each function.
/// Only the last addition of each rounds at the size of the result.
#[kernel(helper)]
pub fn precise<T: Float, B: Backend>(x: Real<T, B>) -> (Real<T, B>, Real<T, B>) {
    let (Compensated { sum: r, error }, quadrant) = quadrant::reduce(x.abs());
    let (square, minus_half) = (r * r, -0.5 * r);
    let leading = minus_half.mul_add(r, 1.0);

    let sin = r + (r * square).mul_add(SIN.at(square), error * leading);
    let lost = (-r).mul_add(error, minus_half.mul_add(r, 1.0 - leading));
    let cos = leading + (square * square).mul_add(COS.at(square), lost);

    let point = quadrant::rotate(Complex::new(cos, sin), quadrant);
    (point.im.flip_sign(x.raw_bits()), point.re)
}
