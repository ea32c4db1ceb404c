//! Complex roots, exponentials and logarithms, with the special values of C's Annex G.

use super::atan::angle;
use super::complex_product::is_infinite;
use super::exp::{self, Reduced};
use super::log;
use super::roots::{length, needs_scaling, scaling};
use super::sincos::on_circle;
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{bias, power_of_two, scale, split, split_normal};
use crate::{Backend, Complex, Float, Precise, Real, Rough, Tier, kernel};

#[kernel(helper)]
pub fn cabs<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Real<T, B> {
    length::<Q, T, B>(z.re, z.im)
}

#[kernel(helper)]
pub fn carg<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Real<T, B> {
    angle::<Q, T, B>(z.im, z.re)
}

#[kernel(helper)]
pub fn cis<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Complex<T, B> {
    on_circle::<Q, T, B>(x)
}

/// The larger part is `sqrt((|re| + |z|) / 2)`, in which nothing cancels. The other follows by
/// division.
#[kernel(helper)]
pub fn csqrt<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> {
    let (usual, height) = (larger_part(z), z.im.abs());
    let (large, small) =
        needs_scaling(z.norm_sqr()).rare((usual, height / (usual + usual)), move || {
            let exponent = scaling(z.norm_sqr());
            let finite = larger_part(z * power_of_two(exponent)) * power_of_two(-0.5 * exponent);
            let large: Real<T, B> = is_infinite(z).select(f64::INFINITY, finite);
            (large, (large.eq(0.0) | height.is_infinite()).select(height, height / (large + large)))
        });
    let (re, im): (Real<T, B>, Real<T, B>) = z.re.lt(0.0).select((small, large), (large, small));
    Complex::new(re, im.copysign(z.im))
}

#[inline(always)]
fn larger_part<T: Float, B: Backend>(z: Complex<T, B>) -> Real<T, B> {
    (0.5 * (z.re.abs() + z.norm_sqr().sqrt())).sqrt()
}

/// `exp(re) cis(im)`. Near the ends of the range, each part is scaled after the product.
#[kernel(helper)]
pub fn cexp<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> {
    // The errors of a fast exponential and a fast sine would add up to more than the bound.
    let (reduced, point) = (Reduced::new(z.re), on_circle::<Q, T, B>(z.im));
    let modulus = reduced.fraction::<Q::Pick<Precise, Precise, Rough, Rough>>() * reduced.power;
    exp::is_extreme(z.re).rare(point * modulus, move || {
        let limit = f64::from(2 * bias::<T>());
        let reduced = Reduced::new(z.re.clamp(-limit, limit));
        let modulus = reduced.fraction::<Precise>();
        let part = |x: Real<T, B>| {
            let (fraction, exponent) = split(x);
            scale(fraction * modulus, reduced.n + exponent)
        };
        let value =
            Complex::new(part(point.re), z.im.eq(0.0).select::<Real<T, B>>(z.im, part(point.im)));
        let aimless = z.re.gt(0.0).select(Complex::new(z.re, f64::NAN), Complex::new(0.0, 0.0));
        (z.re.is_infinite() & !z.im.is_finite()).select::<Complex<T, B>>(aimless, value)
    })
}

/// `log(|z|^2) / 2 + i arg(z)`.
#[kernel(helper)]
pub fn clog<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> {
    let extreme = needs_scaling(z.norm_sqr());
    let (scaled, shift) = extreme.rare((z, Real::from(0.0)), move || {
        let exponent = scaling(z.norm_sqr());
        (z * power_of_two(exponent), exponent)
    });
    let (fraction, exponent) = split_normal(scaled.norm_sqr());
    let (re, im) = (scaled.re.abs(), scaled.im.abs());
    let (small, large) = (re.at_most(im), im.at_least(re));
    let f = match Q::ROUGH {
        true => exponent
            .eq(0.0)
            .select((large - 1.0).mul_add(large + 1.0, small * small), fraction - 1.0),
        false => norm_less_one(small, large, power_of_two(-exponent)),
    };
    let usual = 0.5 * log::of_parts::<Q, T, B>(f, shift.mul_add(-2.0, exponent));
    let re = extreme.rare(usual, move || {
        let norm: Real<T, B> = is_infinite(z).select(f64::INFINITY, scaled.norm_sqr());
        (norm.gt(0.0) & norm.is_finite()).select(usual, log::of_special(norm))
    });
    Complex::new(re, angle::<Q, T, B>(z.im, z.re))
}

/// `(small^2 + large^2) factor - 1`, accurate however much cancels on the unit circle.
#[inline(always)]
pub fn norm_less_one<T: Float, B: Backend>(
    small: Real<T, B>,
    large: Real<T, B>,
    factor: Real<T, B>,
) -> Real<T, B> {
    let lesser = DoubleWord::<Precise, T, B>::product(small, small * factor);
    let greater = DoubleWord::<Precise, T, B>::product(large, large * factor);
    // Shared so that both subtractions are exact.
    let share: Real<T, B> = lesser.high.ge(0.125).select(0.25, 0.0);
    let share: Real<T, B> = lesser.high.ge(0.25).select(0.5, share);
    let high = DoubleWord::<Precise, T, B>::sum(greater.high - (1.0 - share), lesser.high - share);
    let low = DoubleWord::<Precise, T, B>::sum(greater.low, lesser.low);
    (high.high + low.high) + (high.low + low.low)
}
