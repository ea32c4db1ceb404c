//! The inverse hyperbolic functions. Each is `log(1 + u)`, for a `u` in which nothing cancels.

use super::log;
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{bias, crude_half_inverse, linear_bits, two_to};
use crate::{Backend, Float, Real, Tier, kernel};

/// From here on `x^2` nears overflow, and `asinh` and `acosh` round as `log(2 x)` does.
const fn huge<T: Float>() -> f64 {
    two_to(bias::<T>() / 2 - 2)
}

/// `u = x + (sqrt(x^2 + 1) - 1)`.
#[kernel(helper)]
pub fn asinh<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    let usual = moderate_asinh::<Q, T, B>(a).0;
    a.gt(huge::<T>()).rare(usual, move || log::shifted(a, 1.0)).flip_sign(x.raw_bits())
}

/// `asinh(x)` and `sqrt(x^2 + 1)`, for an `x` that is neither negative nor huge.
#[inline(always)]
pub fn moderate_asinh<Q: Tier, T: Float, B: Backend>(
    x: Real<T, B>,
) -> (Real<T, B>, DoubleWord<Q, T, B>) {
    let square = x.mul_add(x, 1.0);
    let root = square.sqrt();
    // Within 13% of `1 / (2 root)`, and exact at 1, where the root's rounding matters most.
    let slope = Real::from_bits(linear_bits::<T, B>(f64::from(bias::<T>() - 1)) - root.raw_bits());
    if !Q::PRECISE {
        let residual = x.mul_add(x, (-root).mul_add(root, 1.0));
        let u = x + residual.mul_add(slope, root - 1.0);
        return (log::of_one_plus::<Q, T, B>(u.into()).round(), root.into());
    }
    let lost = ((-root).mul_add(root, square) + x.mul_add(x, 1.0 - square)) * slope;
    let u = DoubleWord::<Q, T, B>::ordered_sum(x, root - 1.0).plus_small(lost).normal();
    (log::of_one_plus(u).round(), DoubleWord::new(root, lost))
}

/// `u = (x - 1) + sqrt(x^2 - 1)`.
#[kernel(helper)]
pub fn acosh<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let root = x.mul_add(x, -1.0).sqrt();
    let mut u = DoubleWord::<Q, T, B>::ordered_sum(root, x - 1.0);
    if Q::PRECISE {
        let square = DoubleWord::<Q, T, B>::product(x, x);
        let residual = (-root).mul_add(root, square.high - 1.0) + square.low;
        u = u.plus_small(residual * crude_half_inverse(root));
    }
    (x.lt(1.0) | x.gt(huge::<T>()))
        .rare(log::of_one_plus(u).round(), move || x.lt(1.0).select(f64::NAN, log::shifted(x, 1.0)))
}

/// Half of the logarithm, with `u = 2 x / (1 - x)`.
#[kernel(helper)]
pub fn atanh<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    let u = match Q::PRECISE {
        true => DoubleWord::from(a + a) / DoubleWord::<Q, T, B>::ordered_sum(Real::from(1.0), -a),
        false => ((a + a) / (1.0 - a)).into(),
    };
    let usual = 0.5 * log::of_one_plus(u).round();
    a.ge(1.0).rare(usual, move || a.eq(1.0).select(f64::INFINITY, f64::NAN)).flip_sign(x.raw_bits())
}
