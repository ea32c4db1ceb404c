//! Logarithms and inverse hyperbolic functions.
//!
//! With `x = m 2^e` and `m` within a factor of `sqrt(2)` of 1, `log(x) = e log(2) + 2 atanh(s)` for
//! `s = (m - 1) / (m + 1)`. The second term is at most the size of the sum, so the sum errs by the
//! polynomial's 2^-45 and a few `u`.

use super::accurate::{self, add, constant, divide};
use super::rounding::round;
use crate::math::coefficients::correct_single::{FINE_LOG, LN_2, LOG, LOG2_E, LOG10_E};
use crate::math::correct::Pair;
use crate::math::exponent::{split_normal, two_to};
use crate::math::functions::log::of_special;
use crate::math::polynomial::evaluate;
use crate::{Backend, F32, F64, kernel};

/// `log(1 + f)`, for a sum within a factor of `sqrt(2)` of 1.
#[inline(always)]
fn near_one<B: Backend>(f: F64<B>, polynomial: &[f64]) -> F64<B> {
    let s = f / (f + 2.0);
    s * evaluate(polynomial, s * s)
}

/// `log(x)` within 2^-50, for a positive normal number.
#[inline(always)]
pub fn fine_log<B: Backend>(x: F64<B>) -> F64<B> {
    let (fraction, exponent) = split_normal(x);
    exponent.mul_add(LN_2[0], near_one(fraction - 1.0, FINE_LOG))
}

/// `log2(x)`, for any `x`. With [`FINE_LOG`] it errs by 2^-50.
#[kernel(inline)]
pub fn binary_log<B: Backend>(x: F32<B>, polynomial: &[f64]) -> F64<B> {
    let (fraction, exponent) = split_normal(x.to_f64());
    or_special(near_one(fraction - 1.0, polynomial).mul_add(LOG2_E[0], exponent), x)
}

/// `logarithm`, or that of `x` where `x` is not both positive and finite.
#[kernel(inline)]
fn or_special<B: Backend>(logarithm: F64<B>, x: F32<B>) -> F64<B> {
    let special = (x.raw_bits() - 1).ge(f32::MAX.to_bits());
    special.rare(logarithm, move || of_special(x).to_f64())
}

#[kernel(helper)]
pub fn log<B: Backend>(x: F32<B>) -> F32<B> {
    let (fraction, exponent) = split_normal(x.to_f64());
    let estimate = or_special(exponent.mul_add(LN_2[0], near_one(fraction - 1.0, LOG)), x);
    round(estimate, move || accurate::log(x.to_f64().into()))
}

#[kernel(helper)]
pub fn log2<B: Backend>(x: F32<B>) -> F32<B> {
    round(binary_log(x, LOG), move || accurate::log2(x.to_f64().into()))
}

#[kernel(helper)]
pub fn log10<B: Backend>(x: F32<B>) -> F32<B> {
    let estimate = binary_log(x, LOG) * (LN_2[0] * LOG10_E[0]);
    round(estimate, move || accurate::log(x.to_f64().into()) * constant(LOG10_E))
}

/// `log(1 + v)`, which errs by no more than `v` does where that is positive. The sum's rounding
/// counts only where the result is above 0.34.
#[inline(always)]
fn of_one_plus<B: Backend>(v: F64<B>) -> F64<B> {
    let (fraction, exponent) = split_normal(1.0 + v);
    exponent.mul_add(LN_2[0], near_one(exponent.eq(0.0).select(v, fraction - 1.0), LOG))
}

#[kernel(helper)]
pub fn log1p<B: Backend>(x: F32<B>) -> F32<B> {
    let v = x.to_f64();
    let estimate = or_special(of_one_plus(v), 1.0 + x);
    let rounded = round(estimate, move || accurate::log(Pair::sum(1.0.into(), v)));
    x.eq(0.0).select(x, rounded)
}

/// `log(1 + v)` for `v = |x| + sqrt(x^2 + 1) - 1`. That cancels up to 8 bits, and so errs by 2^-43.6.
/// Below 2^-8 its series errs by 2^-44.
#[kernel(helper)]
pub fn asinh<B: Backend>(x: F32<B>) -> F32<B> {
    let a = x.abs().to_f64();
    let square = a * a;
    let excess: F64<B> = x
        .abs()
        .lt(two_to(-8))
        .select(square * square.mul_add(-0.125, 0.5), (square + 1.0).sqrt() - 1.0);
    let magnitude = round(or_special(of_one_plus(a + excess), 1.0 + x.abs()), move || {
        accurate::log(add(a.into(), accurate::sqrt(Pair::sum(square, 1.0.into()))))
    });
    magnitude.flip_sign(x.raw_bits())
}

/// `log(1 + v)` for `v = x - 1 + sqrt(x^2 - 1)`, in which nothing cancels.
#[kernel(helper)]
pub fn acosh<B: Backend>(x: F32<B>) -> F32<B> {
    let x: F32<B> = x.lt(1.0).select(f64::NAN, x);
    let a = x.to_f64();
    let estimate = or_special(of_one_plus((a - 1.0) + a.mul_add(a, -1.0).sqrt()), x);
    round(estimate, move || {
        accurate::log(add(a.into(), accurate::sqrt(Pair::sum(a * a, (-1.0).into()))))
    })
}

/// `log(1 + v) / 2` for `v = 2 |x| / (1 - |x|)`.
#[kernel(helper)]
pub fn atanh<B: Backend>(x: F32<B>) -> F32<B> {
    let a = x.abs().to_f64();
    let estimate = (!x.abs().lt(1.0)).rare(0.5 * of_one_plus((a + a) / (1.0 - a)), move || {
        a.eq(1.0).select(f64::INFINITY, f64::NAN)
    });
    let magnitude = round(estimate, move || {
        let quotient = divide(Pair::sum(1.0.into(), a), Pair::sum(1.0.into(), -a));
        accurate::log(quotient).scaled(0.5.into())
    });
    magnitude.flip_sign(x.raw_bits())
}
