//! The Bessel functions of orders 0 and 1.

use super::wave::{self, SHRINK};
use crate::math::coefficients::waves::{
    FAR, HEIGHT, J0, J0_DRIFT, J0_HEIGHT, J1_DRIFT, J1_HEIGHT, SHIFT, SINC_DISC,
};
use crate::math::polynomial::Tiered;
use crate::{Backend, Float, Real, Tier, kernel};

/// An even polynomial near zero. Further out, a cosine over `sqrt(x)`, with one polynomial for its
/// height and one for its phase.
#[kernel(helper)]
pub fn j0<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    let far = times_root::<Q, T, B>(a, 0.25, &J0_HEIGHT, &J0_DRIFT) / a.sqrt();
    a.lt(FAR).select(wave::near::<Q, T, B>(a, &J0), far)
}

/// As [`j0`], with the polynomial of [`sinc_disc`] near zero.
#[kernel(helper)]
pub fn j1<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    let near = 0.5 * a * wave::near::<Q, T, B>(a, &SINC_DISC);
    let far = times_root::<Q, T, B>(a, 0.75, &J1_HEIGHT, &J1_DRIFT) / a.sqrt();
    a.lt(FAR).select::<Real<T, B>>(near, far).flip_sign(x.raw_bits())
}

/// An even polynomial near zero. Further out, the wave of [`j1`] over `x sqrt(x) / 2`.
#[kernel(helper)]
pub fn sinc_disc<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    let top = times_root::<Q, T, B>(a, 0.75, &J1_HEIGHT, &J1_DRIFT) * (2.0 * SHRINK);
    a.lt(FAR).select(wave::near::<Q, T, B>(a, &SINC_DISC), top / (a * SHRINK * a.sqrt()))
}

/// A Bessel function times `sqrt(x)`, from `FAR` on.
#[inline(always)]
fn times_root<Q: Tier, T: Float, B: Backend>(
    x: Real<T, B>,
    lag: f64,
    height: &Tiered,
    drift: &Tiered,
) -> Real<T, B> {
    let (t, limit) = (1.0 / (x + SHIFT), HEIGHT.of::<T>());
    let cos = wave::cos::<Q, T, B>(x, lag, t * drift.of::<Q>().at(t));
    let (square, series) = (t * t, height.of::<Q>().at(t));
    match Q::ROUGH {
        true => cos * square.mul_add(series, limit[0]),
        false => cos.mul_add(limit[0], cos * square.mul_add(series, limit[1])),
    }
}
