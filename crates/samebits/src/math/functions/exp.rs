//! Exponentials.

use crate::math::coefficients::exponential::{
    EXP, EXP_TAIL, EXP2, EXP10, EXP10_TAIL, EXPM1, LN_2, LN_10,
};
use crate::math::coefficients::logarithm::LOG10_2;
use crate::math::consts::{self, LOG2_E};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{bias, nearest_power, scale};
use crate::{Backend, Float, Int, Mask, Precise, Real, Tier, kernel};

/// An argument as `n log(2) + r + low`, with `r` exact and within half of `log(2)`.
#[derive(Clone, Copy)]
pub struct Reduced<T: Float, B: Backend> {
    pub n: Real<T, B>,
    /// `2^n`, for an argument that is not [extreme](is_extreme).
    pub power: Real<T, B>,
    pub r: Real<T, B>,
}

impl<T: Float, B: Backend> Reduced<T, B> {
    #[inline(always)]
    pub fn new(x: Real<T, B>) -> Self {
        let (n, power) = nearest_power(x, LOG2_E);
        Self { n, power, r: n.mul_add(-LN_2.of::<T>()[0], x) }
    }

    #[inline(always)]
    pub fn low(self) -> Real<T, B> {
        self.n * -LN_2.of::<T>()[1]
    }

    /// `r + low` in one word. The rough tier has no use for `low`.
    #[inline(always)]
    pub fn remainder<Q: Tier>(self) -> Real<T, B> {
        if Q::ROUGH { self.r } else { self.n.mul_add(-LN_2.of::<T>()[1], self.r) }
    }

    /// `exp(r + low)` in one word.
    #[inline(always)]
    pub fn fraction<Q: Tier>(self) -> Real<T, B> {
        if Q::PRECISE {
            return fraction_in_two_words::<Q, T, B>(self.r, self.low()).round();
        }
        let r = self.remainder::<Q>();
        r.mul_add(EXP.of::<Q>().at(r), 1.0)
    }
}

/// `exp(r + low)` as `1 + r` and the rest, which is up to 7% of it.
#[inline(always)]
fn fraction_in_two_words<Q: Tier, T: Float, B: Backend>(
    r: Real<T, B>,
    low: Real<T, B>,
) -> DoubleWord<Q, T, B> {
    let leading = DoubleWord::<Q, T, B>::ordered_sum(Real::from(1.0), r);
    let rest = (r * r).mul_add(EXP_TAIL.at(r), leading.low);
    DoubleWord::new(leading.high, low.mul_add(leading.high + rest, rest))
}

/// Whether `exp(x)` or its reciprocal comes near the end of the normal numbers, or `x` is NaN.
#[inline(always)]
pub fn is_extreme<T: Float, B: Backend>(x: Real<T, B>) -> Mask<B> {
    !x.abs().lt(f64::from(bias::<T>() - 3) * consts::LN_2)
}

/// `fraction 2^n`, or infinity or zero where the argument `x` was too large to reduce.
#[kernel(helper)]
#[inline(never)]
fn assemble_extreme<T: Float, B: Backend>(
    x: Real<T, B>,
    fraction: Real<T, B>,
    n: Real<T, B>,
) -> Real<T, B> {
    let saturated: Real<T, B> = x.gt(0.0).select(f64::INFINITY, 0.0);
    x.abs().gt(f64::from(2 * bias::<T>())).select(saturated, scale(fraction, n))
}

/// `exp(x) 2^shift` for the rare branches of other functions.
#[kernel(helper)]
#[inline(never)]
pub fn extreme<T: Float, B: Backend>(x: Real<T, B>, shift: f64) -> Real<T, B> {
    let reduced = Reduced::new(x);
    assemble_extreme(x, reduced.fraction::<Precise>(), reduced.n + shift)
}

/// Reduces by multiples of `log(2)`, then takes a polynomial.
#[kernel(helper)]
pub fn exp<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let reduced = Reduced::new(x);
    is_extreme(x).rare(reduced.fraction::<Q>() * reduced.power, move || extreme(x, 0.0))
}

/// The exponential of a number in two words.
#[kernel(inline)]
pub fn of_double_word<Q: Tier, T: Float, B: Backend>(x: DoubleWord<Q, T, B>) -> Real<T, B> {
    let Reduced { n, power, r } = Reduced::new(x.high);
    let low = n.mul_add(-LN_2.of::<T>()[1], x.low);
    let fraction = if Q::PRECISE {
        fraction_in_two_words::<Q, T, B>(r, low).round()
    } else {
        let r = if Q::ROUGH { r } else { r + low };
        r.mul_add(EXP.of::<Q>().at(r), 1.0)
    };
    is_extreme(x.high).rare(fraction * power, move || assemble_extreme(x.high, fraction, n))
}

/// `exp(x)` as a fraction in two words and an exponent, for a result that may be out of range.
#[inline(always)]
pub fn unscaled<Q: Tier, T: Float, B: Backend>(
    x: DoubleWord<Q, T, B>,
) -> (DoubleWord<Q, T, B>, Real<T, B>) {
    let reduced = Reduced::new(x.high);
    let fraction = match Q::ROUGH {
        true => reduced.fraction::<Q>().into(),
        false => fraction_in_two_words(reduced.r, reduced.low() + x.low).normal(),
    };
    (fraction, reduced.n)
}

/// Reduces exactly by whole numbers, then takes a polynomial.
#[kernel(helper)]
pub fn exp2<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let (n, power) = nearest_power(x, 1.0);
    let fraction = exp2_fraction::<Q, T, B>(x - n);
    let extreme = !x.abs().lt(f64::from(bias::<T>() - 1));
    extreme.rare(fraction * power, move || assemble_extreme(x, fraction, n))
}

/// `2^r` for `|r| <= 1/2`.
#[inline(always)]
pub fn exp2_fraction<Q: Tier, T: Float, B: Backend>(r: Real<T, B>) -> Real<T, B> {
    r.mul_add(EXP2.of::<Q>().at(r), 1.0)
}

/// Reduces by multiples of `log10(2)`, then takes a polynomial. In the precise tier, a power of ten
/// that the format holds is exact.
#[kernel(helper)]
pub fn exp10<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let ((n, power), step) = (nearest_power(x, 1.0 / consts::LOG10_2), LOG10_2.of::<T>());
    let r = n.mul_add(-step[0], x);
    let fraction = if Q::PRECISE {
        let slope = LN_10.of::<T>();
        let leading = DoubleWord::<Q, T, B>::fused(r, slope[0].into(), Real::from(1.0));
        let rest = r.mul_add(r.mul_add(EXP10_TAIL.at(r), slope[1]), leading.low);
        leading.high + (n * (-step[1] * consts::LN_10)).mul_add(leading.high + rest, rest)
    } else {
        let r = if Q::ROUGH { r } else { n.mul_add(-step[1], r) };
        r.mul_add(EXP10.of::<Q>().at(r), 1.0)
    };
    let extreme = !x.abs().lt(f64::from(bias::<T>() - 2) * consts::LOG10_2);
    extreme.rare(fraction * power, move || assemble_extreme(x, fraction, n))
}

/// `2^n expm1(r) + (2^n - 1)`.
#[kernel(helper)]
pub fn expm1<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let value = moderate_expm1::<Q, T, B>(x);
    let value = if Q::PRECISE { value.round() } else { value.high };
    // Only the sign of a zero is in doubt.
    let signed = Real::from_bits(value.raw_bits() | (x.raw_bits() & Int::wrap(T::SIGN_BIT)));
    is_extreme(x).rare(signed, move || extreme(x, 0.0) - 1.0)
}

/// `exp(x) - 1` for an argument that is not extreme. Only the precise tier has a low word, which is
/// up to a third of the result.
#[inline(always)]
pub fn moderate_expm1<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> DoubleWord<Q, T, B> {
    let reduced = Reduced::new(x);
    let Reduced { power, r, .. } = reduced;
    if !Q::PRECISE {
        let r = reduced.remainder::<Q>();
        return power.mul_add((r * r).mul_add(EXPM1.of::<Q>().at(r), r), power - 1.0).into();
    }
    let base = DoubleWord::<Q, T, B>::ordered_sum(power, Real::from(-1.0));
    let leading = DoubleWord::<Q, T, B>::fused(power, r, base.high);
    let (square, series) = (power * (r * r), EXPM1.of::<Q>().at(r));
    let slope = square.mul_add(series, leading.high + 1.0);
    let lost = reduced.low().mul_add(slope, leading.low + base.low);
    DoubleWord::new(leading.high, square.mul_add(series, lost))
}
