//! Inverse trigonometric functions.

use super::accurate;
use super::rounding::{round, round_any};
use crate::math::coefficients::correct_single::{ACOS, ASIN, ATAN};
use crate::math::consts::{FRAC_PI_2, PI};
use crate::math::correct::Pair;
use crate::math::exponent::two_to;
use crate::math::polynomial::evaluate;
use crate::{Backend, F32, F64, Mask, kernel};

/// `sqrt(1 - x^2)`.
#[inline(always)]
fn other_leg<B: Backend>(x: F64<B>) -> Pair<B> {
    accurate::sqrt(Pair::sum(1.0.into(), -(x * x)))
}

/// Above a half, `pi/2 - 2 asin(sqrt((1 - |x|) / 2))`. That doubles the polynomial's 2^-44.
#[kernel(helper)]
pub fn asin<B: Backend>(x: F32<B>) -> F32<B> {
    let (a, large) = (x.abs().to_f64(), x.abs().gt(0.5));
    let square: F64<B> = large.select(a.mul_add(-0.5, 0.5), a * a);
    // The square of an `f32` has an exact root.
    let angle = square.sqrt() * evaluate(ASIN, square);
    let estimate = large.select(angle.mul_add(-2.0, FRAC_PI_2), angle);
    round(estimate, move || accurate::atan2(a.into(), other_leg(a))).flip_sign(x.raw_bits())
}

/// `acos(-x) = pi - acos(x)`, which adds only `3 u` to the polynomial's 2^-42.4.
#[kernel(helper)]
pub fn acos<B: Backend>(x: F32<B>) -> F32<B> {
    let (signed, a) = (x.to_f64(), x.to_f64().abs());
    let angle = (1.0 - a).sqrt() * evaluate(ACOS, a);
    let estimate = x.lt(0.0).select(PI - angle, angle);
    round(estimate, move || accurate::atan2(other_leg(a), signed.into()))
}

/// `atan(small / large)`, or `pi/2` less that where `steep`. It errs by the polynomial's 2^-41.8.
#[inline(always)]
pub fn first_quadrant<B: Backend>(small: F32<B>, large: F32<B>, steep: Mask<B>) -> F64<B> {
    let t = small.to_f64() / large.to_f64();
    let angle = t * evaluate(ATAN, t * t);
    steep.select(FRAC_PI_2 - angle, angle)
}

#[kernel(helper)]
pub fn atan<B: Backend>(x: F32<B>) -> F32<B> {
    let a = x.abs();
    let estimate = first_quadrant(a.at_most(1.0), a.at_least(1.0), a.gt(1.0));
    round(estimate, move || accurate::atan2(a.to_f64().into(), 1.0.into())).flip_sign(x.raw_bits())
}

/// No result is a tie, but a subnormal `y / x` can be. The accurate path errs by 2^-98.
#[kernel(helper)]
pub fn atan2<B: Backend>(y: F32<B>, x: F32<B>) -> F32<B> {
    let (height, width) = (y.abs(), x.abs());
    let steep = height.gt(width);
    let (small, large): (F32<B>, F32<B>) = steep.select((width, height), (height, width));
    // Two zeros make an angle of 0, and two infinities one of `pi/4`.
    let infinite = small.eq(f64::INFINITY) & large.eq(f64::INFINITY);
    let (small, large): (F32<B>, F32<B>) =
        infinite.select((F32::from(1.0), F32::from(1.0)), (small, large.at_least(two_to(-149))));
    let angle = first_quadrant(small, large, steep);
    let estimate = x.raw_bits().cast::<i32>().lt(0).select(PI - angle, angle);
    round_any(estimate, move || accurate::atan2(height.to_f64().into(), x.to_f64().into()))
        .flip_sign(y.raw_bits())
}
