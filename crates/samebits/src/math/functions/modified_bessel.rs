//! The modified Bessel functions of the first kind, of orders 0 and 1.
//!
//! Each is an even polynomial near zero, and `exp(x) / sqrt(x)` times a polynomial in `1 / x`
//! further out.

use super::exp;
use crate::math::coefficients::modified_bessel::{CENTRE, FAR, I0_FAR, I0_NEAR, I1_FAR, I1_NEAR};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::scale;
use crate::math::polynomial::Tiered;
use crate::{Backend, Float, Real, Tier, kernel};

#[kernel(helper)]
pub fn i0<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    a.lt(FAR).select(near::<Q, T, B>(a, &I0_NEAR).round(), far::<Q, T, B>(a, &I0_FAR))
}

#[kernel(helper)]
pub fn i1<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    let small = 0.5 * (near::<Q, T, B>(a, &I1_NEAR) * a).round();
    a.lt(FAR).select::<Real<T, B>>(small, far::<Q, T, B>(a, &I1_FAR)).flip_sign(x.raw_bits())
}

/// `1 + x^2 P(x^2)`.
#[inline(always)]
fn near<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, series: &Tiered) -> DoubleWord<Q, T, B> {
    let square = DoubleWord::<Q, T, B>::product(x, x);
    series.of::<Q>().double_word(square) * square + 1.0
}

#[inline(always)]
fn far<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, height: &Tiered) -> Real<T, B> {
    // Beyond this the result overflows.
    let x = x.at_most(if T::SINGLE { 93.0 } else { 715.0 });
    let y = 1.0 / x.sqrt();
    let root = DoubleWord::<Q, T, B>::product(x, y);
    let lost = y * (-root.low).mul_add(y, (-root.high).mul_add(y, 1.0));
    let t = y.mul_add(if Q::ROUGH { y } else { y + lost }, -CENTRE);
    let (fraction, n) = exp::unscaled::<Q, T, B>(x.into());
    let unscaled = height.of::<Q>().double_word(t.into()) * DoubleWord::new(y, 0.5 * lost);
    scale((unscaled * fraction).round(), n)
}
