//! Exponentials and hyperbolic functions.
//!
//! Each splits a base-2 exponent `t` into a whole `n` and `|r| <= 1/2`. A rounded constant in `t`
//! costs the result `u |t| log(2)`, which is 2^-46.3 at the end of the range of `f32`.

use super::accurate::{self, add, constant, divide};
use super::rounding::{round, round_any};
use crate::math::coefficients::correct_single::{COSH, EXP2, EXP2_M1, LOG2_10, LOG2_E, SINH};
use crate::math::correct::Pair;
use crate::math::exponent::nearest_power;
use crate::math::polynomial::evaluate;
use crate::{Backend, F32, F64, kernel};

/// Holds an argument to where every result is still in the range of `f64`, and long out of that of `f32`.
#[inline(always)]
fn bounded<B: Backend>(x: F32<B>) -> F64<B> {
    x.at_least(-200.0).at_most(200.0).to_f64()
}

/// `2^n`, and `2^r - 1` within 2^-43.5, for `x scale = n + r`.
#[inline(always)]
fn reduced<B: Backend>(x: F64<B>, scale: f64) -> (F64<B>, F64<B>) {
    let (n, power) = nearest_power(x, scale);
    let r = x.mul_add(scale, -n);
    (power, r * evaluate(EXP2_M1, r))
}

/// `2^(x scale)` for other functions. `2^r - 1` is at most 0.42 of `2^r`, so it errs by 2^-44.7, and
/// by what `scale` does.
#[inline(always)]
pub fn fine_exp2<B: Backend>(x: F64<B>, scale: f64) -> F64<B> {
    let (power, rest) = reduced(x, scale);
    rest.mul_add(power, power)
}

/// The polynomial's 2^-40.2 and the constant's 2^-46.3 make 2^-40.1.
#[kernel(inline)]
fn exponential<B: Backend>(x: F32<B>, log2_of_base: [f64; 2]) -> F32<B> {
    let x = bounded(x);
    let (n, power) = nearest_power(x, log2_of_base[0]);
    let estimate = evaluate(EXP2, x.mul_add(log2_of_base[0], -n)) * power;
    round_any(estimate, move || accurate::exp2(constant(log2_of_base) * x, 0.0))
}

#[kernel(helper)]
pub fn exp<B: Backend>(x: F32<B>) -> F32<B> {
    exponential(x, LOG2_E)
}

/// The only tie is at -150, where the accurate path is exact.
#[kernel(helper)]
pub fn exp2<B: Backend>(x: F32<B>) -> F32<B> {
    exponential(x, [1.0, 0.0])
}

/// There is no tie: 10^10 has 24 bits, and 10^11 has 26.
#[kernel(helper)]
pub fn exp10<B: Backend>(x: F32<B>) -> F32<B> {
    exponential(x, LOG2_10)
}

/// `2^n (2^r - 1) + (2^n - 1)`. The first term is at most 1.42 of the sum, which errs by 2^-42.8.
#[inline(always)]
fn exp2m1<B: Backend>(x: F64<B>, scale: f64) -> F64<B> {
    let (power, rest) = reduced(x, scale);
    // The signs keep a result of -0.
    rest.mul_add(power, -(1.0 - power))
}

#[kernel(helper)]
pub fn expm1<B: Backend>(x: F32<B>) -> F32<B> {
    let x = bounded(x);
    round(exp2m1(x, LOG2_E[0]), move || accurate::exp(x.into(), -1.0))
}

/// `(exp(x) + sign exp(-x)) / 2` by the addition formulas, for an `x` that is not negative. The
/// terms are at most 3.3 times their sum, which errs by 2^-44.
#[inline(always)]
fn hyperbolic<B: Backend>(x: F64<B>, sign: f64) -> F64<B> {
    let (n, power) = nearest_power(x, LOG2_E[0]);
    let r = x.mul_add(LOG2_E[0], -n);
    let half_inverse = F64::from_bits((2 * 0.5f64.to_bits() + (1 << 52)) - power.raw_bits()) * sign;
    let (even, odd) = (power.mul_add(0.5, half_inverse), power.mul_add(0.5, -half_inverse));
    even.mul_add(evaluate(COSH, r * r), odd * (r * evaluate(SINH, r * r)))
}

#[kernel(helper)]
pub fn sinh<B: Backend>(x: F32<B>) -> F32<B> {
    let a = x.abs().at_most(200.0).to_f64();
    let magnitude = round(hyperbolic(a, -1.0), move || {
        let e = accurate::exp(a.into(), -1.0);
        add(e, divide(e, add(e, 1.0.into()))).scaled(0.5.into())
    });
    magnitude.flip_sign(x.raw_bits())
}

#[kernel(helper)]
pub fn cosh<B: Backend>(x: F32<B>) -> F32<B> {
    let a = x.abs().at_most(200.0).to_f64();
    round(hyperbolic(a, 1.0), move || {
        let e = accurate::exp(a.into(), 0.0);
        add(e, divide(1.0.into(), e)).scaled(0.5.into())
    })
}

/// `e / (e + 2)` for `e = expm1(2 |x|)`, which errs no more than `e` does.
#[kernel(helper)]
pub fn tanh<B: Backend>(x: F32<B>) -> F32<B> {
    let a = x.abs().at_most(20.0).to_f64();
    let e = exp2m1(a, 2.0 * LOG2_E[0]);
    let magnitude = round(e / (e + 2.0), move || {
        let e = accurate::exp(Pair::from(a + a), -1.0);
        divide(e, add(e, 2.0.into()))
    });
    magnitude.flip_sign(x.raw_bits())
}
