//! The logarithm of `m 2^e`, as `e log(2) + 2 atanh(s)` for `s = (m - 1) / (m + 1)`.
//!
//! `m` is within a factor of `sqrt(2)` of 1, so the second term is at most the size of the sum.

use super::estimate::{polynomial, round, square};
use super::triple::{self, Triple};
use crate::math::coefficients::correct_double::{LN_2, LOG, LOG_SERIES};
use crate::math::coefficients::exponential;
use crate::math::correct::Pair;
use crate::math::exponent::{is_unusual, split, split_normal};
use crate::math::functions::log::of_special;
use crate::{Backend, F64, Table, kernel};

/// Subnormal arguments take the accurate path.
#[kernel(helper)]
pub fn log<B: Backend>(x: F64<B>) -> F64<B> {
    let (rounded, in_doubt) = round(estimate(x));
    let unsettled = in_doubt | is_unusual(x);
    unsettled.rare(rounded, move || {
        let finite = x.gt(0.0) & x.is_finite();
        (unsettled & finite).rare(of_special(x), move || triple::round(accurate(x)))
    })
}

/// Every other step keeps 2^-100, so the error is the polynomial's 2^-70.6.
#[inline(always)]
pub fn estimate<B: Backend>(x: F64<B>) -> Pair<B> {
    let (fraction, exponent) = split_normal(x);
    let f = fraction - 1.0;
    let s = Pair::from(f) / Pair::ordered_sum(2.0.into(), f);
    let z = square(s);
    (polynomial(LOG, z.high, Some(z.low)) * s).plus_multiple(exponent, &exponential::LN_2)
}

/// It errs by 2^-146.
#[inline(always)]
pub fn accurate<B: Backend>(x: F64<B>) -> Triple<B> {
    let (fraction, exponent) = split(x);
    let below = triple::add(triple::of(fraction), triple::of(1.0));
    let s = triple::divide(triple::of(fraction - 1.0), below);
    let series = triple::series(Table::constant(&LOG_SERIES), triple::mul(s, s));
    triple::mul_add(s, series, triple::mul(triple::of(exponent), triple::constant(LN_2)))
}
