//! Powers, as `2^t` for `t = y log2(x)`.
//!
//! `t` errs by 2^-49.8, and `|t| <= 150` wherever the result is in doubt, so that costs the estimate
//! 2^-43.1. With the exponential's 2^-44.7 it errs by 2^-42.6. Likewise the accurate path errs by
//! 2^-92. No such bound could tell a tie from its neighbours, so ties are found by exact arithmetic.

use super::accurate;
use super::exp::fine_exp2;
use super::log::binary_log;
use super::rounding::round_any;
use crate::math::coefficients::correct_single::FINE_LOG;
use crate::math::correct::{Pair, round_to_odd};
use crate::math::functions::pow::with_sign;
use crate::{Backend, F32, F64, I32, Uniform, kernel};

#[kernel(helper)]
pub fn pow<B: Backend>(x: F32<B>, y: F32<B>) -> F32<B> {
    with_sign(power(x.abs(), y.to_f64()), x, y)
}

#[kernel(helper)]
pub fn powr<B: Backend>(x: F32<B>, y: F32<B>) -> F32<B> {
    power(x, y.to_f64())
}

#[kernel(helper)]
pub fn pown<B: Backend>(x: F32<B>, n: I32<B>) -> F32<B> {
    let magnitude = power(x.abs(), n.to_f64());
    n.eq(0).select(1.0, magnitude.flip_sign(x.raw_bits() & (n.cast::<u32>() << 31)))
}

/// The square is exact in one word, and so the cube is in two.
#[kernel(helper)]
pub fn cube<B: Backend>(x: F32<B>) -> F32<B> {
    let x = x.to_f64();
    round_to_odd(Pair::product(x * x, x)).to_f32()
}

#[kernel(inline)]
fn power<B: Backend>(x: F32<B>, y: F64<B>) -> F32<B> {
    round_any(estimate(x, y), move || accurate_power(x.to_f64(), y))
}

#[inline(always)]
pub fn estimate<B: Backend>(x: F32<B>, y: F64<B>) -> F64<B> {
    fine_exp2((y * binary_log(x, FINE_LOG)).at_least(-200.0).at_most(200.0), 1.0)
}

#[kernel(helper)]
#[inline(never)]
pub fn accurate_power<B: Backend>(x: F64<B>, y: F64<B>) -> Pair<B> {
    let exact = exact_power(x, y);
    exact.is_nan().select(accurate::exp2(accurate::log2(x.into()) * y, 0.0), Pair::from(exact))
}

/// `x^y` exactly, or else NaN. It is exact at every tie, unless `x` is a power of two, for which the
/// logarithm and the exponential are.
///
/// A tie is an odd number below 2^25, times a power of two. If `y = n / 2^k` in lowest terms, the odd
/// part of `x` is then `j^(2^k)` for some `j >= 3`, and the tie's is `j^n`. Since 3^16 is above 2^25,
/// `k <= 3` and `1 <= n <= 15`.
#[kernel(inline)]
fn exact_power<B: Backend>(x: F64<B>, y: F64<B>) -> F64<B> {
    let is_whole = |y: F64<B>| y.trunc().eq(y);
    let (root, n) = Uniform::from(3).fold((x, y), |(x, y), _| {
        let root = x.sqrt();
        let root: F64<B> = root.mul_add(root, -x).eq(0.0).select(root, f64::NAN);
        is_whole(y).select((x, y), (root, y + y))
    });
    let first: F64<B> = (is_whole(n) & n.ge(1.0) & n.le(15.0)).select(1.0, f64::NAN);
    Uniform::from(15).fold(first, |power, k| {
        let Pair { high, low, .. } = Pair::product(power, root);
        k.to_f64().lt(n).select(low.eq(0.0).select::<F64<B>>(high, f64::NAN), power)
    })
}
