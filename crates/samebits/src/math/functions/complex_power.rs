//! Integer powers of complex numbers.

use super::complex_product::{direction, is_infinite, normalised};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{digits, min_normal, power_of_two, scale, split_normal, two_to};
use crate::{Backend, Complex, Float, I32, Mask, Real, Tier, U32, Value, kernel};

/// From here on, the rounding errors of `f32` would compound rather than add.
const LARGE_COUNT: u32 = 1 << 20;

/// Squares and multiplies by the bits of `|n|`, and takes the reciprocal last.
#[kernel(helper)]
pub fn cpown<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>, n: I32<B>) -> Complex<T, B> {
    let (negative, one) = (n.lt(0), Complex::<T, B>::new(1.0, 0.0));
    let count = negative.select::<I32<B>>(-n, n).cast::<u32>();
    let power = binary_power(z, one, count, |a, b| a * b);

    let size = power.re.abs() + power.im.abs();
    let in_range = size.ge(min_normal::<T>() * two_to(digits::<T>())) & size.is_finite();
    let (power, exponent) = (!in_range | count.ge(LARGE_COUNT))
        .rare((power, Real::from(0.0)), move || extreme_power::<Q, T, B>(z, count));
    let power: Complex<T, B> = negative.rare(power, move || one / power);
    exponent.ne(0.0).rare(power, move || {
        let exponent = negative.select(-exponent, exponent);
        Complex::new(scale(power.re, exponent), scale(power.im, exponent))
    })
}

/// `z^count` as a number near one and an exponent, computed in two words.
#[kernel(helper)]
fn extreme_power<Q: Tier, T: Float, B: Backend>(
    z: Complex<T, B>,
    count: U32<B>,
) -> (Complex<T, B>, Real<T, B>) {
    let one = Complex::<T, B>::new(1.0, 0.0);
    // Zero and infinity are directions with an exponent beyond all others.
    let base = is_infinite(z).select((direction(z), Real::from(1e5)), normalised(z));
    let base = (z.re.eq(0.0) & z.im.eq(0.0)).select((one, Real::from(-1e5)), base);

    let widen = |(z, exponent): (Complex<T, B>, Real<T, B>)| {
        (DoubleWord::<Q, T, B>::from(z.re), DoubleWord::<Q, T, B>::from(z.im), exponent)
    };
    let (re, im, exponent) = binary_power(widen(base), widen((one, 0.0.into())), count, |a, b| {
        let (re, im) = ((a.0 * b.0 - a.1 * b.1).normal(), (a.0 * b.1 + a.1 * b.0).normal());
        let shift = split_normal(re.high.abs() + im.high.abs()).1;
        let factor = power_of_two(-shift);
        (re.scaled(factor), im.scaled(factor), a.2 + b.2 + shift)
    });
    (Complex::new(re.high, im.high), exponent)
}

#[kernel(helper)]
fn binary_power<V: Value<B>, B: Backend>(
    base: V,
    one: V,
    count: U32<B>,
    multiply: impl Fn(V, V) -> V,
) -> V {
    let odd = |count: U32<B>| (count & 1).eq(1);
    let start: (V, V, U32<B>) = (odd(count).select(base, one), base, count >> 1);
    let step = |(power, base, count): (V, V, U32<B>)| {
        let base = multiply(base, base);
        (odd(count).select(multiply(power, base), power), base, count >> 1)
    };
    Mask::repeat_while(start, |state| state.2.ne(0), step).0
}
