//! Numbers in three words, for the accurate paths. Each word is within an ULP of the one before.

use crate::math::correct::{Pair, round_to_odd};
use crate::{Backend, F64, Table, Uniform, kernel};

pub type Triple<B> = [F64<B>; 3];

#[inline(always)]
pub fn of<B: Backend>(x: impl Into<F64<B>>) -> Triple<B> {
    [x.into(), 0.0.into(), 0.0.into()]
}

#[inline(always)]
pub fn constant<B: Backend>([a, b, c]: [f64; 3]) -> Triple<B> {
    [a.into(), b.into(), c.into()]
}

/// Multiplies by a power of two, or its negative.
#[inline(always)]
pub fn scaled<B: Backend>([a, b, c]: Triple<B>, factor: F64<B>) -> Triple<B> {
    [a * factor, b * factor, c * factor]
}

/// `x + y`. Only the third word is rounded, so it errs by `20 u^3` of the larger term.
#[kernel(helper)]
#[inline(never)]
pub fn add<B: Backend>(x: Triple<B>, y: Triple<B>) -> Triple<B> {
    let (first, second) = (Pair::sum(x[0], y[0]), Pair::sum(x[1], y[1]));
    let middle = Pair::sum(first.low, second.high);
    let lower = Pair::sum(middle.high, (x[2] + y[2]) + (second.low + middle.low));
    let upper = Pair::sum(first.high, lower.high);
    let lower = Pair::sum(upper.low, lower.low);
    [upper.high, lower.high, lower.low]
}

/// `x y + z`, within 2^-151 of the larger term.
#[kernel(helper)]
#[inline(never)]
pub fn mul_add<B: Backend>(x: Triple<B>, y: Triple<B>, z: Triple<B>) -> Triple<B> {
    let first = Pair::product(x[0], y[0]);
    let (left, right) = (Pair::product(x[0], y[1]), Pair::product(x[1], y[0]));
    let cross = Pair::sum(left.high, right.high);
    let second = Pair::sum(first.low, cross.high);
    let lost = (left.low + right.low) + (cross.low + second.low);
    let third = x[0].mul_add(y[2], x[1].mul_add(y[1], x[2].mul_add(y[0], lost)));
    add([first.high, second.high, third], z)
}

#[inline(always)]
pub fn mul<B: Backend>(x: Triple<B>, y: Triple<B>) -> Triple<B> {
    mul_add(x, y, of(0.0))
}

/// `x / y` within 2^-149, by two steps of Newton's method for the reciprocal.
#[kernel(helper)]
#[inline(never)]
pub fn divide<B: Backend>(x: Triple<B>, y: Triple<B>) -> Triple<B> {
    let negated = scaled(y, (-1.0).into());
    let inverse = Uniform::from(2).fold(of(1.0 / y[0]), |inverse, _| {
        mul_add(inverse, mul_add(negated, inverse, of(1.0)), inverse)
    });
    mul(x, inverse)
}

/// Horner's rule, for coefficients that start at the highest power. Each of ours errs by 2^-148.
#[kernel(helper)]
#[inline(never)]
pub fn series<B: Backend>(coefficients: Table<Triple<B>>, x: Triple<B>) -> Triple<B> {
    coefficients.len().fold(of(0.0), |sum, k| mul_add(sum, x, coefficients.at(k)))
}

/// The nearest `f64`.
#[kernel(helper)]
#[inline(never)]
pub fn round<B: Backend>([high, middle, low]: Triple<B>) -> F64<B> {
    high + round_to_odd(Pair::sum(middle, low))
}
