//! Logarithms. Each splits off a power of two, and takes a polynomial in the fraction `1 + f`.

use crate::math::coefficients::exponential::LN_2;
use crate::math::coefficients::logarithm::{LOG, LOG_RATIO, LOG_TAIL, LOG2_E, LOG10_2, LOG10_E};
use crate::math::consts;
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{is_unusual, linear_bits, split, split_normal, split_positive};
use crate::math::polynomial::{Terms, evaluate};
use crate::{Backend, Float, Int, Precise, Real, Tier, kernel};

#[kernel(helper)]
pub fn log<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let (fraction, exponent) = split_normal(x);
    is_unusual(x).rare(of_parts::<Q, T, B>(fraction - 1.0, exponent), move || shifted(x, -0.0))
}

#[kernel(helper)]
pub fn log2<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let (fraction, exponent) = split_normal(x);
    let usual = if Q::PRECISE {
        let rest = near_one_in_two_words::<Q, T, B>(fraction - 1.0) * LOG2_E.double_word();
        DoubleWord::<Q, T, B>::ordered_sum(exponent, rest.high).plus_small(rest.low).round()
    } else {
        near_one::<Q, T, B>(fraction - 1.0).mul_add(consts::LOG2_E, exponent)
    };
    is_unusual(x).rare(usual, move || unusual(x, -0.0, LOG2_E.double_word()))
}

#[kernel(helper)]
pub fn log10<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let (fraction, exponent) = split_normal(x);
    let usual = if Q::PRECISE {
        let rest = near_one_in_two_words::<Q, T, B>(fraction - 1.0) * LOG10_E.double_word();
        rest.plus_multiple(exponent, &LOG10_2).round()
    } else {
        exponent.mul_add(consts::LOG10_2, near_one::<Q, T, B>(fraction - 1.0) * consts::LOG10_E)
    };
    is_unusual(x).rare(usual, move || unusual(x, -0.0, LOG10_E.double_word()))
}

/// Takes the exponent from `1 + x`, but `f` from `x` itself.
#[kernel(helper)]
pub fn log1p<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let sum = 1.0 + x;
    let (fraction, exponent) = split_normal(sum);
    let shift = sum.raw_bits() - fraction.raw_bits();
    let scaled = Real::<T, B>::from_bits(x.raw_bits() - shift);
    // Four times the power of two is a normal number, even for the largest `x`.
    let base = Real::<T, B>::from_bits(linear_bits::<T, B>(2.0) - shift).mul_add(0.25, -1.0);
    let f = DoubleWord::<Q, T, B>::ordered_sum(base, scaled);
    let value = match Q::PRECISE {
        true => {
            let fraction = near_one_in_two_words::<Q, T, B>(f.high);
            let lost = (-f.high).mul_add(f.low, f.low);
            fraction.plus_small(lost).plus_multiple(exponent, &LN_2).round()
        }
        false => of_parts::<Q, T, B>(f.high, exponent),
    };
    // Only the sign of a zero is in doubt.
    let signed = Real::from_bits(value.raw_bits() | (x.raw_bits() & Int::wrap(T::SIGN_BIT)));
    is_unusual(sum).rare(signed, move || of_special(sum))
}

/// `log(x 2^shift)` for the rare branches of other functions.
#[inline(always)]
pub fn shifted<T: Float, B: Backend>(x: Real<T, B>, shift: f64) -> Real<T, B> {
    unusual(x, shift, 1.0.into())
}

/// `factor log(x 2^shift)` for any `x`, for the rare branch of every tier.
#[kernel(helper)]
#[inline(never)]
fn unusual<T: Float, B: Backend>(
    x: Real<T, B>,
    shift: f64,
    factor: DoubleWord<Precise, T, B>,
) -> Real<T, B> {
    let (fraction, exponent) = split(x);
    let natural = near_one_in_two_words(fraction - 1.0).plus_multiple(exponent + shift, &LN_2);
    (x.gt(0.0) & x.is_finite()).select((natural * factor).round(), of_special(x))
}

/// The logarithm of a number that is not both positive and finite.
#[inline(always)]
pub fn of_special<T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    x.eq(0.0).select(f64::NEG_INFINITY, x.lt(0.0).select::<Real<T, B>>(f64::NAN, x))
}

/// The logarithm of a number that is positive, finite and not subnormal.
#[inline(always)]
pub fn log_of_normal<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let (fraction, exponent) = split_normal(x);
    of_parts::<Q, T, B>(fraction - 1.0, exponent)
}

/// `log((1 + f) 2^exponent)`.
#[inline(always)]
pub fn of_parts<Q: Tier, T: Float, B: Backend>(f: Real<T, B>, exponent: Real<T, B>) -> Real<T, B> {
    match Q::PRECISE {
        true => near_one_in_two_words::<Q, T, B>(f).plus_multiple(exponent, &LN_2).round(),
        false => exponent.mul_add(consts::LN_2, near_one::<Q, T, B>(f)),
    }
}

/// [`of_parts`] in two words. Only the precise tier reads or gives a low word, and the one that it
/// gives is up to 6% of the result.
#[inline(always)]
pub fn of_fraction<Q: Tier, T: Float, B: Backend>(
    f: DoubleWord<Q, T, B>,
    exponent: Real<T, B>,
) -> DoubleWord<Q, T, B> {
    if !Q::PRECISE {
        return of_parts::<Q, T, B>(f.high, exponent).into();
    }
    let lost = f.high.mul_add(f.high - 1.0, 1.0) * f.low;
    near_one_in_two_words::<Q, T, B>(f.high).plus_small(lost).plus_multiple(exponent, &LN_2)
}

/// `log(x)` as [`of_fraction`] gives it, for a positive `x` whose reciprocal is normal too.
#[inline(always)]
pub fn of_normal<Q: Tier, T: Float, B: Backend>(x: DoubleWord<Q, T, B>) -> DoubleWord<Q, T, B> {
    let (fraction, exponent) = split_normal(x.high);
    of_fraction(DoubleWord::new(fraction - 1.0, x.low * ratio(fraction, x.high)), exponent)
}

/// `log(1 + x)` likewise, for an `x` that is not negative.
#[inline(always)]
pub fn of_one_plus<Q: Tier, T: Float, B: Backend>(x: DoubleWord<Q, T, B>) -> DoubleWord<Q, T, B> {
    let sum = 1.0 + x.high;
    let (fraction, exponent) = split_normal(sum);
    let factor = ratio(fraction, sum);
    let f = match Q::PRECISE {
        true => DoubleWord::ordered_sum(factor - 1.0, x.high * factor).plus_small(x.low * factor),
        false => x.high.mul_add(factor, factor - 1.0).into(),
    };
    of_fraction(f, exponent)
}

/// `a / b`, if that is a normal power of two.
#[inline(always)]
fn ratio<T: Float, B: Backend>(a: Real<T, B>, b: Real<T, B>) -> Real<T, B> {
    Real::from_bits(linear_bits::<T, B>(0.0) + a.raw_bits() - b.raw_bits())
}

#[inline(always)]
fn near_one<Q: Tier, T: Float, B: Backend>(f: Real<T, B>) -> Real<T, B> {
    (f * f).mul_add(LOG.of::<Q>().at(f), f)
}

/// `log(1 + f)` as `f - f^2/2` and the rest, which is up to 6% of it.
#[inline(always)]
fn near_one_in_two_words<Q: Tier, T: Float, B: Backend>(f: Real<T, B>) -> DoubleWord<Q, T, B> {
    let leading = DoubleWord::<Q, T, B>::fused(-0.5 * f, f, f);
    DoubleWord::new(leading.high, (f * f * f).mul_add(LOG_TAIL.at(f), leading.low))
}

/// `log(fraction 2^exponent)` with the dozen extra bits that an exponential of it needs.
///
/// The series of `2 atanh(s/2)` falls so fast that only its first two terms need two words.
#[inline(always)]
pub fn extended<Q: Tier, T: Float, B: Backend>(
    fraction: Real<T, B>,
    exponent: Real<T, B>,
) -> DoubleWord<Q, T, B> {
    let (f, mean) = (fraction - 1.0, fraction.mul_add(0.5, 0.5));
    if Q::ROUGH {
        let s = f / mean;
        let series = (s * (s * s)).mul_add(LOG_RATIO.of::<Q>().at(s * s), s);
        return exponent.mul_add(consts::LN_2, series).into();
    }
    let inverse = 1.0 / mean;
    let s = f * inverse;
    let s_low = (-0.5 * f).mul_add(s, f - s) * inverse;
    let square = DoubleWord::<Q, T, B>::product(s, s);
    let cube = square * s;

    let Terms(terms, low_words) = LOG_RATIO.of::<Q>().terms::<T>();
    let series = DoubleWord::<Q, T, B>::fused(
        square.high,
        evaluate(&terms[1..], square.high),
        terms[0].into(),
    );
    let sum = DoubleWord::<Q, T, B>::fused(cube.high, series.high, s);
    // The derivative is `1 / (1 - s^2/4)`.
    let lost = (square.high.mul_add(0.0625, 0.25) * square.high).mul_add(s_low, s_low);
    let lost = cube.high.mul_add(series.low + low_words[0], cube.low.mul_add(series.high, lost));
    sum.plus_small(lost).plus_multiple(exponent, &LN_2)
}

/// [`extended`] for a positive finite number in two words.
#[kernel(helper)]
pub fn of_double_word<Q: Tier, T: Float, B: Backend>(
    x: DoubleWord<Q, T, B>,
) -> DoubleWord<Q, T, B> {
    let (fraction, exponent) = split_positive(x.high);
    let logarithm = extended::<Q, T, B>(fraction, exponent);
    if Q::ROUGH { logarithm } else { logarithm.plus_small(x.low / x.high) }
}
