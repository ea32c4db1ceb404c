//! The point on the unit circle, for an angle in turns.

use super::coefficients::{COS_TURNS, ROUGH_COS_TURNS, ROUGH_SIN_TURNS, SIN_TURNS};
use super::polynomial::Coefficients;
use super::quadrant;
use crate::{Backend, Complex, Float, Real, kernel};

/// Reduces exactly to an eighth of a turn, so that each part is accurate even near its zeros.
#[kernel(helper)]
pub fn precise<T: Float, B: Backend>(turns: Real<T, B>) -> Complex<T, B> {
    let turns = turns - turns.round_ties_even();
    let (quarters, quadrant) = quadrant::nearest(turns, 4.0);
    quadrant::rotate(near_zero(quarters.mul_add(-0.25, turns), &COS_TURNS, &SIN_TURNS), quadrant)
}

/// One pair of polynomials spans the whole turn, which saves all work on quadrants.
#[inline(always)]
pub fn rough<T: Float, B: Backend>(turns: Real<T, B>) -> Complex<T, B> {
    near_zero(turns - turns.round_ties_even(), &ROUGH_COS_TURNS, &ROUGH_SIN_TURNS)
}

#[inline(always)]
fn near_zero<T: Float, B: Backend>(
    turns: Real<T, B>,
    cos: &Coefficients,
    sin: &Coefficients,
) -> Complex<T, B> {
    let square = turns * turns;
    Complex::new(cos.at(square).mul_add(square, 1.0), sin.at(square) * turns)
}
