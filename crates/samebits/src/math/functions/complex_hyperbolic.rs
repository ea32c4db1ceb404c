//! The complex hyperbolic functions, and the trigonometric ones, which are those of `i z`.
//!
//! Each family has one body that is not inlined, so that a program compiles it once.

use super::exp::{self, Reduced};
use super::hyperbolic::moderate_mean;
use super::sincos::{on_circle, on_circle_in_two_words};
use crate::backend::inlined;
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{bias, scale, split};
use crate::{Backend, Complex, Float, Precise, Real, Tier, kernel};

inlined! {
    pub fn csinh<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> =
        sinh_or_cosh::<Q, T, B>(z, Parity::Odd);
    pub fn ccosh<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> =
        sinh_or_cosh::<Q, T, B>(z, Parity::Even);
    pub fn csin<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> =
        swap(csinh::<Q, T, B>(swap(z)));
    pub fn ccos<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> =
        ccosh::<Q, T, B>(z.mul_i());
    pub fn ctan<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> =
        swap(ctanh::<Q, T, B>(swap(z)));

    /// `i conj(z)`. For an odd function that is real on the real axis, `-i f(i z)` is `f` between
    /// two of these.
    pub fn swap<T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> = Complex::new(z.im, z.re);
}

#[derive(Clone, Copy)]
enum Parity {
    Odd,
    Even,
}

impl Parity {
    /// Which of `sinh(x)` and `cosh(x)` goes with the real part, and which with the imaginary one.
    #[inline(always)]
    fn order<V>(self, sinh: V, cosh: V) -> (V, V) {
        match self {
            Self::Odd => (sinh, cosh),
            Self::Even => (cosh, sinh),
        }
    }
}

/// `sinh(x) cos(y) + i cosh(x) sin(y)`, or `cosh(x) cos(y) + i sinh(x) sin(y)`.
#[kernel(helper)]
#[inline(never)]
fn sinh_or_cosh<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>, parity: Parity) -> Complex<T, B> {
    let point = on_circle::<Q, T, B>(z.im);
    let sinh = moderate_mean::<Q, T, B>(z.re.abs(), -1.0).flip_sign(z.re.raw_bits());
    let (first, second) = parity.order(sinh, moderate_mean::<Q, T, B>(z.re.abs(), 1.0));
    let usual = Complex::new(first * point.re, second * point.im);
    (exp::is_extreme(z.re) | !z.im.is_finite()).rare(usual, move || extreme(z, point, parity))
}

/// For an extreme `x`, or a `y` that is not finite. Each part is scaled after its product, and a
/// factor that is zero prevails over NaN, as C's Annex G has it.
#[kernel(helper)]
#[inline(never)]
fn extreme<T: Float, B: Backend>(
    z: Complex<T, B>,
    point: Complex<T, B>,
    parity: Parity,
) -> Complex<T, B> {
    let reduced = Reduced::new(z.re.abs().at_most(f64::from(2 * bias::<T>())));
    let cosh = reduced.fraction::<Precise>();
    let part = |factor: Real<T, B>, wave: Real<T, B>| {
        let (fraction, exponent) = split(wave);
        let value = scale(fraction * factor, reduced.n - 1.0 + exponent);
        let zero = Real::from(0.0).flip_sign(factor.to_bits() ^ wave.to_bits());
        (factor.eq(0.0) | wave.eq(0.0)).select::<Real<T, B>>(zero, value)
    };
    let sinh: Real<T, B> = z.re.eq(0.0).select(z.re, cosh.copysign(z.re));
    let (first, second) = parity.order(sinh, cosh);
    let aimless = z.re.is_infinite() & !z.im.is_finite();
    let re: Real<T, B> = aimless.select(first * f64::INFINITY, part(first, point.re));
    Complex::new(re, part(second, point.im))
}

/// `(e (e + 2) + 4 i (e + 1) sin(y) cos(y)) / (e^2 + 4 (e + 1) cos(y)^2)` for `e = expm1(2 |x|)`,
/// in two words. Nothing cancels, even at a pole.
#[kernel(helper)]
#[inline(never)]
pub fn ctanh<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> {
    let (x, y) = (z.re.abs(), z.im.abs());
    let (cos, sin): (DoubleWord<Q, T, B>, _) = on_circle_in_two_words(y);
    let e = exp::moderate_expm1::<Q, T, B>(x + x).normal();
    let weighted = (e + 1.0).scaled(Real::from(4.0)) * cos;
    // The remainder of a subnormal number's quotient would underflow.
    let inverse = 1.0 / (e * e + weighted * cos);
    let usual = Complex::new((e * (e + 2.0) * inverse).round(), (weighted * sin * inverse).round());
    // Beyond this the real part rounds to 1.
    let saturated = if T::SINGLE { 16.0 } else { 20.0 };
    let value = (!(x.lt(saturated) & y.is_finite())).rare(usual, move || {
        let value = Complex::new(1.0, exp::extreme(-2.0 * x, 2.0) * (sin * cos).round());
        let on_axis = |part: Real<T, B>| part.eq(0.0).select::<Real<T, B>>(0.0, f64::NAN);
        let undefined = Complex::new(on_axis(x), on_axis(y));
        let special = x.is_infinite().select::<Complex<T, B>>(Complex::new(1.0, 0.0), undefined);
        (x.is_nan() | !y.is_finite()).select(special, value)
    });
    Complex::new(value.re.flip_sign(z.re.raw_bits()), value.im.flip_sign(z.im.to_bits()))
}
