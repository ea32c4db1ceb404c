//! The inverses of the complex trigonometric and hyperbolic functions.
//!
//! Each is computed in the first quadrant and given its signs last, so the sign of a zero chooses
//! the side of a branch cut, as in C's Annex G. Each family has one body that is not inlined.

use super::atan::angle;
use super::complex::norm_less_one;
use super::complex_hyperbolic::swap;
use super::complex_product::extreme_quotient;
use super::inverse_hyperbolic::moderate_asinh;
use super::{log, roots};
use crate::backend::inlined;
use crate::math::consts::FRAC_PI_2;
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{digits, two_to};
use crate::{Backend, Complex, Fast, Float, Mask, Real, Tier, kernel};

inlined! {
    pub fn casin<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> =
        with_signs(arc::<Q, T, B>(z, Inverse::Sine), z);
    pub fn casinh<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> =
        swap(casin::<Q, T, B>(swap(z)));
    pub fn cacos<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> = {
        let w = arc::<Q, T, B>(z, Inverse::Cosine);
        Complex::new(w.re, -w.im.copysign(z.im))
    };
    pub fn cacosh<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> = {
        let w = arc::<Q, T, B>(z, Inverse::Cosine);
        Complex::new(w.im, w.re.copysign(z.im))
    };
    pub fn catan<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> =
        swap(catanh::<Q, T, B>(swap(z)));

    fn with_signs<T: Float, B: Backend>(w: Complex<T, B>, signs: Complex<T, B>) -> Complex<T, B> =
        Complex::new(w.re.copysign(signs.re), w.im.copysign(signs.im));

    /// Whether 1 counts for nothing beside `x + i y`, or either is NaN.
    fn is_huge<T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Mask<B> =
        !(x + y).lt(two_to(digits::<T>() + 2));
    /// Whether `x + i y` is so near the branch point 1 that `y^2` counts for nothing, or underflows.
    fn is_at_one<T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> Mask<B> =
        x.eq(1.0) & y.lt(two_to(-digits::<T>() - 2));
}

#[derive(Clone, Copy)]
enum Inverse {
    Sine,
    Cosine,
}

/// The magnitudes of the parts of `asin(z)` or `acos(z)`, in two words.
///
/// If `sin(u + i v) = x + i y`, then `sinh(v) + i cos(u) = sqrt(x^2 + y^2 - 1 + 2 i y)`, and
/// `tan(u) = x / (cosh(v) cos(u))`.
#[kernel(helper)]
#[inline(never)]
fn arc<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>, inverse: Inverse) -> Complex<T, B> {
    let (x, y, one) = (z.re.abs(), z.im.abs(), Real::from(1.0));
    let square = DoubleWord::<Q, T, B>::product(y, y);
    let excess = (DoubleWord::sum(x, -one) * DoubleWord::sum(x, one) + square).normal();
    let inside = excess.high.lt(0.0);
    let modulus = (excess * excess + square.scaled(Real::from(4.0))).sqrt();
    let large = (modulus + excess.scaled(inside.select(-1.0, 1.0))).scaled(Real::from(0.5)).sqrt();
    // The remainder of a subnormal number's quotient would underflow.
    let small = (1.0 / large) * y;
    let (sinh, cos): (DoubleWord<Q, T, B>, DoubleWord<Q, T, B>) =
        inside.select((small, large), (large, small));
    let (v, cosh) = moderate_asinh::<Q, T, B>(sinh.round());

    let unusual = is_huge(x, y) | is_at_one(x, y);
    let (v, adjacent) = unusual.rare((v, (cosh * cos).round()), move || unusual_arc(x, y));
    let (rise, run) = match inverse {
        Inverse::Sine => (x, adjacent),
        Inverse::Cosine => (adjacent, z.re),
    };
    Complex::new(angle::<Q, T, B>(rise, run), v)
}

/// `v` and `cosh(v) cos(u)` of [`arc`], far out or at the branch point.
#[kernel(helper)]
#[inline(never)]
fn unusual_arc<T: Float, B: Backend>(x: Real<T, B>, y: Real<T, B>) -> (Real<T, B>, Real<T, B>) {
    let v = log::shifted(roots::length::<Fast, T, B>(0.5 * x, 0.5 * y), 2.0);
    // On the imaginary axis, the angle is known even if `y` is NaN.
    let adjacent: Real<T, B> = x.eq(0.0).select(1.0, y);
    is_at_one(x, y).select((y.sqrt(), y.sqrt()), (v, adjacent))
}

/// `log(1 + 4 x / ((1 - x)^2 + y^2)) / 4 + i atan2(2 y, 1 - x^2 - y^2) / 2`.
#[kernel(helper)]
#[inline(never)]
pub fn catanh<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> {
    let (x, y) = (z.re.abs(), z.im.abs());
    let gap = DoubleWord::<Q, T, B>::sum(Real::from(1.0), -x);
    let u = DoubleWord::from(4.0 * x) / (gap * gap + DoubleWord::product(y, y));
    let (small, large) = (x.at_most(y), y.at_least(x));
    let excess = match Q::ROUGH {
        true => y.mul_add(y, x.mul_add(x, -1.0)),
        false => norm_less_one(small, large, Real::from(1.0)),
    };
    // The subtraction keeps a zero positive.
    let im = 0.5 * angle::<Q, T, B>(y + y, 0.0 - excess);
    let usual = Complex::new(0.25 * log::of_one_plus(u).round(), im);
    with_signs((is_huge(x, y) | is_at_one(x, y)).rare(usual, move || unusual_atanh(x, y, im)), z)
}

/// `1 / z + i pi / 2` far out, and `log(2 / y) / 2 + i im` at the branch point.
#[kernel(helper)]
#[inline(never)]
fn unusual_atanh<T: Float, B: Backend>(
    x: Real<T, B>,
    y: Real<T, B>,
    im: Real<T, B>,
) -> Complex<T, B> {
    let re = extreme_quotient(Complex::new(1.0, 0.0), Complex::new(x, y)).re;
    let far = Complex::new(
        x.eq(0.0).select::<Real<T, B>>(0.0, re),
        (y.is_nan() | (x.is_nan() & y.is_finite())).select::<Real<T, B>>(f64::NAN, FRAC_PI_2),
    );
    is_at_one(x, y).select(Complex::new(-0.5 * log::shifted(y, -1.0), im), far)
}
