//! The inverse sine and cosine.

use crate::math::coefficients::trigonometry::{ASIN, HALF_PI};
use crate::math::consts::FRAC_PI_2;
use crate::math::double_word::DoubleWord;
use crate::math::exponent::crude_half_inverse;
use crate::{Backend, Float, Real, Tier, kernel};

/// A polynomial up to 1/2, and `pi/2 - 2 asin(sqrt((1 - x) / 2))` beyond.
#[kernel(helper)]
pub fn asin<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let far = x.abs().gt(0.5);
    let angle = from_arc::<Q, T, B>(x.abs(), far.select(-2.0, 1.0), far.select(1.0, 0.0));
    angle.flip_sign(x.raw_bits())
}

/// `pi/2 - asin(x)`, with the multiples of pi/2 cancelled beforehand.
#[kernel(helper)]
pub fn acos<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let far = x.abs().gt(0.5);
    let factor = far.select::<Real<T, B>>(2.0, -1.0).flip_sign(x.raw_bits());
    from_arc::<Q, T, B>(x.abs(), factor, far.select(factor.mul_add(-0.5, 1.0), 1.0))
}

/// `quarters pi/2 + factor asin(s)`, where `s` is `x` up to 1/2, and `sqrt((1 - x) / 2)` beyond.
#[inline(always)]
fn from_arc<Q: Tier, T: Float, B: Backend>(
    x: Real<T, B>,
    factor: Real<T, B>,
    quarters: Real<T, B>,
) -> Real<T, B> {
    let (far, half_rest) = (x.gt(0.5), x.mul_add(-0.5, 0.5));
    let square = (x * x).at_most(half_rest);
    let s: Real<T, B> = far.select(half_rest.sqrt(), x);
    let (scaled, series) = (factor * s, ASIN.of::<Q>().at(square));
    if !Q::PRECISE {
        return quarters.mul_add(FRAC_PI_2, (scaled * square).mul_add(series, scaled));
    }
    let lost: Real<T, B> = far.select((-s).mul_add(s, square) * crude_half_inverse(s), 0.0);
    let arc = DoubleWord::<Q, T, B>::new(scaled, (scaled * square).mul_add(series, factor * lost));
    arc.plus_multiple(quarters, &HALF_PI).round()
}
