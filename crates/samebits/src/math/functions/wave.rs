//! What the functions that die away as waves have in common.
//!
//! Each is a polynomial near zero, and chiefly a height times a cosine further out. The cosine
//! is taken about its nearest peak, so that its error is least where that of the height counts most.

use crate::math::coefficients::trigonometry::SIN_TO_PEAK;
use crate::math::coefficients::waves::{SHORT_PI, WAVE_COS};
use crate::math::consts::FRAC_1_PI;
use crate::math::exponent::{rounder, two_to};
use crate::math::polynomial::Tiered;
use crate::math::quadrant::{self, Quadrant};
use crate::{Backend, Compensated, Fast, Float, Int, Real, Rough, Tier, kernel};

/// Scales both sides of a quotient, so that a power of `x` overflows only if the result is zero.
pub const SHRINK: f64 = two_to(-64);

/// `1 + x^2 P(x^2)`.
#[inline(always)]
pub fn near<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, series: &Tiered) -> Real<T, B> {
    let square = x * x;
    square.mul_add(series.of::<Q>().at(square), 1.0)
}

/// `cos(x - lag pi + drift)`, for an `x` and a `lag` that [`from_peak`] takes.
#[inline(always)]
pub fn cos<Q: Tier, T: Float, B: Backend>(
    x: Real<T, B>,
    lag: f64,
    drift: Real<T, B>,
) -> Real<T, B> {
    let (angle, sign) = from_peak(x, lag);
    near_peak::<Q, T, B>(angle.sum, angle.error + drift).flip_sign(sign)
}

/// The sine and the cosine of `x - lag pi`, for a wave in which the sine has the smaller share.
#[inline(always)]
pub fn sincos<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, lag: f64) -> (Real<T, B>, Real<T, B>) {
    let (angle, sign) = from_peak(x, lag);
    let r = angle.sum + angle.error;
    let (square, series) = (r * r, SIN_TO_PEAK.of::<Q::Pick<Fast, Fast, Rough, Rough>>());
    let sin = (r * square).mul_add(series.at(square), r);
    (sin.flip_sign(sign), near_peak::<Q, T, B>(angle.sum, angle.error).flip_sign(sign))
}

/// `cos(large + small)`. Only the rough tier lets the sum's rounding reach the result.
#[inline(always)]
fn near_peak<Q: Tier, T: Float, B: Backend>(large: Real<T, B>, small: Real<T, B>) -> Real<T, B> {
    let sum = large + small;
    let square = if Q::ROUGH { sum * sum } else { large.mul_add(large, small * (large + sum)) };
    square.mul_add(WAVE_COS.of::<Q>().at(square), 1.0)
}

/// The angle from the nearest peak of `cos(x - lag pi)`, in two words that may overlap, and the
/// peak's sign in the top bit. `x` is at least 2, and `lag` a multiple of 1/4.
///
/// Infinity counts as a positive peak.
#[kernel(helper)]
fn from_peak<T: Float, B: Backend>(x: Real<T, B>, lag: f64) -> (Compensated<T, B>, Quadrant<T, B>) {
    let (n, sign) = nearest_peak(x, Real::from(lag));
    let pi = SHORT_PI.of::<T>();
    let angle = Compensated { sum: n.mul_add(-pi[0], x), error: n * -pi[1] };
    quadrant::is_huge(x).rare((angle, sign), move || from_peak_huge(x, lag))
}

#[kernel(helper)]
#[inline(never)]
fn from_peak_huge<T: Float, B: Backend>(
    x: Real<T, B>,
    lag: f64,
) -> (Compensated<T, B>, Quadrant<T, B>) {
    let (remainder, quadrant) = quadrant::reduce_huge(x);
    let quarters = (quadrant.cast::<i32>() & 3).to_real::<T>();
    let (n, sign) = nearest_peak(remainder.sum, quarters.mul_add(-0.5, lag));
    let pi = SHORT_PI.of::<T>();
    let Compensated { sum, error } = remainder + n * -pi[0];
    let angle = Compensated { sum, error: n.mul_add(-pi[1], error) };
    x.is_finite().select((angle, sign), (Compensated::from(0.0), Int::wrap(0)))
}

/// The `n` for which `n pi` is the peak nearest to `x`, and the peak's sign in the top bit.
#[inline(always)]
fn nearest_peak<T: Float, B: Backend>(
    x: Real<T, B>,
    lag: Real<T, B>,
) -> (Real<T, B>, Quadrant<T, B>) {
    let rounded = x.mul_add(FRAC_1_PI, -lag) + rounder::<T>();
    ((rounded - rounder::<T>()) + lag, rounded.raw_bits() << T::SIGN_BIT.ilog2())
}
