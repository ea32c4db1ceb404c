//! The tangent.

use crate::math::coefficients::trigonometry::COT;
use crate::math::double_word::DoubleWord;
use crate::math::quadrant;
use crate::{Backend, Float, Real, Tier, kernel};

/// Reduces to `r` within an eighth of a turn. The series of `r / tan(r)` converges quickly, and one
/// division then serves both even and odd quadrants.
#[kernel(helper)]
pub fn tan<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let (r, quadrant) = quadrant::reduce::<Q, T, B>(x.abs());
    let odd = quadrant::is_odd::<T, B>(quadrant);
    let square = r.high * r.high;
    let series = COT.of::<Q>().at(square);
    let quotient = if Q::PRECISE {
        let lost = (r.high + r.high).mul_add(r.low, r.high.mul_add(r.high, -square));
        let ratio = DoubleWord::<Q, T, B>::fused(square, series, Real::from(1.0));
        let (r, ratio) = (r.normal(), DoubleWord::new(ratio.high, lost.mul_add(series, ratio.low)));
        let (top, bottom): (DoubleWord<Q, T, B>, DoubleWord<Q, T, B>) =
            odd.select((ratio, r), (r, ratio));
        (top / bottom).round()
    } else {
        let ratio = square.mul_add(series, 1.0);
        let (top, bottom): (Real<T, B>, Real<T, B>) = odd.select((ratio, r.high), (r.high, ratio));
        top / bottom
    };
    quotient.flip_sign(x.raw_bits() ^ (quadrant << T::SIGN_BIT.ilog2()))
}
