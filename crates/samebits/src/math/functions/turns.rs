//! Sines and cosines of angles in turns and half turns, which reduce exactly.

use crate::math::coefficients::trigonometry::{
    COS_TURNS, SIN_PI, SIN_TURNS, WHOLE_COS_TURNS, WHOLE_SIN_TURNS,
};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{digits, two_to};
use crate::math::polynomial::Polynomial;
use crate::math::quadrant;
use crate::{Backend, Complex, Float, Precise, Real, Tier, kernel};

/// Folds the argument to within a half of zero, where one polynomial serves.
#[kernel(helper)]
pub fn sinpi<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    // A zero has the sign of `x` alone, and adding zero drops any other.
    (rounded_sine::<Q, T, B>(fold(x.abs()).into()) + 0.0).flip_sign(x.raw_bits())
}

/// The sine of the distance from the nearest zero.
#[kernel(helper)]
pub fn cospi<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    rounded_sine(DoubleWord::<Q, T, B>::ordered_sum(Real::from(0.5), -within_one(x).abs()))
}

/// `sin(pi x)` in two words.
#[kernel(helper)]
pub fn sinpi_in_two_words<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> DoubleWord<Q, T, B> {
    let r = fold(x);
    SIN_PI.of::<Q>().double_word(DoubleWord::<Q, T, B>::product(r, r)) * r
}

#[inline(always)]
fn within_one<T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    (0.5 * x).round_ties_even().mul_add(-2.0, x)
}

/// The number from -1/2 to 1/2 that has the same sine.
#[inline(always)]
fn fold<T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let x = within_one(x);
    x.abs().at_most(1.0 - x.abs()).flip_sign(x.raw_bits())
}

#[inline(always)]
fn rounded_sine<Q: Tier, T: Float, B: Backend>(r: DoubleWord<Q, T, B>) -> Real<T, B> {
    if Q::PRECISE {
        // Scaled up, so that the low words of a tiny result do not underflow.
        let lift = two_to(digits::<T>());
        return (SIN_PI.of::<Q>().double_word(r * r) * r.scaled(lift.into())).round()
            * (1.0 / lift);
    }
    // Every tier gives exactly 1 at the peak.
    let r = r.high;
    r * r.abs().eq(0.5).select::<Real<T, B>>(2.0, SIN_PI.of::<Q>().at(r * r))
}

/// Reduces to an eighth of a turn, so that each part is accurate even near its zeros. In the rough
/// tier one pair of polynomials spans the whole turn, which saves all work on quadrants.
#[inline(always)]
pub fn phasor<Q: Tier, T: Float, B: Backend>(turns: Real<T, B>) -> Complex<T, B> {
    let turns = turns - turns.round_ties_even();
    if Q::ROUGH {
        return near_zero(turns, &WHOLE_COS_TURNS, &WHOLE_SIN_TURNS);
    }
    by_quadrants(turns)
}

#[kernel(helper)]
fn by_quadrants<T: Float, B: Backend>(turns: Real<T, B>) -> Complex<T, B> {
    let (quarters, quadrant) = quadrant::nearest(turns, 4.0);
    quadrant::rotate(near_zero(quarters.mul_add(-0.25, turns), &COS_TURNS, &SIN_TURNS), quadrant)
}

/// [`phasor`] of a number in two words, both of which may hold whole turns.
#[inline(always)]
pub fn phasor_of_double_word<T: Float, B: Backend>(
    turns: DoubleWord<Precise, T, B>,
) -> Complex<T, B> {
    let high = turns.high - turns.high.round_ties_even();
    let low = turns.low - turns.low.round_ties_even();
    let (quarters, quadrant) = quadrant::nearest(high + low, 4.0);
    let rest = quarters.mul_add(-0.25, high) + low;
    quadrant::rotate(near_zero(rest, &COS_TURNS, &SIN_TURNS), quadrant)
}

#[inline(always)]
fn near_zero<T: Float, B: Backend>(
    turns: Real<T, B>,
    cos: &Polynomial,
    sin: &Polynomial,
) -> Complex<T, B> {
    let square = turns * turns;
    Complex::new(cos.at(square).mul_add(square, 1.0), sin.at(square) * turns)
}
