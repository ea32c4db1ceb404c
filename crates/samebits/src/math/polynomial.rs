//! Polynomials with their own coefficients for each precision.

use crate::{Backend, Float, Real};

/// Lowest power first. Those for `f32` are exactly representable in it.
pub struct Coefficients {
    pub single: &'static [f64],
    pub double: &'static [f64],
}

impl Coefficients {
    #[inline(always)]
    pub fn of<T: Float>(&self) -> &'static [f64] {
        if T::SINGLE { self.single } else { self.double }
    }

    /// Horner's rule.
    #[inline(always)]
    pub fn at<T: Float, B: Backend>(&self, x: Real<T, B>) -> Real<T, B> {
        let coefficients = self.of::<T>();
        let last = coefficients.len() - 1;
        let mut sum = Real::from(coefficients[last]);
        for k in 1..last + 1 {
            sum = sum.mul_add(x, coefficients[last - k]);
        }
        sum
    }
}
