//! Exact functions of a number's significand and exponent.

use crate::math::exponent::{
    bias, digits, is_unusual, linear_bits, min_normal, power_of_two, scale, split, two_to,
};
use crate::{Backend, Float, I32, Int, Real, Tier, kernel};

/// One product if `2^n` is a normal number. Either way only the last step rounds.
#[kernel(helper)]
pub fn ldexp<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, n: I32<B>) -> Real<T, B> {
    let n = n.to_real::<T>();
    n.abs().ge(f64::from(bias::<T>())).rare(x * power_of_two(n), move || {
        let (fraction, exponent) = split(x);
        scale(fraction, exponent + n)
    })
}

/// Reads the fields, after making a subnormal number normal.
#[kernel(helper)]
pub fn frexp<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> (Real<T, B>, I32<B>) {
    let tiny = x.abs().lt(min_normal::<T>());
    let normal: Real<T, B> = tiny.select(x * two_to(digits::<T>()), x);
    let field = (normal.abs().raw_bits() >> T::FRACTION_BITS).cast::<i32>();
    let offset: I32<B> = tiny.select(bias::<T>() - 1 + digits::<T>(), bias::<T>() - 1);
    let kept = normal.raw_bits() & Int::wrap(T::SIGN_BIT | ((1 << T::FRACTION_BITS) - 1));
    let fraction = Real::from_bits(kept | linear_bits::<T, B>(-1.0));
    is_unusual(normal.abs()).select((x, I32::from(0)), (fraction, field - offset))
}

/// Neighbours of one sign have neighbouring bits.
#[kernel(helper)]
pub fn nextafter<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
    let one = Int::<T::Bits, B>::wrap(1);
    let step: Int<T::Bits, B> = (x.lt(y) ^ x.lt(0.0)).select(one, -one);
    let from_zero = Real::<T, B>::from_bits(one).flip_sign(y.raw_bits());
    let next: Real<T, B> = x.eq(0.0).select(from_zero, Real::from_bits(x.raw_bits() + step));
    (x.lt(y) | x.gt(y)).select(next, x.is_nan().select::<Real<T, B>>(x, y))
}
