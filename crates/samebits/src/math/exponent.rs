//! Takes floats apart into a fraction and a power of two, and puts them together again.
//!
//! Exponents are whole numbers held as floats, since AVX2 cannot convert 64-bit integers.

use super::consts::FRAC_1_SQRT_2;
use crate::{Backend, Float, Int, Mask, Real, kernel};

/// `2^exponent`, for limits and scales.
#[inline(always)]
pub const fn two_to(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The exponent of the largest number. That of the smallest normal one is `1 - bias`.
#[inline(always)]
pub const fn bias<T: Float>() -> i32 {
    T::EXPONENT_BIAS as i32
}

/// The bits of the significand.
#[inline(always)]
pub const fn digits<T: Float>() -> i32 {
    T::FRACTION_BITS as i32 + 1
}

#[inline(always)]
pub const fn min_normal<T: Float>() -> f64 {
    two_to(1 - bias::<T>())
}

/// Adding this to a small number rounds it, and leaves its whole part in the low bits.
#[inline(always)]
pub const fn rounder<T: Float>() -> f64 {
    (3u64 << (T::FRACTION_BITS - 1)) as f64
}

/// The bits that a number would have if they were a linear function of its logarithm `log2`.
#[inline(always)]
pub fn linear_bits<T: Float, B: Backend>(log2: f64) -> Int<T::Bits, B> {
    Int::wrap(((log2 + f64::from(bias::<T>())) * two_to(T::FRACTION_BITS as i32)) as u64)
}

/// `1 / (2 x)` within 6%, for a correction of the order of an ULP. Zero gives a finite number.
#[inline(always)]
pub fn crude_half_inverse<T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    Real::from_bits(linear_bits::<T, B>(f64::from(bias::<T>()) - 1.1) - x.raw_bits())
}

/// `2^n` for a whole `n`, if that is a normal number.
#[inline(always)]
pub fn power_of_two<T: Float, B: Backend>(n: Real<T, B>) -> Real<T, B> {
    nearest_power(n, 1.0).1
}

/// The whole number `n` nearest to a small `x * scale`, and `2^n` if that is a normal number.
#[inline(always)]
pub fn nearest_power<T: Float, B: Backend>(x: Real<T, B>, scale: f64) -> (Real<T, B>, Real<T, B>) {
    let rounder = rounder::<T>() + f64::from(bias::<T>());
    let rounded = x.mul_add(scale, rounder);
    (rounded - rounder, Real::from_bits(rounded.raw_bits() << T::FRACTION_BITS))
}

/// `x 2^n`, with `n` held to twice the range of exponents. That is no limit for an `x` near one.
#[inline(always)]
pub fn scale<T: Float, B: Backend>(x: Real<T, B>, n: Real<T, B>) -> Real<T, B> {
    let limit = f64::from(2 * bias::<T>() - 2);
    // A NaN must not become bits.
    let n = n.gt(-limit).select::<Real<T, B>>(n.at_most(limit), -limit);
    let (half, power) = nearest_power(n, 0.5);
    x * power * power_of_two(n - half)
}

/// Whether `x` is anything but a positive normal number.
#[inline(always)]
pub fn is_unusual<T: Float, B: Backend>(x: Real<T, B>) -> Mask<B> {
    let least = 1 << T::FRACTION_BITS;
    (x.raw_bits() - Int::wrap(least)).gt(Int::wrap(2 * T::EXPONENT_BIAS * least - 1))
}

/// A positive normal number as a fraction from `1 / sqrt(2)` to `sqrt(2)`, and an exponent.
#[inline(always)]
pub fn split_normal<T: Float, B: Backend>(x: Real<T, B>) -> (Real<T, B>, Real<T, B>) {
    let bits_of = |value: f64| match T::SINGLE {
        true => u64::from((value as f32).to_bits()),
        false => value.to_bits(),
    };
    let lowest = bits_of(FRAC_1_SQRT_2);
    let moved = x.raw_bits() + Int::wrap(bits_of(1.0) - lowest);
    let fraction = (moved & Int::wrap((1 << T::FRACTION_BITS) - 1)) + Int::wrap(lowest);
    let field = (moved >> T::FRACTION_BITS) | Int::wrap(bits_of(rounder::<T>()));
    (Real::from_bits(fraction), Real::from_bits(field) - (rounder::<T>() + f64::from(bias::<T>())))
}

/// Any number as a fraction with its sign, and an exponent. Zero, infinity and NaN are their own
/// fractions, and have an exponent far below any other.
#[kernel(helper)]
#[inline(never)]
pub fn split<T: Float, B: Backend>(x: Real<T, B>) -> (Real<T, B>, Real<T, B>) {
    let tiny = x.abs().lt(min_normal::<T>());
    let magnitude: Real<T, B> = tiny.select(x * two_to(digits::<T>()), x).abs();
    let (fraction, exponent) = split_normal(magnitude);
    let exponent = tiny.select(exponent - f64::from(digits::<T>()), exponent);
    is_unusual(magnitude)
        .select((x, Real::from(-1e5)), (fraction.flip_sign(x.raw_bits()), exponent))
}

/// A positive number as [`split`] gives it, at the speed of [`split_normal`] if it is normal.
#[kernel(inline)]
pub fn split_positive<T: Float, B: Backend>(x: Real<T, B>) -> (Real<T, B>, Real<T, B>) {
    is_unusual(x).rare(split_normal(x), move || split(x))
}
