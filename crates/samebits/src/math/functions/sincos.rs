//! Sine and cosine.

use crate::math::coefficients::trigonometry::{COS, COS_TAIL, HALF_PI, PI, SIN, SIN_TO_PEAK};
use crate::math::consts::FRAC_1_PI;
use crate::math::double_word::DoubleWord;
use crate::math::exponent::rounder;
use crate::math::quadrant::{self, Quadrant};
use crate::{Backend, Complex, Float, Int, Real, Tier, kernel};

/// Reduces to within an eighth of a turn, then takes one polynomial for each function.
#[kernel(helper)]
pub fn sincos<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> (Real<T, B>, Real<T, B>) {
    let point = on_circle::<Q, T, B>(x);
    (point.im, point.re)
}

/// `cos(x) + i sin(x)`.
#[inline(always)]
pub fn on_circle<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Complex<T, B> {
    let (remainder, quadrant) = quadrant::reduce::<Q, T, B>(x.abs());
    let point = quadrant::rotate(near_zero(remainder), quadrant);
    Complex::new(point.re, point.im.flip_sign(x.raw_bits()))
}

/// The cosine and the sine of an angle that is not negative, in two words.
#[inline(always)]
pub fn on_circle_in_two_words<Q: Tier, T: Float, B: Backend>(
    x: Real<T, B>,
) -> (DoubleWord<Q, T, B>, DoubleWord<Q, T, B>) {
    if !Q::PRECISE {
        let point = on_circle::<Q, T, B>(x);
        return (point.re.into(), point.im.into());
    }
    let (remainder, quadrant) = quadrant::reduce::<Q, T, B>(x);
    let (cos, sin) = near_zero_in_two_words(remainder);
    let (cos, sin) = (cos.normal(), sin.normal());
    let high = quadrant::rotate(Complex::new(cos.high, sin.high), quadrant);
    let low = quadrant::rotate(Complex::new(cos.low, sin.low), quadrant);
    (DoubleWord::new(high.re, low.re), DoubleWord::new(high.im, low.im))
}

/// `cos + i sin` within an eighth of a turn.
#[inline(always)]
fn near_zero<Q: Tier, T: Float, B: Backend>(angle: DoubleWord<Q, T, B>) -> Complex<T, B> {
    if Q::PRECISE {
        let (cos, sin) = near_zero_in_two_words(angle);
        return Complex::new(cos.round(), sin.round());
    }
    let r = angle.high;
    let square = r * r;
    let sin = (r * square).mul_add(SIN.of::<Q>().at(square), r);
    Complex::new(COS.of::<Q>().at(square).mul_add(square, 1.0), sin)
}

/// The cosine and the sine, each as its leading terms and the rest, which is up to 12% of it.
#[inline(always)]
pub fn near_zero_in_two_words<Q: Tier, T: Float, B: Backend>(
    angle: DoubleWord<Q, T, B>,
) -> (DoubleWord<Q, T, B>, DoubleWord<Q, T, B>) {
    let r = angle.high;
    let square = r * r;
    let leading = DoubleWord::<Q, T, B>::fused(-0.5 * r, r, Real::from(1.0));
    let lost = (-r).mul_add(angle.low, leading.low);
    (
        DoubleWord::new(leading.high, (square * square).mul_add(COS_TAIL.at(square), lost)),
        DoubleWord::new(
            r,
            (r * square).mul_add(SIN.of::<Q>().at(square), angle.low * leading.high),
        ),
    )
}

/// Below the precise tier, reduces by half turns and needs only one polynomial.
#[kernel(helper)]
pub fn sin<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    if Q::PRECISE {
        return on_circle::<Q, T, B>(x).im;
    }
    let (n, half_turns) = quadrant::nearest(x.abs(), FRAC_1_PI);
    to_peak::<Q, T, B>(x.abs(), n, half_turns, 0).flip_sign(x.raw_bits())
}

/// Below the precise tier, the sine of the distance from the nearest zero.
#[kernel(helper)]
pub fn cos<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    if Q::PRECISE {
        return on_circle::<Q, T, B>(x).re;
    }
    let rounded = x.abs().mul_add(FRAC_1_PI, 0.5) + rounder::<T>();
    let n = (rounded - rounder::<T>()) - 0.5;
    x.eq(0.0).select(1.0, to_peak::<Q, T, B>(x.abs(), n, rounded.raw_bits(), 1))
}

/// The sine of `x` plus `quarters` quarter turns, which is `x - n pi` plus `half_turns`.
#[kernel(inline)]
fn to_peak<Q: Tier, T: Float, B: Backend>(
    x: Real<T, B>,
    n: Real<T, B>,
    half_turns: Quadrant<T, B>,
    quarters: u64,
) -> Real<T, B> {
    let sign_bit = T::SIGN_BIT.ilog2();
    let usual = quadrant::subtract(x, n, &PI);
    let usual = Real::from_bits(usual.raw_bits() ^ (half_turns << sign_bit));
    let r = quadrant::is_huge(x).rare(usual, move || {
        let (remainder, quadrant) = quadrant::reduce_huge(x);
        let (r, quadrant) = (remainder.sum + remainder.error, quadrant + Int::wrap(quarters));
        let from_peak = (HALF_PI.of::<T>()[0] - r.abs()) + HALF_PI.of::<T>()[1];
        let r: Real<T, B> = quadrant::is_odd::<T, B>(quadrant).select(from_peak, r);
        r.flip_sign(quadrant << (sign_bit - 1))
    });
    let square = r * r;
    (r * square).mul_add(SIN_TO_PEAK.of::<Q>().at(square), r)
}
