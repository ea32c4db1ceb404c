//! Exact remainders. A fused multiply-add gives `x - q y` without rounding, for any `q` that is
//! within one of the quotient.

use crate::math::exponent::{digits, scale, split, two_to};
use crate::{Backend, Float, Mask, Real, Tier, kernel};

#[kernel(helper)]
pub fn fmod<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
    let (a, b) = (x.abs(), y.abs());
    let rest = needs_steps(a, b).rare(truncated(a, b), move || in_steps(a, b));
    rest.flip_sign(x.raw_bits())
}

/// The rare branch takes off even multiples of `y`, which decide no tie.
#[kernel(helper)]
pub fn remainder<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
    let (a, b) = (x.abs(), y.abs());
    let rest = needs_steps(a, b).rare(nearest(a, b), move || {
        let reduced = in_steps(a, b + b);
        b.eq(f64::INFINITY).select(reduced, nearest(reduced, b))
    });
    rest.flip_sign(x.raw_bits())
}

/// Whether the quotient is too large to show its halves, or either number is special.
#[inline(always)]
fn needs_steps<T: Float, B: Backend>(a: Real<T, B>, b: Real<T, B>) -> Mask<B> {
    !((a / b).lt(two_to(digits::<T>() - 1)) & b.lt(f64::INFINITY))
}

/// The quotient may have been rounded up to a whole number.
#[inline(always)]
fn truncated<T: Float, B: Backend>(a: Real<T, B>, b: Real<T, B>) -> Real<T, B> {
    let rest = (a / b).trunc().mul_add(-b, a);
    rest.lt(0.0).select(rest + b, rest)
}

/// The quotient may have been rounded to a half, and then to the farther whole number.
#[inline(always)]
fn nearest<T: Float, B: Backend>(a: Real<T, B>, b: Real<T, B>) -> Real<T, B> {
    let rest = (a / b).round_ties_even().mul_add(-b, a);
    (rest + rest).abs().gt(b).select(rest - b.flip_sign(rest.raw_bits()), rest)
}

/// `fmod` of any magnitudes, by long division with nearly a significand's bits in each step.
#[kernel(helper)]
#[inline(never)]
fn in_steps<T: Float, B: Backend>(a: Real<T, B>, b: Real<T, B>) -> Real<T, B> {
    let (fraction, exponent) = split(b);
    let start: Real<T, B> = (a.is_finite() & b.gt(0.0)).select(a, f64::NAN);
    let step = |rest: Real<T, B>| {
        let shifted = (split(rest).1 - f64::from(digits::<T>() - 3)).at_least(exponent);
        truncated(rest, scale(fraction, shifted))
    };
    Mask::repeat_while(start, |rest| rest.ge(b), step)
}
