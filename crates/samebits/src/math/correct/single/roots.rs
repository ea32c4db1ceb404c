//! Roots.

use super::accurate::{self, divide};
use super::rounding::round;
use crate::math::correct::Pair;
use crate::math::functions::roots;
use crate::{Backend, F32, F64, Rough, kernel};

/// One step of Newton's method from `f32`, which leaves 3/2 of the square of 2^-23.
#[kernel(helper)]
pub fn rsqrt<B: Backend>(x: F32<B>) -> F32<B> {
    let (a, first) = (x.to_f64(), (1.0 / x.sqrt()).to_f64());
    let step = (0.5 * first).mul_add((a * first).mul_add(-first, 1.0), first);
    round(step.is_nan().select(first, step), move || divide(1.0.into(), accurate::sqrt(a.into())))
}

/// One step of Halley's method from the rough tier, which leaves 2/3 of the cube of 2^-14. A step of
/// Newton's then leaves 2^-84.
#[kernel(helper)]
pub fn cbrt<B: Backend>(x: F32<B>) -> F32<B> {
    let (a, first) = (x.to_f64(), roots::cbrt::<Rough, f32, B>(x).to_f64());
    let cube = first * first * first;
    let step = first * (a.mul_add(2.0, cube) / cube.mul_add(2.0, a));
    let root: F64<B> = step.is_nan().select(first, step);
    round(root, move || {
        let cube = Pair::product(root, root) * root;
        Pair::new(root, ((a - cube.high) - cube.low) / (3.0 * root * root))
    })
}

/// The squares are exact, so the estimate errs by `1.5 u`.
///
/// The accurate path is right for all arguments. A tie has an exact square, so it is the root's high
/// word wherever it is within `u` of the root, and the low word then has the sign of the exact
/// residual. A subnormal result is the root of a whole number below 2^46, in units of 2^-149, and
/// so is at least 2^-49 from a tie.
#[kernel(helper)]
pub fn hypot<B: Backend>(x: F32<B>, y: F32<B>) -> F32<B> {
    let (a, b) = (x.to_f64(), y.to_f64());
    let length = round(a.mul_add(a, b * b).sqrt(), move || accurate::sqrt(Pair::sum(a * a, b * b)));
    (x.abs().eq(f64::INFINITY) | y.abs().eq(f64::INFINITY)).select(f64::INFINITY, length)
}
