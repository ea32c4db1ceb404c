//! The inverses of the error function and of the normal distribution.
//!
//! `erfinv(x) / x` is a smooth function of `w = -log(1 - x^2)`, as Giles observed. The last
//! thousandth of the range takes a rare branch.

use super::log;
use crate::math::coefficients::inverse_erf::{
    CENTRE, ERFINV, ERFINV_TAIL, SQRT_2, TAIL_CENTRE, TAIL_START,
};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{digits, two_to};
use crate::{Backend, Float, Precise, Real, Tier, kernel};

#[kernel(helper)]
pub fn erfinv<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let (a, one) = (x.abs(), Real::from(1.0));
    let room = DoubleWord::<Q, T, B>::ordered_sum(one, -a) * DoubleWord::ordered_sum(one, a);
    // Scaled up, so that the low word of a tiny result does not underflow.
    let lift = if Q::ROUGH { 1.0 } else { two_to(digits::<T>()) };
    let usual = (ratio(room) * (a * lift)).round() * (1.0 / lift);
    (!room.high.gt(TAIL_START))
        .rare(usual, move || tail(1.0 - a, 1.0.into()))
        .flip_sign(x.raw_bits())
}

/// `sqrt(2) erfinv(2 p - 1)`, from the distance to the nearer end, which is exact.
#[kernel(helper)]
pub fn ndtri<Q: Tier, T: Float, B: Backend>(p: Real<T, B>) -> Real<T, B> {
    let q = 2.0 * p.at_most(1.0 - p);
    let room = DoubleWord::<Q, T, B>::ordered_sum(Real::from(2.0), -q) * q;
    let scaled = DoubleWord::<Q, T, B>::ordered_sum(Real::from(1.0), -q) * SQRT_2.double_word();
    let usual = (ratio(room) * scaled).round();
    let magnitude = (!room.high.gt(TAIL_START)).rare(usual, move || tail(q, SQRT_2.double_word()));
    magnitude.flip_sign((p - 0.5).raw_bits())
}

/// `erfinv(x) / x` from `1 - x^2`.
#[inline(always)]
fn ratio<Q: Tier, T: Float, B: Backend>(room: DoubleWord<Q, T, B>) -> DoubleWord<Q, T, B> {
    let w = -log::of_normal(room);
    // Where `w` is the larger term, the sum is exact.
    let t = DoubleWord::<Q, T, B>::ordered_sum(Real::from(-CENTRE), w.high).plus_small(w.low);
    ERFINV.of::<Q>().falling(t.normal())
}

/// `factor erfinv(1 - q)` for a small `q`: `s = sqrt(-log(q))`, and a polynomial in `1 / sqrt(s)`.
#[kernel(helper)]
#[inline(never)]
fn tail<T: Float, B: Backend>(q: Real<T, B>, factor: DoubleWord<Precise, T, B>) -> Real<T, B> {
    let s = (-log::of_double_word::<Precise, T, B>(q.into())).normal().sqrt();
    let t = 1.0 / s.high.sqrt() - TAIL_CENTRE;
    let value = ((s + ERFINV_TAIL.double_word(t.into())) * factor).round();
    q.gt(0.0).select(value, -log::of_special(q))
}
