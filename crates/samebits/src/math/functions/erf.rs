//! The error function and its complement.

use super::exp;
use crate::math::coefficients::erf::{ERF_LARGE, ERF_ROUGH, ERF_SMALL, ERFC};
use crate::math::exponent::{nearest_power, scale};
use crate::math::wide::Wide;
use crate::{Backend, Float, Real, Tier, kernel};

/// An odd polynomial below 1, and one less the exponential of a polynomial above. One odd
/// polynomial serves the whole rough tier.
#[kernel(helper)]
pub fn erf<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    if Q::ROUGH {
        let saturated = a.gt(if T::SINGLE { 2.9 } else { 4.05 });
        let magnitude: Real<T, B> = saturated.select(1.0, a * ERF_ROUGH.at(a * a));
        return magnitude.flip_sign(x.raw_bits());
    }
    let t = a.at_most(if T::SINGLE { 4.0 } else { 6.0 }) - 1.0;
    let (small, r, power) = if Q::PRECISE {
        let excess = ERF_SMALL.of::<Q>().wide(Wide::<Q, T, B>::product(a, a)) * a;
        let small = Wide::<Q, T, B>::ordered_sum(a, excess.high).plus_small(excess.low).round();
        let exponent = ERF_LARGE.of::<Q>().wide(Wide::<Q, T, B>::from(t));
        let (n, power) = nearest_power(exponent.high, 1.0);
        (small, (exponent.high - n) + exponent.low, power)
    } else {
        let exponent = ERF_LARGE.of::<Q>().at(t);
        let (n, power) = nearest_power(exponent, 1.0);
        (a.mul_add(ERF_SMALL.of::<Q>().at(a * a), a), exponent - n, power)
    };
    let large = exp::exp2_fraction::<Q, T, B>(r).mul_add(-power, 1.0);
    a.ge(1.0).select::<Real<T, B>>(large, small).flip_sign(x.raw_bits())
}

/// `exp(-x^2)` times a polynomial in `(x - 4) / (x + 4)`, which maps all positive `x` to within one.
#[kernel(helper)]
pub fn erfc<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    // Beyond this the result rounds to zero.
    let a = x.abs().at_most(if T::SINGLE { 10.2 } else { 27.5 });
    let inverse = 1.0 / Wide::<Q, T, B>::sum(a, Real::from(4.0));
    let t = (1.0 - inverse.scaled(Real::from(8.0))).normal();
    let (fraction, n) = exp::unscaled(-Wide::<Q, T, B>::product(a, a));
    let unscaled = (ERFC.of::<Q>().wide(t) * inverse * fraction).normal();

    let tail = scale(unscaled.high, n);
    let mut rest = Wide::<Q, T, B>::ordered_sum(Real::from(2.0), -tail);
    if Q::PRECISE {
        rest = rest.plus_small(-scale(unscaled.low, n));
    }
    let value: Real<T, B> = x.lt(0.0).select(rest.round(), tail);
    x.eq(0.0).select(1.0, value)
}
