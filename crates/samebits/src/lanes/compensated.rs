//! Sums that keep their rounding error.

use super::operand::operator;
use super::{Float, Real};
use crate::backend::{Backend, Pairwise, Register, Value, inlined};

/// A running sum that is as accurate as one taken in twice the precision.
///
/// ```
/// # use samebits::prelude::*;
/// #[kernel]
/// fn tenths<B: Backend>(count: Uniform<B>) -> F32<B> {
///     count.fold(Compensated::from(0.0), |sum, _| sum + F32::from(0.1)).total()
/// }
/// assert_eq!(tenths::call(10_000), 1000.0);
/// ```
#[derive(Clone, Copy)]
#[must_use = "this is a new value; nothing was changed in place"]
pub struct Compensated<T: Float, B: Backend> {
    /// The plain floating-point sum.
    pub sum: Real<T, B>,
    /// What rounding has left out of `sum`.
    pub error: Real<T, B>,
}

impl<T: Float, B: Backend> Compensated<T, B> {
    /// The exact value of `a + b`, barring overflow.
    #[inline(always)]
    pub fn exact_sum(a: Real<T, B>, b: Real<T, B>) -> Self {
        let (sum, error) = two_sum(a.0, b.0);
        Self { sum: Real(sum), error: Real(error) }
    }

    /// The exact value of `a * b`, barring overflow and underflow.
    #[inline(always)]
    pub fn exact_product(a: Real<T, B>, b: Real<T, B>) -> Self {
        let sum = a * b;
        let error = a.mul_add(b, -sum);
        Self { sum, error }
    }

    /// The sum, corrected and rounded. An infinite sum stays infinite.
    #[inline(always)]
    pub fn total(self) -> Real<T, B> {
        // The error overflows whenever the sum does, and next to the largest number even before.
        self.error.is_finite().select(self.sum + self.error, self.sum)
    }
}

impl<T: Float, B: Backend> From<Real<T, B>> for Compensated<T, B> {
    inlined! { fn from(sum: Real<T, B>) -> Self = Self { sum, error: Real::from(0.0) }; }
}

impl<T: Float, B: Backend> From<f64> for Compensated<T, B> {
    inlined! { fn from(value: f64) -> Self = Real::from(value).into(); }
}

operator!(
    [T: Float, B: Backend] Add add AddAssign add_assign,
    |a: Compensated<T, B>, b: Real<T, B>| {
        let Compensated { sum, error } = Compensated::exact_sum(a.sum, b);
        Compensated { sum, error: a.error + error }
    }
);

operator!(
    [T: Float, B: Backend] Add add AddAssign add_assign,
    |a: Compensated<T, B>, b: Compensated<T, B>| {
        Compensated { error: a.error + b.error, ..a } + b.sum
    }
);

impl<T: Float, B: Backend> Value<B> for Compensated<T, B> {
    #[inline(always)]
    fn zip(self, other: Self, op: &impl Pairwise<B>) -> Self {
        Self { sum: self.sum.zip(other.sum, op), error: self.error.zip(other.error, op) }
    }
}

/// Knuth's error-free sum: `a + b` rounded, and what the rounding lost.
#[inline(always)]
pub(crate) fn two_sum<R: Register<B>, B: Backend>(a: R, b: R) -> (R, R) {
    let sum = a.add(b);
    let b_part = sum.sub(a);
    (sum, a.sub(sum.sub(b_part)).add(b.sub(b_part)))
}
