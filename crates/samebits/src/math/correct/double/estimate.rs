//! Estimates in two words, and their rounding.

use crate::math::correct::Pair;
use crate::math::exponent::two_to;
use crate::math::polynomial::{Terms, evaluate};
use crate::{Backend, F64, Mask};

/// The bound on every estimate's error.
pub const MARGIN: f64 = two_to(-68);

/// The nearest `f64` to an estimate, and whether the true value may have another.
#[inline(always)]
pub fn round<B: Backend>(Pair { high, low, .. }: Pair<B>) -> (F64<B>, Mask<B>) {
    let below = high + high.abs().mul_add(-MARGIN, low);
    let above = high + high.abs().mul_add(MARGIN, low);
    (above, below.lt(above))
}

/// Horner's rule at `x + x_low`, with each rounding of the terms that have a low word carried along.
///
/// Each partial sum must be within a factor of two of its coefficient. Those steps then add only
/// 2^-100 to the error, and `u` times the share that `x_low` has of the result.
#[inline(always)]
pub fn polynomial<B: Backend>(
    Terms(high, low): Terms,
    x: F64<B>,
    x_low: Option<F64<B>>,
) -> Pair<B> {
    let mut sum = Pair::from(evaluate(&high[low.len()..], x));
    for step in 0..low.len() {
        let k = low.len() - 1 - step;
        let mut carried = F64::from(low[k]);
        if let Some(x_low) = x_low {
            carried = sum.high.mul_add(x_low, carried);
        }
        if step > 0 {
            carried = sum.low.mul_add(x, carried);
        }
        sum = Pair::fused(sum.high, x, high[k].into()).plus_small(carried);
    }
    sum
}

/// `x^2`, in a step fewer than a product takes.
#[inline(always)]
pub fn square<B: Backend>(x: Pair<B>) -> Pair<B> {
    let square = Pair::product(x.high, x.high);
    Pair::new(square.high, (x.high + x.high).mul_add(x.low, square.low))
}
