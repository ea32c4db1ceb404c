//! The sine integral.

use super::wave;
use crate::math::coefficients::trigonometry::HALF_PI;
use crate::math::coefficients::waves::{SI, SI_COS, SI_FAR, SI_SHIFT, SI_SIN};
use crate::{Backend, Float, Real, Tier, kernel};

/// An odd polynomial near zero. Further out, `pi/2` less a cosine and a sine, with one polynomial
/// for the height of each.
#[kernel(helper)]
pub fn si<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    let square = a * a;
    let near = (a * square).mul_add(SI.of::<Q>().at(square), a);

    let (t, half_pi) = (1.0 / (a + SI_SHIFT), HALF_PI.of::<T>());
    let (sin, cos) = wave::sincos::<Q, T, B>(a, 0.0);
    let ripple = cos.mul_add(SI_COS.of::<Q>().at(t), t * sin * SI_SIN.of::<Q>().at(t));
    let far = ripple.mul_add(-t, half_pi[1]) + half_pi[0];
    a.lt(SI_FAR).select::<Real<T, B>>(near, far).flip_sign(x.raw_bits())
}
