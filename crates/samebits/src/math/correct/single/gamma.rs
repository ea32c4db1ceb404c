//! The gamma function, as `exp(L) / D`.
//!
//! For a positive `x`, `L` is Stirling's formula at `x + k`, and `D = x (x + 1) .. (x + k - 1)`. For
//! a negative one, `gamma(x) gamma(-x) = -pi / (x sin(pi x))` negates `L`, and brings a sine into `D`.

use super::accurate::{self, add, constant, divide, series};
use super::exp::fine_exp2;
use super::log::fine_log;
use super::rounding::{MARGIN, round_any, round_within};
use super::sincos::sinpi_of_magnitude;
use crate::math::coefficients::correct_single::{
    LOG2_E, PI, STIRLING, STIRLING_CONSTANT, STIRLING_SERIES,
};
use crate::math::correct::Pair;
use crate::math::exponent::two_to;
use crate::math::polynomial::evaluate;
use crate::{Backend, F32, F64, Table, Uniform, kernel};

/// `L` and `D`, with `k = 4` below 4. `L` errs by 2^-49, or below 8 by an absolute 2^-46. `D` errs by
/// `4 u`, or with the sine by 2^-43.6.
#[kernel(inline)]
fn parts<B: Backend>(x: F32<B>) -> (F64<B>, F64<B>) {
    let a = x.abs().to_f64();
    let outer = a * (a + 3.0);
    let (w, product): (F64<B>, F64<B>) =
        x.abs().lt(4.0).select((a + 4.0, outer * (outer + 2.0)), (a, F64::from(1.0)));
    let inverse = 1.0 / w;
    let tail = inverse.mul_add(evaluate(STIRLING, inverse * inverse), STIRLING_CONSTANT[0]);
    let stirling = (w - 0.5).mul_add(fine_log(w) - 1.0, tail);
    x.lt(0.0).rare((stirling, product), move || {
        (-stirling, -a * sinpi_of_magnitude(x) / (PI[0] * product))
    })
}

/// The same with `k = 16` below 16. Where the results are in range, each errs by 2^-93.
#[kernel(helper)]
#[inline(never)]
fn accurate_parts<B: Backend>(x: F64<B>) -> (Pair<B>, Pair<B>) {
    let a = x.abs();
    let product = Uniform::from(16)
        .fold(Pair::from(1.0), |product, k| (product * Pair::sum(a, k.to_f64())).normal());
    let (w, product): (Pair<B>, Pair<B>) =
        a.lt(16.0).select((Pair::sum(a, 16.0.into()), product), (Pair::from(a), Pair::from(1.0)));
    let inverse = divide(1.0.into(), w);
    let tail = inverse * series(Table::constant(&STIRLING_SERIES), inverse * inverse);
    let leading = add(w, (-0.5).into()) * add(accurate::log(w), (-1.0).into());
    let stirling = add(leading, add(tail, constant(STIRLING_CONSTANT)));
    let reflected = divide(accurate::sinpi(x.into(), 0.0) * a, constant(PI) * product);
    x.lt(0.0).select((-stirling, reflected), (stirling, product))
}

/// `|L| < 120` in range, so `L` costs 2^-42.1. With `D` and the exponential that makes 2^-41.4.
///
/// There is no tie: the odd part of 13! has 23 bits, and that of 14! has 26.
#[kernel(helper)]
pub fn tgamma<B: Backend>(x: F32<B>) -> F32<B> {
    let x = x.at_most(40.0);
    let (logarithm, divisor) = parts(x);
    let estimate = fine_exp2(logarithm.at_least(-200.0), LOG2_E[0]) / divisor;
    let value = round_any(estimate, move || {
        let (logarithm, divisor) = accurate_parts(x.to_f64());
        divide(accurate::exp(logarithm, 0.0), divisor)
    });
    let at_pole: F32<B> = x.eq(0.0).select(value.flip_sign(x.raw_bits()), f64::NAN);
    (x.le(0.0) & x.trunc().eq(x) | x.is_nan()).select(at_pole, value)
}

/// `L - log |D|` cancels near each zero, so its error has an absolute part: 2^-45.7, or 2^-43.3 with the
/// sine. No `f32` gives a result below 2^-25, but for the zeros at 1 and 2.
#[kernel(helper)]
pub fn lgamma<B: Backend>(x: F32<B>) -> F32<B> {
    let (logarithm, divisor) = parts(x);
    let special = x.le(2.0) & x.trunc().eq(x) | !x.is_finite();
    let estimate = logarithm - fine_log(divisor.abs());
    let absolute: F64<B> = x.lt(0.0).select(two_to(-42), two_to(-45));
    let error = special.select(0.0, estimate.abs().mul_add(MARGIN, absolute));
    let value = round_within(estimate, error, move || {
        let (logarithm, divisor) = accurate_parts(x.to_f64());
        let magnitude = divisor.scaled(F64::from(1.0).flip_sign(divisor.high.raw_bits()));
        add(logarithm, -accurate::log(magnitude))
    });
    let exact: F32<B> = (x.eq(1.0) | x.eq(2.0)).select(0.0, x.abs() + f64::INFINITY);
    special.select(exact, value)
}
