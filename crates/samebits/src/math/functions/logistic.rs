//! The logistic function, and sums of numbers that are given by their logarithms.

use super::{exp, log};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{bias, digits, min_normal, power_of_two, scale, two_to};
use crate::{Backend, Float, Precise, Real, Tier, kernel};

/// `1 / (1 + exp(-x))`, in two words.
#[kernel(helper)]
pub fn expit<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let (fraction, n) = exp::unscaled::<Q, T, B>((-x).into());
    let usual = DoubleWord::from(1.0).rounded_quotient(fraction.scaled(power_of_two(n)) + 1.0);
    exp::is_extreme(x).rare(usual, move || exp::extreme(x, 0.0).at_most(1.0))
}

/// `larger + log(1 + exp(smaller - larger))`, in two words.
#[kernel(helper)]
pub fn logaddexp<Q: Tier, T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
    let (larger, smaller) = (x.at_least(y), y.at_most(x));
    let difference = DoubleWord::<Q, T, B>::sum(smaller, -larger);
    // Terms that far apart are common, and most often the smaller one counts for nothing.
    let apart = exp::is_extreme(difference.high);
    let near: DoubleWord<Q, T, B> = apart.select(DoubleWord::from(0.0), difference);
    let (fraction, n) = exp::unscaled(near);
    // A small ratio is its own logarithm, whose series would underflow, which is slow.
    let (ratio, small) = (fraction.scaled(power_of_two(n)), n.lt(f64::from(-digits::<T>() - 5)));
    let logarithm = log::of_one_plus(small.select(DoubleWord::from(0.0), ratio));
    let sum = small.select::<DoubleWord<Q, T, B>>(ratio, logarithm) + DoubleWord::from(larger);

    let tiny = larger.abs().lt(min_normal::<T>() * two_to(digits::<T>() + 10));
    let usual = apart.select(larger, sum.round());
    ((apart & tiny) | difference.high.is_nan()).rare(usual, move || unusual_sum(x, y))
}

/// For equal infinities, NaN, or a result near underflow, which is `larger + exp(smaller)`.
#[kernel(helper)]
#[inline(never)]
fn unusual_sum<T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Real<T, B> {
    let (larger, smaller) = (x.at_least(y), y.at_most(x));
    let bounded = smaller.at_least(f64::from(-bias::<T>()));
    let (fraction, n) = exp::unscaled::<Precise, T, B>(bounded.into());
    let lift = 2 * digits::<T>();
    let term = fraction.scaled(scale(Real::from(1.0), n + f64::from(lift)));
    let sum = (term + DoubleWord::from(larger * two_to(lift))).round() * two_to(-lift);
    x.eq(y).select(x, sum)
}
