//! Powers of complex numbers.

use super::atan::arc_and_quarters;
use super::complex_product::{direction, is_infinite, moderate_product, normalised};
use super::roots::{needs_scaling, scaling};
use super::turns::phasor_of_double_word;
use super::{exp, log};
use crate::math::coefficients::exponential::LN_2;
use crate::math::coefficients::trigonometry::{HALF_PI, TURNS_IN_RADIAN};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{bias, digits, min_normal, power_of_two, scale, split_normal, two_to};
use crate::{Backend, Complex, Float, I32, Mask, Precise, Real, Tier, U32, Value, kernel};

/// From here on, the rounding errors of `f32` would compound rather than add.
const LARGE_COUNT: u32 = 1 << 20;

/// `exp(w log(z))`, all in two words. The angle is counted in turns, so that a power that takes an
/// axis or a diagonal to an axis has a part that is exactly zero.
#[kernel(helper)]
pub fn cpow<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>, w: Complex<T, B>) -> Complex<T, B> {
    let extreme = needs_scaling(z.norm_sqr());
    let (scaled, shift) = extreme.rare((z, Real::from(0.0)), move || {
        let exponent = scaling(z.norm_sqr());
        (z * power_of_two(exponent), -exponent)
    });
    let norm = DoubleWord::<Precise, T, B>::product(scaled.re, scaled.re)
        + DoubleWord::product(scaled.im, scaled.im);
    let length = log::of_normal(norm).scaled(Real::from(0.5)).normal();
    let length = length + LN_2.double_word() * shift;
    let (arc, quarters) = arc_and_quarters(z.im, z.re);

    // No product overflows, and an infinite exponent counts as a huge even one, as in `pow`.
    let limit = two_to(bias::<T>() - 12);
    let (c, d) = (w.re.clamp(-limit, limit), w.im.clamp(-limit, limit));
    let growth = (length * c - arc.plus_multiple(quarters, &HALF_PI) * d).normal();
    let turns = (arc * c + length * d) * TURNS_IN_RADIAN.double_word()
        + DoubleWord::product(0.25 * quarters, c);

    // Beyond this the modulus overflows or underflows whatever the low word.
    let limit = f64::from(2 * bias::<T>());
    let saturated = DoubleWord::from(Real::from(limit).flip_sign(growth.high.raw_bits()));
    let (fraction, n) = exp::unscaled(growth.high.abs().gt(limit).select(saturated, growth));
    let point = phasor_of_double_word(turns);
    let part = |x: Real<T, B>| scale(x.mul_add(fraction.high, x * fraction.low), n);
    // Adding zero makes an exact zero positive.
    let usual = Complex::new(part(point.re + 0.0), part(point.im + 0.0));
    extreme.rare(usual, move || {
        let ordinary = scaled.norm_sqr().gt(0.0) & scaled.norm_sqr().is_finite();
        ordinary.select(usual, special_power(z, w))
    })
}

/// `z^w` for a `z` that is zero, infinite or NaN.
#[inline(always)]
fn special_power<T: Float, B: Backend>(z: Complex<T, B>, w: Complex<T, B>) -> Complex<T, B> {
    let zero = z.re.eq(0.0) & z.im.eq(0.0);
    let growth: Real<T, B> = zero.select(-w.re, w.re);
    let defined = (zero | is_infinite(z)) & w.im.is_finite();
    let real = z.re.ge(0.0) & z.im.eq(0.0) & w.im.eq(0.0);
    let infinite = Complex::new(f64::INFINITY, real.select::<Real<T, B>>(0.0, f64::NAN));
    let value = Complex::<T, B>::new(f64::NAN, f64::NAN);
    let value: Complex<T, B> = (defined & growth.gt(0.0)).select(infinite, value);
    let value: Complex<T, B> = (defined & growth.lt(0.0)).select(Complex::new(0.0, 0.0), value);
    (w.re.eq(0.0) & w.im.eq(0.0)).select(Complex::new(1.0, 0.0), value)
}

/// Squares and multiplies by the bits of `|n|`, and takes the reciprocal last. In the precise tier
/// each product is accurate in both parts, so one that cancels exactly is zero.
#[kernel(helper)]
pub fn cpown<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>, n: I32<B>) -> Complex<T, B> {
    let (negative, one) = (n.lt(0), Complex::<T, B>::new(1.0, 0.0));
    let count = negative.select::<I32<B>>(-n, n).cast::<u32>();
    let power = binary_power(z, one, count, |a, b| moderate_product::<Q, T, B>(a, b));

    let size = power.re.abs() + power.im.abs();
    let in_range = size.ge(min_normal::<T>() * two_to(digits::<T>())) & size.is_finite();
    let (power, exponent) = (!in_range | count.ge(LARGE_COUNT))
        .rare((power, Real::from(0.0)), move || extreme_power(z, count));
    let power: Complex<T, B> = negative.rare(power, move || one / power);
    exponent.ne(0.0).rare(power, move || {
        let exponent = negative.select(-exponent, exponent);
        Complex::new(scale(power.re, exponent), scale(power.im, exponent))
    })
}

/// `z^count` as a number near one and an exponent, computed in two words.
#[kernel(helper)]
#[inline(never)]
fn extreme_power<T: Float, B: Backend>(
    z: Complex<T, B>,
    count: U32<B>,
) -> (Complex<T, B>, Real<T, B>) {
    let one = Complex::<T, B>::new(1.0, 0.0);
    // Zero and infinity are directions with an exponent beyond all others.
    let base = is_infinite(z).select((direction(z), Real::from(1e5)), normalised(z));
    let base = (z.re.eq(0.0) & z.im.eq(0.0)).select((one, Real::from(-1e5)), base);

    let widen = |(z, exponent): (Complex<T, B>, Real<T, B>)| {
        (DoubleWord::<Precise, T, B>::from(z.re), DoubleWord::from(z.im), exponent)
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
