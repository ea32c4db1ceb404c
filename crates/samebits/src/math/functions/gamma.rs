//! The gamma function and its logarithm.

use super::{exp, log, turns};
use crate::math::coefficients::gamma::{LOG_GAMMA, STIRLING, STIRLING_CONSTANT};
use crate::math::coefficients::trigonometry::PI;
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{digits, scale, two_to};
use crate::{Backend, Float, Mask, Real, Tier, kernel};

/// Stirling's formula holds from here on.
const LARGE: f64 = 4.0;

/// The exponential of Stirling's formula, all in two words. Small arguments are first moved up by
/// four, and negative ones reflected.
#[kernel(helper)]
pub fn tgamma<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    // Beyond this the result is infinite or zero.
    let a = x.abs().at_most(if T::SINGLE { 60.0 } else { 200.0 });
    let (small, one) = (a.lt(LARGE), DoubleWord::<Q, T, B>::from(1.0));
    let moved = DoubleWord::<Q, T, B>::sum(a, small.select(LARGE, 0.0));
    // `a (a + 1) (a + 2) (a + 3)`.
    let outer = DoubleWord::<Q, T, B>::sum(a, Real::from(3.0)) * a;
    let steps: DoubleWord<Q, T, B> = small.select(outer * (outer + 2.0), one);

    let negative = x.lt(0.0);
    let logarithm = stirling(moved, log::of_double_word(moved));
    let (fraction, n) = exp::unscaled(logarithm.scaled(negative.select(-1.0, 1.0)));
    let (top, bottom) = negative.rare((fraction, steps), move || {
        (fraction * steps * PI.double_word(), turns::sinpi_in_two_words::<Q, T, B>(x) * a)
    });
    let value: Real<T, B> = is_pole(x).select(f64::NAN, scale((top / bottom).round(), n));
    is_tiny(x).select(1.0 / x, value)
}

/// Stirling's formula for large arguments. Smaller ones move to within 1/2 of 2, where a polynomial
/// keeps the zero exact; the steps there add one logarithm. Negative ones are reflected.
#[kernel(helper)]
pub fn lgamma<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    let (large, whole) = (a.ge(LARGE), a.round_ties_even());
    let t = a - whole;
    // The steps are `a (a + 1)`, `a`, 1, `a - 1` or `(a - 1) (a - 2)`.
    let first: Real<T, B> =
        (large | whole.lt(2.0)).select(a, whole.eq(2.0).select::<Real<T, B>>(1.0, a - 1.0));
    let second: Real<T, B> =
        whole.eq(0.0).select(a, (whole.eq(4.0) & !large).select::<Real<T, B>>(a - 3.0, 0.0));
    let logarithm = log::of_double_word(DoubleWord::<Q, T, B>::fused(first, second, first));

    let near_two = LOG_GAMMA.of::<Q>().double_word(DoubleWord::<Q, T, B>::from(t)) * t;
    let small = near_two + logarithm.scaled(whole.lt(2.0).select(-1.0, 1.0));
    let positive: DoubleWord<Q, T, B> = large.select(stirling(a.into(), logarithm), small);

    let value = (x.lt(0.0) & !is_tiny(x)).rare(positive.round(), move || {
        let sine = turns::sinpi_in_two_words::<Q, T, B>(x);
        let magnitude = sine.scaled(sine.high.lt(0.0).select(-1.0, 1.0));
        (log::of_double_word(PI.double_word() / (magnitude * a)) - positive).round()
    });
    let infinite = is_pole(x) | a.eq(f64::INFINITY) | (value.is_nan() & large);
    infinite.select(f64::INFINITY, value)
}

/// `lgamma(x)` from `log(x)`, for a large `x`.
#[inline(always)]
fn stirling<Q: Tier, T: Float, B: Backend>(
    x: DoubleWord<Q, T, B>,
    logarithm: DoubleWord<Q, T, B>,
) -> DoubleWord<Q, T, B> {
    let inverse = 1.0 / x.high;
    let series = inverse * STIRLING.of::<Q>().at(inverse * inverse);
    // Half of it is rounded first, so that it overflows only if the result does.
    let half = ((x - 0.5).scaled(Real::from(0.5)) * (logarithm - 1.0)).normal();
    half.scaled(Real::from(2.0)) + STIRLING_CONSTANT.double_word().plus_small(series).normal()
}

/// Whether the gamma function rounds to `1 / x`.
#[inline(always)]
fn is_tiny<T: Float, B: Backend>(x: Real<T, B>) -> Mask<B> {
    x.abs().lt(two_to(-digits::<T>() - 5))
}

#[inline(always)]
fn is_pole<T: Float, B: Backend>(x: Real<T, B>) -> Mask<B> {
    x.le(0.0) & x.trunc().eq(x)
}
