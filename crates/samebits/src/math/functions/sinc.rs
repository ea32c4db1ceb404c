//! `sin(x) / x`, and its counterpart for a sphere.

use super::sincos;
use super::wave::{self, SHRINK};
use crate::math::coefficients::waves::{FAR, SINC_SPHERE};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{digits, two_to};
use crate::math::quadrant;
use crate::{Backend, Float, Real, Tier, kernel};

/// The sine over `x`. The precise tier keeps the sine in two words, and rounds only the quotient.
#[kernel(helper)]
pub fn sinc<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    // Below this the result rounds to 1.
    let a = x.abs().at_least(two_to(-digits::<T>()));
    let value = if Q::PRECISE {
        // A quotient of `DoubleWord`s would round its low word too, which counts next to underflow.
        let (sin, inverse) = (sin_in_two_words::<Q, T, B>(a), 1.0 / a);
        let quotient = sin.high * inverse;
        ((-quotient).mul_add(a, sin.high) + sin.low).mul_add(inverse, quotient)
    } else {
        sincos::sin::<Q, T, B>(a) / a
    };
    a.eq(f64::INFINITY).select(0.0, value)
}

/// The sine of a positive angle, as [`sincos::sincos`] has it before its last rounding.
#[inline(always)]
fn sin_in_two_words<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> DoubleWord<Q, T, B> {
    let (angle, quadrant) = quadrant::reduce::<Q, T, B>(x);
    let (cos, sin) = sincos::near_zero_in_two_words(angle);
    let value: DoubleWord<Q, T, B> = quadrant::is_odd::<T, B>(quadrant).select(cos, sin);
    let sign = Real::<T, B>::from(1.0).flip_sign(quadrant << (T::SIGN_BIT.ilog2() - 1));
    value.normal().scaled(sign)
}

/// An even polynomial near zero. Further out, `3 (sin(x) / x - cos(x)) / x^2`.
#[kernel(helper)]
pub fn sinc_sphere<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    // Half a turn negates both, so that infinity gives +0.
    let (sin, cos) = wave::sincos::<Q, T, B>(a, 1.0);
    let top = cos.mul_add(3.0 * SHRINK, sin * (-3.0 * SHRINK / a));
    a.lt(FAR).select(wave::near::<Q, T, B>(a, &SINC_SPHERE), top / (a * SHRINK * a))
}
