//! The sine, the cosine and the tangent, of angles that are not negative.
//!
//! No `f64` but zero comes within 2^-61 of a multiple of `pi/2`, which bounds what a reduction cancels.

use super::estimate::{polynomial, round, square};
use super::triple::{self, Triple};
use crate::math::coefficients::correct_double::{
    COS, INVERSE_PI_DIGITS, PI, SIN, SIN_SERIES, SIN_TO_PEAK,
};
use crate::math::consts::FRAC_1_PI;
use crate::math::correct::Pair;
use crate::math::exponent::{rounder, two_to};
use crate::math::quadrant;
use crate::{Backend, F64, Table, U64, Uniform, kernel};

#[kernel(helper)]
pub fn sin<B: Backend>(x: F64<B>) -> F64<B> {
    let (rounded, in_doubt) = round(sine(x.abs(), 0.0));
    in_doubt
        .rare(rounded, move || triple::round(accurate_sine(x.abs(), 0.0)))
        .flip_sign(x.raw_bits())
}

#[kernel(helper)]
pub fn cos<B: Backend>(x: F64<B>) -> F64<B> {
    let (rounded, in_doubt) = round(sine(x.abs(), 0.5));
    in_doubt.rare(rounded, move || triple::round(accurate_sine(x.abs(), 0.5)))
}

#[kernel(helper)]
pub fn tan<B: Backend>(x: F64<B>) -> F64<B> {
    let (rounded, in_doubt) = round(tangent(x.abs()));
    in_doubt.rare(rounded, move || triple::round(accurate_tangent(x.abs()))).flip_sign(x.raw_bits())
}

/// `sin(x + shift pi)`. The polynomial's 2^-70 and the reduction's 2^-72 make 2^-69.6.
#[kernel(inline)]
pub fn sine<B: Backend>(x: F64<B>, shift: f64) -> Pair<B> {
    let (r, whole) = reduce(x, 1.0, shift);
    let z = square(r);
    let Pair { high, low, .. } = polynomial(SIN_TO_PEAK, z.high, Some(z.low)) * r;
    Pair::new(high.flip_sign(whole << 63), low.flip_sign(whole << 63))
}

/// The polynomials' 2^-74 and 2^-70.4, and the reduction's 2^-72, make 2^-69.8.
#[kernel(inline)]
pub fn tangent<B: Backend>(x: F64<B>) -> Pair<B> {
    let (r, whole) = reduce(x, 2.0, 0.0);
    let r = r.normal();
    let z = square(r);
    let sin = polynomial(SIN, z.high, Some(z.low)) * r;
    let cos = polynomial(COS, z.high, Some(z.low));
    let (above, below): (Pair<B>, Pair<B>) =
        quadrant::is_odd::<f64, B>(whole).select((-cos, sin), (sin, cos));
    above / below
}

/// The angle `x + shift pi` as a multiple of `pi / parts`, and a remainder of at most half of that.
///
/// Below 2^24, three words of `pi` leave an absolute error of 2^-133, which is 2^-72 of any remainder.
#[kernel(inline)]
fn reduce<B: Backend>(x: F64<B>, parts: f64, shift: f64) -> (Pair<B>, U64<B>) {
    let period = [PI[0] / parts, PI[1] / parts, PI[2] / parts];
    let (n, whole) = if shift == 0.0 {
        quadrant::nearest(x, parts * FRAC_1_PI)
    } else {
        let rounded = x.mul_add(parts * FRAC_1_PI, shift) + rounder::<f64>();
        ((rounded - rounder::<f64>()) - shift, rounded.raw_bits())
    };
    let first = n.mul_add(-period[0], x);
    let second = Pair::product(n, (-period[1]).into());
    // `first` is a multiple of the other term's ULP, so the order of the two does not matter.
    let mut r = Pair::ordered_sum(first, second.high).plus_small(n.mul_add(-period[2], second.low));
    if shift != 0.0 {
        // `first` is exact, except when a small `x` meets half a period.
        r = r.plus_small(x - n.mul_add(period[0], first));
    }
    x.gt(two_to(24)).rare((r, whole), move || {
        let (turns, whole) = reduce_exactly(x, parts, shift);
        (Pair::new(turns[0], turns[1]) * Pair::new(period[0].into(), period[1].into()), whole)
    })
}

/// `parts x / pi + shift` as a remainder within 2^-150 of itself, and a whole number's lowest bit.
///
/// This is Payne and Hanek's method, in floats. It starts at the first digit of `1 / pi` whose product
/// is not an even number, and takes seven, which leaves out 2^-256. Products are exact. A sum is either
/// exact, or already close to the remainder, since whole numbers are taken out as they come.
#[kernel(helper)]
#[inline(never)]
fn reduce_exactly<B: Backend>(x: F64<B>, parts: f64, shift: f64) -> (Triple<B>, U64<B>) {
    let digits = Table::<F64<B>>::constant(&INVERSE_PI_DIGITS);
    // The exponent of the last bit of `x`, less 1, over 52.
    let first = (((x.raw_bits() >> 52).cast::<u32>().max(1076) - 1076) * 1261) >> 16;
    let weight = F64::from_bits((1023 - 52 * (first + 1)).cast::<u64>() << 52);
    let less_even = |a: F64<B>| (0.5 * a).round_ties_even().mul_add(-2.0, a);
    let start = (triple::of(shift), F64::from(0.0), x * weight * parts);
    let (turns, whole, _) = Uniform::from(7).fold(start, |(sum, whole, factor), k| {
        let Pair { high, low, .. } = Pair::product(factor, digits.get(first + k));
        let [a, b, c] = triple::add(sum, [less_even(high), less_even(low), 0.0.into()]);
        let n = a.round_ties_even();
        ([a - n, b, c], whole + n, factor * two_to(-52))
    });
    (turns, (whole + rounder::<f64>()).raw_bits())
}

/// `sin(x + shift pi)`, within 2^-146.
#[kernel(helper)]
#[inline(never)]
pub fn accurate_sine<B: Backend>(x: F64<B>, shift: f64) -> Triple<B> {
    let (turns, whole) = reduce_exactly(x, 1.0, shift);
    let r = triple::mul(turns, triple::constant(PI));
    let sine = triple::mul(r, triple::series(Table::constant(&SIN_SERIES), triple::mul(r, r)));
    triple::scaled(sine, F64::from(1.0).flip_sign(whole << 63))
}

/// It errs by 2^-144.
#[inline(always)]
pub fn accurate_tangent<B: Backend>(x: F64<B>) -> Triple<B> {
    triple::divide(accurate_sine(x, 0.0), accurate_sine(x, 0.5))
}
