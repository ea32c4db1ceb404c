//! The Bessel functions of any whole order.

use super::bessel;
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{bias, digits, two_to};
use crate::{Backend, Float, I32, Mask, Precise, Real, Tier, kernel};

/// Time grows with the order, so higher ones are not computed.
const HIGHEST_ORDER: f64 = 16384.0;

/// Above the highest order, an `x` below this share of it gives less than `2^-1300`, by Kapteyn's
/// inequality.
const VANISHING: f64 = 0.85;

/// An order `k`, and the terms `k` and `k + 1` of a solution of Bessel's recurrence.
type Terms<Q, T, B> = (Real<T, B>, DoubleWord<Q, T, B>, DoubleWord<Q, T, B>);

/// Runs the recurrence upwards from `j0` and `j1`, in two words. Where `x < n` the function decays
/// and that is unstable, so it follows a growing solution instead, and [`decaying`] converts it.
#[kernel(helper)]
pub fn jn<Q: Tier, T: Float, B: Backend>(n: I32<B>, x: Real<T, B>) -> Real<T, B> {
    let (a, order) = (x.abs(), n.to_real::<T>().abs());
    let too_high = order.gt(HIGHEST_ORDER);
    let decays = a.lt(order) & order.gt(1.0) & !too_high;

    // The growing solution starts so low that it overflows only if the result is zero.
    let low = two_to(-bias::<T>() / 2);
    let (j0, j1) = first_orders(a);
    let (first, second): (Real<T, B>, Real<T, B>) = decays.select((j1 * -low, j0 * low), (j0, j1));
    // An infinite `x` would make the low word NaN.
    let factor = 2.0 / DoubleWord::<Q, T, B>::from(a.at_most(two_to(100)));
    let last: Real<T, B> = too_high.select(0.0, order - 1.0);
    let terms = Mask::repeat_while(
        (Real::from(0.0), DoubleWord::from(first), DoubleWord::from(second)),
        move |(k, _, term): Terms<Q, T, B>| k.lt(last) & term.high.is_finite(),
        move |terms| step(terms, factor),
    );

    let wronskian = j0.mul_add(j0, j1 * j1) * low;
    let value: Real<T, B> =
        decays.select(wronskian * decaying(terms, factor, decays), terms.2.round());
    let vanishes = a.lt(VANISHING * order) | a.eq(f64::INFINITY);
    let value: Real<T, B> = too_high.select(vanishes.select::<Real<T, B>>(0.0, f64::NAN), value);
    let flips = (n & 1).eq(1) & (n.lt(0) ^ x.is_sign_negative());
    n.eq(0).select(j0, flips.select::<Real<T, B>>(-value, value))
}

/// Precise in every tier, because their errors grow severalfold where `x` is near the order.
#[kernel(helper)]
#[inline(never)]
fn first_orders<T: Float, B: Backend>(x: Real<T, B>) -> (Real<T, B>, Real<T, B>) {
    (bessel::j0::<Precise, T, B>(x), bessel::j1::<Precise, T, B>(x))
}

/// `p(k + 1) = k factor p(k) - p(k - 1)`, where `factor` is `2 / x`.
#[inline(always)]
fn step<Q: Tier, T: Float, B: Backend>(
    (k, before, term): Terms<Q, T, B>,
    factor: DoubleWord<Q, T, B>,
) -> Terms<Q, T, B> {
    let k = k + 1.0;
    (k, term, factor * k * term - before)
}

/// The solution that decays, and has a Wronskian of 1 with the growing solution `p`, at the order
/// `n` of the later of `terms`. That is the sum of `p(n) / (p(k) p(k + 1))` from `k = n` on.
#[kernel(helper)]
fn decaying<Q: Tier, T: Float, B: Backend>(
    terms: Terms<Q, T, B>,
    factor: DoubleWord<Q, T, B>,
    wanted: Mask<B>,
) -> Real<T, B> {
    let start = terms.2.round();
    let (_, sum, _) = Mask::repeat_while(
        (terms, Real::<T, B>::from(0.0), wanted),
        |(_, _, active)| active,
        move |(terms, sum, _)| {
            let terms = step(terms, factor);
            let part = start / terms.1.round() / terms.2.round();
            // After an overflow the part is zero or NaN.
            let counts = part.gt(sum * two_to(-digits::<T>() - 1));
            (terms, counts.select(sum + part, sum), counts)
        },
    );
    sum
}
