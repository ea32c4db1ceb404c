//! Powers.

use super::{exp, log};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{is_unusual, split, split_normal};
use crate::{Backend, Float, I32, Real, Tier, kernel};

/// `exp(y log(x))`, with the logarithm and the product in two words.
#[kernel(helper)]
pub fn powr<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
    exp::of_double_word(logarithm::<Q, T, B>(x) * y)
}

/// [`powr`] of the magnitude. The rare branch gives the sign, and C's many special cases.
#[kernel(helper)]
pub fn pow<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
    let magnitude = exp::of_double_word(logarithm::<Q, T, B>(x.abs()) * y);
    with_sign(magnitude, x, y)
}

/// `pow(x, y)`, given `powr(|x|, y)`.
#[kernel(inline)]
pub fn with_sign<T: Float, B: Backend>(
    magnitude: Real<T, B>,
    x: Real<T, B>,
    y: Real<T, B>,
) -> Real<T, B> {
    (x.le(0.0) | magnitude.is_nan()).rare(magnitude, move || {
        let whole = y.trunc().eq(y);
        let odd = whole & (0.5 * y).trunc().ne(0.5 * y);
        let signed: Real<T, B> = odd.select(magnitude.flip_sign(x.raw_bits()), magnitude);
        let value: Real<T, B> = (x.lt(0.0) & x.is_finite() & !whole).select(f64::NAN, signed);
        let one = y.eq(0.0) | x.eq(1.0) | (x.eq(-1.0) & y.abs().eq(f64::INFINITY));
        one.select(1.0, value)
    })
}

/// As [`powr`], with `n` in two words, since `f32` cannot hold it.
#[kernel(helper)]
pub fn pown<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, n: I32<B>) -> Real<T, B> {
    let logarithm = logarithm::<Q, T, B>(x.abs());
    let magnitude = exp::of_double_word(match T::SINGLE {
        true => logarithm * DoubleWord::ordered_sum((n & !0xff).to_real(), (n & 0xff).to_real()),
        false => logarithm * n.to_real::<T>(),
    });
    let odd = n.cast::<u32>().cast::<T::Bits>() << T::SIGN_BIT.ilog2();
    n.eq(0).select(1.0, magnitude.flip_sign(x.raw_bits() & odd))
}

/// The high word is infinite or NaN wherever the logarithm is.
#[kernel(inline)]
fn logarithm<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> DoubleWord<Q, T, B> {
    let (fraction, exponent) = is_unusual(x).rare(split_normal(x), move || {
        (x.gt(0.0) & x.is_finite()).select(split(x), (Real::from(1.0), log::of_special(x)))
    });
    log::extended(fraction, exponent)
}

/// The precise tier keeps the rounding error of the square.
#[inline(always)]
pub fn cube<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let square = DoubleWord::<Q, T, B>::product(x, x);
    if !Q::PRECISE {
        return square.high * x;
    }
    let lost = square.low * x;
    lost.is_finite().select(square.high.mul_add(x, lost), square.high * x)
}
