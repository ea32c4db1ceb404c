//! Sines, cosines and tangents, of angles in half turns.
//!
//! Up to 2^28, two words of `1 / pi` give the remainder within `2 u` and an absolute 2^-78. No `f32`
//! leaves less than 2^-31, so that is 2^-47. With the polynomials' errors, a sine or a cosine errs by
//! 2^-43.5, and a tangent by 2^-43.2.

use super::accurate::{self, divide, half_turns};
use super::rounding::{round, round_any};
use crate::math::coefficients::correct_single::{COS_HALF_PI, INVERSE_PI, SIN_HALF_PI, SIN_PI};
use crate::math::exponent::{rounder, two_to};
use crate::math::polynomial::evaluate;
use crate::math::quadrant;
use crate::{Backend, Complex, F32, F64, U64, kernel};

/// `parts x / pi + shift` as a remainder of at most a half, and a whole number's low bits.
#[kernel(inline)]
fn reduce<B: Backend>(x: F32<B>, parts: f64, shift: f64) -> (F64<B>, U64<B>) {
    let (a, [high, low]) = (x.to_f64(), [parts * INVERSE_PI[0], parts * INVERSE_PI[1]]);
    let (n, whole) = if shift == 0.0 {
        quadrant::nearest(a, high)
    } else {
        let rounded = a.mul_add(high, shift) + rounder::<f64>();
        ((rounded - rounder::<f64>()) - shift, rounded.raw_bits())
    };
    x.abs().gt(two_to(28)).rare((a.mul_add(low, a.mul_add(high, -n)), whole), move || {
        let t = half_turns(a).scaled(parts.into());
        let (n, whole) = quadrant::nearest(t.high + shift, 1.0);
        ((t.high - (n - shift)) + t.low, whole)
    })
}

/// `sin(pi (r + whole))` for `|r| <= 1/2`.
#[inline(always)]
fn sine<B: Backend>(r: F64<B>, whole: U64<B>) -> F64<B> {
    F64::from_bits(r.raw_bits() ^ (whole << 63)) * evaluate(SIN_PI, r * r)
}

/// `cos + i sin` of `r` quarter turns, for `|r| <= 1/2`.
#[inline(always)]
fn on_circle<B: Backend>(r: F64<B>) -> Complex<f64, B> {
    Complex::new(evaluate(COS_HALF_PI, r * r), r * evaluate(SIN_HALF_PI, r * r))
}

/// Rounds `sin(x + shift pi)`.
#[kernel(inline)]
fn round_sine<B: Backend>(estimate: F64<B>, x: F32<B>, shift: f64) -> F32<B> {
    round(estimate, move || accurate::sinpi(half_turns(x.to_f64()), shift))
}

#[kernel(helper)]
pub fn sin<B: Backend>(x: F32<B>) -> F32<B> {
    let (r, whole) = reduce(x, 1.0, 0.0);
    round_sine(sine(r, whole), x, 0.0)
}

#[kernel(helper)]
pub fn cos<B: Backend>(x: F32<B>) -> F32<B> {
    let (r, whole) = reduce(x, 1.0, 0.5);
    round_sine(sine(r, whole), x, 0.5)
}

#[kernel(helper)]
pub fn sincos<B: Backend>(x: F32<B>) -> (F32<B>, F32<B>) {
    let (r, whole) = reduce(x, 2.0, 0.0);
    let point = quadrant::rotate(on_circle(r), whole);
    (round_sine(point.im, x, 0.0), round_sine(point.re, x, 0.5))
}

#[kernel(helper)]
pub fn tan<B: Backend>(x: F32<B>) -> F32<B> {
    let (r, whole) = reduce(x, 2.0, 0.0);
    let Complex { re: cos, im: sin } = on_circle(r);
    let (above, below): (F64<B>, F64<B>) =
        quadrant::is_odd::<f64, B>(whole).select((-cos, sin), (sin, cos));
    round(above / below, move || {
        let t = half_turns(x.to_f64());
        divide(accurate::sinpi(t, 0.0), accurate::sinpi(t, 0.5))
    })
}

/// `|x|`, or an even number in place of a larger one. Infinity gives NaN.
#[inline(always)]
fn few_half_turns<B: Backend>(x: F32<B>) -> F64<B> {
    x.mul_add(0.0, x.abs().at_most(two_to(24))).to_f64()
}

/// `sin(pi |x|)` within 2^-43.7. Every zero is positive.
#[inline(always)]
pub fn sinpi_of_magnitude<B: Backend>(x: F32<B>) -> F64<B> {
    let t = few_half_turns(x);
    let (n, whole) = quadrant::nearest(t, 1.0);
    sine(t - n, whole) + 0.0
}

#[kernel(helper)]
pub fn sinpi<B: Backend>(x: F32<B>) -> F32<B> {
    round_any(sinpi_of_magnitude(x), move || accurate::sinpi(few_half_turns(x).into(), 0.0))
        .flip_sign(x.raw_bits())
}

#[kernel(helper)]
pub fn cospi<B: Backend>(x: F32<B>) -> F32<B> {
    let t = few_half_turns(x);
    let (n, whole) = quadrant::nearest(t, 1.0);
    round(sine(0.5 - (t - n).abs(), whole) + 0.0, move || accurate::sinpi(t.into(), 0.5))
}
