//! The digamma function.

use super::log;
use crate::math::coefficients::digamma::{COT_PI, DIGAMMA_FAR, DIGAMMA_NEAR, FAR, ROOT};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{digits, split_normal, two_to};
use crate::{Backend, Float, Precise, Real, Tier, kernel};

/// Near zero, a polynomial with the function's zero and its two nearest poles factored out. Further
/// out, `log(x - 1/2)` and a series in `1 / (x - 1/2)^2`. Negative arguments are reflected.
#[kernel(helper)]
pub fn digamma<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    let (is_near, shifted) = (a.lt(FAR), a - 0.5);
    // For these constants and a near `a`, the sum is exact wherever `a` has the larger exponent.
    let plus = |constant: f64| DoubleWord::<Q, T, B>::ordered_sum(Real::from(constant), a);
    let poles = plus(1.0) * a;
    // Beyond this the series counts for nothing, and its powers would underflow.
    let bounded = DoubleWord::from(shifted.at_most(two_to(30)));
    let inverse = 1.0 / is_near.select::<DoubleWord<Q, T, B>>(poles, bounded);

    let root = ROOT.of::<T>();
    let distance =
        plus(-root[0]).plus_small((-root[1]).into()).normal().plus_small((-root[2]).into());
    let near = DIGAMMA_NEAR.of::<Q>().double_word(plus(-0.5 * FAR)) * distance * inverse;

    let ((fraction, exponent), z) = (split_normal(shifted), inverse.high * inverse.high);
    let logarithm = log::of_fraction::<Q, T, B>((fraction - 1.0).into(), exponent);
    let far = logarithm.plus_small(z * DIGAMMA_FAR.of::<Q>().at(z));
    let positive: DoubleWord<Q, T, B> = is_near.select(near, far);

    // Below this the result rounds to `-1 / x`.
    let tiny = two_to(-digits::<T>() - 5);
    (!(x.ge(tiny) & x.lt(f64::INFINITY))).rare(positive.round(), move || {
        let term = reflection(a);
        let negative = (positive + DoubleWord::new(term.high, term.low)).round();
        let value: Real<T, B> = x.eq(f64::INFINITY).select(x, negative);
        a.lt(tiny).select(-1.0 / x, value)
    })
}

/// `digamma(-a) - digamma(a) = 1 / a + pi cot(pi a)`, which is NaN at the poles.
#[kernel(helper)]
#[inline(never)]
fn reflection<T: Float, B: Backend>(a: Real<T, B>) -> DoubleWord<Precise, T, B> {
    let r = a - a.round_ties_even();
    let poles = 1.0 / DoubleWord::<Precise, T, B>::from(a) + 1.0 / DoubleWord::from(r);
    (poles + COT_PI.double_word(DoubleWord::product(r, r)) * r).normal()
}
