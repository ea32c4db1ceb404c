//! The hyperbolic functions.

use super::exp::{self, Reduced};
use crate::math::coefficients::exponential::{COSH, SINH};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{bias, linear_bits};
use crate::{Backend, Float, Real, Tier, kernel};

#[kernel(helper)]
pub fn sinh<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    mean::<Q, T, B>(x.abs(), -1.0).flip_sign(x.raw_bits())
}

#[kernel(helper)]
pub fn cosh<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    mean::<Q, T, B>(x.abs(), 1.0)
}

/// `(exp(x) + sign exp(-x)) / 2`.
#[kernel(helper)]
fn mean<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, sign: f64) -> Real<T, B> {
    exp::is_extreme(x).rare(moderate_mean::<Q, T, B>(x, sign), move || exp::extreme(x, -1.0))
}

/// [`mean`] for an `x` that is neither negative nor extreme, by the addition theorem for
/// `x = n log(2) + r`. That needs no division, and nothing cancels near zero.
#[inline(always)]
pub fn moderate_mean<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, sign: f64) -> Real<T, B> {
    let reduced = Reduced::new(x);
    let rising = 0.5 * reduced.power;
    let half_over = linear_bits::<T, B>(f64::from(bias::<T>() - 1));
    let falling = sign * Real::<T, B>::from_bits(half_over - reduced.power.raw_bits());
    let value = DoubleWord::<Q, T, B>::ordered_sum(rising, falling);
    let slope = DoubleWord::<Q, T, B>::ordered_sum(rising, -falling);

    let r = if Q::PRECISE { reduced.r } else { reduced.remainder::<Q>() };
    let square = r * r;
    let (even, odd) = (square * COSH.of::<Q>().at(square), SINH.of::<Q>().at(square));
    let sinh = (r * square).mul_add(odd, r);
    if Q::PRECISE {
        let leading = DoubleWord::<Q, T, B>::fused(slope.high, r, value.high);
        let derivative = slope.high.mul_add(even, value.high.mul_add(sinh, slope.high));
        let lost = reduced.low().mul_add(derivative, slope.low.mul_add(r, value.low) + leading.low);
        leading.high + value.high.mul_add(even, (slope.high * (r * square)).mul_add(odd, lost))
    } else {
        value.high + slope.high.mul_add(sinh, value.high * even)
    }
}

/// `e / (e + 2)` for `e = expm1(2 x)`.
#[kernel(helper)]
pub fn tanh<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    // Beyond this the result rounds to 1.
    let e = exp::moderate_expm1::<Q, T, B>(2.0 * x.abs().at_most(20.0));
    let magnitude = match Q::PRECISE {
        true => (e.normal() / (e.normal() + 2.0)).round(),
        false => e.high / (e.high + 2.0),
    };
    magnitude.flip_sign(x.raw_bits())
}
