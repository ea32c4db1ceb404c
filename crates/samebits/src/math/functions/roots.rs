//! Reciprocal square roots, cube roots and hypotenuses.

use crate::math::coefficients::logarithm::{INVERSE_CBRT, THIRDS_EVEN, THIRDS_ODD};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{
    bias, crude_half_inverse, digits, is_unusual, linear_bits, min_normal, nearest_power,
    power_of_two, split, split_normal, two_to,
};
use crate::{Backend, Float, Mask, Real, Tier, kernel};

/// The precise tier corrects `1 / sqrt(x)` by one step of Newton's method. Rough `f64`, for which
/// the divider is slow, takes three such steps from a guess that halves the exponent.
#[kernel(helper)]
pub fn rsqrt<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    if Q::ROUGH && !T::SINGLE {
        let guess = linear_bits::<T, B>(0.5 * f64::from(bias::<T>()) - 0.0675);
        let mut y = Real::<T, B>::from_bits(guess - (x.raw_bits() >> 1));
        for _ in 0..3 {
            y *= (x * y).mul_add(-0.5 * y, 1.5);
        }
        return is_unusual(x).rare(y, move || 1.0 / x.sqrt());
    }
    let y = 1.0 / x.sqrt();
    if !Q::PRECISE {
        return y;
    }
    let root = DoubleWord::<Q, T, B>::product(x, y);
    let residual = (-root.low).mul_add(y, (-root.high).mul_add(y, 1.0));
    residual.is_nan().select(y, (0.5 * y).mul_add(residual, y))
}

/// Splits off a power of eight, and estimates the reciprocal root of the rest by a polynomial.
/// Newton's method for that needs no division.
#[kernel(helper)]
pub fn cbrt<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let unusual = is_unusual(x.abs());
    let (fraction, exponent) = unusual.rare(split_normal(x.abs()), move || split(x.abs()));
    let (thirds, power) = nearest_power(exponent, 1.0 / 3.0);
    let left = thirds.mul_add(-3.0, exponent);
    let rest = fraction * power_of_two(left);
    let mut inverse =
        INVERSE_CBRT.at(fraction - 1.0) * left.mul_add(left.mul_add(THIRDS_EVEN, THIRDS_ODD), 1.0);
    if !T::SINGLE {
        let residual = (rest * inverse).mul_add(-(inverse * inverse), 1.0);
        inverse = (inverse * (1.0 / 3.0)).mul_add(residual, inverse);
    }
    let mut root = rest * (inverse * inverse);
    if !Q::ROUGH {
        let square = DoubleWord::<Q, T, B>::product(root, root);
        let residual = (-square.low).mul_add(root, (-square.high).mul_add(root, rest));
        root = residual.mul_add(inverse * inverse * (1.0 / 3.0), root);
    }
    let value = (root * power).flip_sign(x.raw_bits());
    unusual.rare(value, move || (x.ne(0.0) & x.is_finite()).select(value, x))
}

/// Whether a sum of squares is too near either end of the range to be taken in two words, or NaN.
#[inline(always)]
pub fn needs_scaling<T: Float, B: Backend>(squares: Real<T, B>) -> Mask<B> {
    let least = min_normal::<T>() * two_to(digits::<T>() + 2);
    !(squares.ge(least) & squares.lt(two_to(bias::<T>() - 4)))
}

/// The even exponent of a power of two that brings such a sum's terms into range.
#[inline(always)]
pub fn scaling<T: Float, B: Backend>(squares: Real<T, B>) -> Real<T, B> {
    let exponent = f64::from((bias::<T>() + 1) / 32 * 25);
    squares.lt(1.0).select(exponent, -exponent)
}

/// The square root of the sum of squares, which are scaled first only if they must be.
#[kernel(helper)]
pub fn hypot<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
    length::<Q, T, B>(x, y)
}

#[kernel(inline)]
pub fn length<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
    let squares = x.mul_add(x, y * y);
    needs_scaling(squares).rare(moderate_hypot::<Q, T, B>(x, y), move || {
        let exponent = scaling(squares);
        let factor = power_of_two(exponent);
        let value = moderate_hypot::<Q, T, B>(x * factor, y * factor) * power_of_two(-exponent);
        (x.abs().eq(f64::INFINITY) | y.abs().eq(f64::INFINITY)).select(f64::INFINITY, value)
    })
}

/// The precise tier corrects the root by the exact residual.
#[inline(always)]
fn moderate_hypot<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
    if !Q::PRECISE {
        return x.mul_add(x, y * y).sqrt();
    }
    let (small, large) = (x.abs().at_most(y.abs()), y.abs().at_least(x.abs()));
    let lesser = DoubleWord::<Q, T, B>::product(small, small);
    let sum = large.mul_add(large, lesser.high);
    let root = sum.sqrt();
    let lost = (large.mul_add(large, -sum) + lesser.high) + lesser.low;
    ((-root).mul_add(root, sum) + lost).mul_add(crude_half_inverse(root), root)
}
