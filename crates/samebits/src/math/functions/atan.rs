//! The inverse tangent.

use crate::math::coefficients::trigonometry::{ATAN, ATAN_TO_HALF, HALF_PI};
use crate::math::consts::FRAC_PI_2;
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{bias, digits, min_normal, two_to};
use crate::{Backend, Float, Precise, Real, Tier, kernel};

/// The angle of the point `(1, x)`.
#[kernel(helper)]
pub fn atan<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    angle::<Q, T, B>(x, Real::from(1.0))
}

/// A polynomial in the smaller coordinate over the larger, added to the nearest axis.
#[kernel(helper)]
pub fn atan2<Q: Tier, T: Float, B: Backend>(y: Real<T, B>, x: Real<T, B>) -> Real<T, B> {
    angle::<Q, T, B>(y, x)
}

#[kernel(inline)]
pub fn angle<Q: Tier, T: Float, B: Backend>(y: Real<T, B>, x: Real<T, B>) -> Real<T, B> {
    let (small, large) = (y.abs().at_most(x.abs()), x.abs().at_least(y.abs()));
    let (sense, axis) = nearest_axis(y, x);
    let angle = if Q::PRECISE {
        let (arc, quarters) = from_axis_or_diagonal::<Q, T, B>(small, large);
        arc.scaled(sense).plus_multiple(quarters.mul_add(sense, axis), &HALF_PI).round()
    } else {
        let t = small / large;
        let square = t * t;
        (t * square).mul_add(ATAN.of::<Q>().at(square), t).mul_add(sense, axis * FRAC_PI_2)
    };
    // Zeros and infinities leave no quotient. They lie on an axis, or on a diagonal.
    let angle = angle.is_nan().rare(angle, move || {
        let diagonal = small.eq(f64::INFINITY).select(sense.mul_add(0.5, axis), axis);
        (x.is_nan() | y.is_nan()).select(f64::NAN, FRAC_PI_2 * diagonal)
    });
    angle.flip_sign(y.raw_bits())
}

/// The angle of a finite point other than the origin, as an arc in two words, and the multiple of
/// half a quarter turn that it starts from.
#[inline(always)]
pub fn arc_and_quarters<T: Float, B: Backend>(
    y: Real<T, B>,
    x: Real<T, B>,
) -> (DoubleWord<Precise, T, B>, Real<T, B>) {
    let (small, large) = (y.abs().at_most(x.abs()), x.abs().at_least(y.abs()));
    let (sense, axis) = nearest_axis(y, x);
    let (arc, quarters) = from_axis_or_diagonal::<Precise, T, B>(small, large);
    let arc = arc.normal().scaled(sense.flip_sign(y.raw_bits()));
    (arc, quarters.mul_add(sense, axis).flip_sign(y.raw_bits()))
}

/// 1 or -1 as the angle's magnitude grows or shrinks when the point leaves the nearest axis, and the
/// quarter turns to that axis.
#[inline(always)]
fn nearest_axis<T: Float, B: Backend>(y: Real<T, B>, x: Real<T, B>) -> (Real<T, B>, Real<T, B>) {
    let steep = y.abs().gt(x.abs());
    let sense = steep.select::<Real<T, B>>(-1.0, 1.0).flip_sign(x.raw_bits());
    (sense, steep.select(1.0, 1.0 - sense))
}

/// `atan(small / large)` as an arc from the nearer of the axis and the diagonal, and the quarter
/// turns to that line.
#[kernel(inline)]
fn from_axis_or_diagonal<Q: Tier, T: Float, B: Backend>(
    small: Real<T, B>,
    large: Real<T, B>,
) -> (DoubleWord<Q, T, B>, Real<T, B>) {
    // The quotient's remainder must not underflow, nor the divisor's reciprocal.
    let huge = large.gt(two_to(bias::<T>() - 3));
    let tiny = small.lt(min_normal::<T>() * two_to(digits::<T>() + 2));
    let (small, large) = (tiny | huge).rare((small, large), move || {
        let lift = two_to(2 * digits::<T>() + 12);
        let factor: Real<T, B> = large.lt(lift).select(lift, 1.0);
        let factor: Real<T, B> = huge.select(0.125, factor);
        (small * factor, large * factor)
    });

    let diagonal = small.gt(0.5 * large);
    let top: Real<T, B> = diagonal.select(small - large, small);
    let t = DoubleWord::from(top)
        / DoubleWord::<Q, T, B>::ordered_sum(large, diagonal.select(small, 0.0));
    let square = t.high * t.high;
    let tail = (t.high * square).mul_add(ATAN_TO_HALF.at(square), (-square).mul_add(t.low, t.low));
    (DoubleWord::new(t.high, tail), diagonal.select(0.5, 0.0))
}
