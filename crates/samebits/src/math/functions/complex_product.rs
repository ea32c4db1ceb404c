//! Complex products and quotients.
//!
//! Each takes the textbook formula, and repeats it apart from the exponents if it left the range.

use crate::math::double_word::DoubleWord;
use crate::math::exponent::{digits, min_normal, power_of_two, scale, split, two_to};
use crate::{Backend, Complex, Float, Mask, Precise, Real, Tier, kernel};

/// A fraction and an exponent.
type Split<T, B> = (Real<T, B>, Real<T, B>);
type SplitDoubleWord<T, B> = (DoubleWord<Precise, T, B>, Real<T, B>);

/// The precise tier keeps each part accurate when its two products cancel.
#[kernel(helper)]
pub fn cmul<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>, w: Complex<T, B>) -> Complex<T, B> {
    if !Q::PRECISE {
        return z * w;
    }
    let product = moderate_product::<Q, T, B>(z, w);
    (!is_finite(product)).rare(product, move || {
        let [re, im] = split_product(z, w);
        let finite = Complex::new(scale(re.0.high, re.1), scale(im.0.high, im.1));
        // C's Annex G: an infinity stays one, even where the textbook formula meets NaN.
        let recovered = direction(z) * direction(w) * f64::INFINITY;
        let lost = (is_infinite(z) | is_infinite(w)) & !is_infinite(z * w);
        (is_finite(z) & is_finite(w)).select(finite, lost.select::<Complex<T, B>>(recovered, z * w))
    })
}

/// [`cmul`] where nothing overflows.
#[inline(always)]
pub fn moderate_product<Q: Tier, T: Float, B: Backend>(
    z: Complex<T, B>,
    w: Complex<T, B>,
) -> Complex<T, B> {
    if !Q::PRECISE {
        return z * w;
    }
    let [re, im] = accurate_product::<Q, T, B>(z, w);
    Complex::new(re.high, im.high)
}

/// `z conj(w) / |w|^2`, with one division.
#[kernel(helper)]
pub fn cdiv<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>, w: Complex<T, B>) -> Complex<T, B> {
    let [re, im] = if Q::PRECISE {
        accurate_product::<Q, T, B>(z, w.conj())
    } else {
        let top = z * w.conj();
        [top.re.into(), top.im.into()]
    };
    let norm = norm::<Q, T, B>(w);
    let quotient = Complex::new(re.rounded_quotient(norm), im.rounded_quotient(norm));

    let least = min_normal::<T>() * two_to(2 * digits::<T>());
    let (re, im) = (re.high.abs(), im.high.abs());
    let top = if Q::PRECISE { re.at_most(im) } else { re + im };
    // The norm's reciprocal must be normal too.
    let finite = norm.high.mul_add(8.0, (quotient.re + quotient.im).abs()).is_finite();
    (!(finite & top.at_most(norm.high).ge(least))).rare(quotient, move || {
        // Most often nothing underflowed, and a part is simply zero.
        let tiny = |x: Real<T, B>| x.ne(0.0) & (x * x).lt(least);
        let out_of_range = !finite | norm.high.lt(least);
        let doubtful = out_of_range | tiny(z.re) | tiny(z.im) | tiny(w.re) | tiny(w.im);
        doubtful.rare(quotient, move || extreme_quotient(z, w))
    })
}

/// Any quotient, with each part accurate, and the special values of C's Annex G.
#[kernel(helper)]
#[inline(never)]
pub fn extreme_quotient<T: Float, B: Backend>(z: Complex<T, B>, w: Complex<T, B>) -> Complex<T, B> {
    let (unit, exponent) = normalised(w);
    let norm = norm::<Precise, T, B>(unit);
    let part =
        |(top, n): SplitDoubleWord<T, B>| scale(top.rounded_quotient(norm), n - 2.0 * exponent);
    let [re, im] = split_product(z, w.conj());
    let finite = Complex::new(part(re), part(im));

    let heading = direction(z) * direction(w).conj();
    let nan = Complex::new(f64::NAN, f64::NAN);
    let special: Complex<T, B> = is_finite(w).select(heading * f64::INFINITY, nan);
    let special: Complex<T, B> = is_infinite(z).select(special, nan);
    let special: Complex<T, B> = (is_finite(z) & is_infinite(w)).select(heading * 0.0, special);
    let value: Complex<T, B> = (is_finite(z) & is_finite(w)).select(finite, special);
    (w.re.eq(0.0) & w.im.eq(0.0)).select(z * Real::from(f64::INFINITY).copysign(w.re), value)
}

/// `a b + c d` by Kahan's method. The high word is within 2 ULP, and both are as close as [`norm`]'s,
/// so that `z / z` is exactly 1.
#[inline(always)]
fn dot<Q: Tier, T: Float, B: Backend>([a, b, c, d]: [Real<T, B>; 4]) -> DoubleWord<Q, T, B> {
    let second = c * d;
    let (sum, excess) = (a.mul_add(b, second), (-c).mul_add(d, second));
    let high = sum - excess;
    // The signs keep a result of -0.
    DoubleWord::new(high, -(excess - (sum - high)))
}

/// `|z|^2` with the error of one rounding, not two.
#[inline(always)]
fn norm<Q: Tier, T: Float, B: Backend>(z: Complex<T, B>) -> DoubleWord<Q, T, B> {
    let square = DoubleWord::<Q, T, B>::product(z.im, z.im);
    DoubleWord::new(z.re.mul_add(z.re, square.high), square.low)
}

#[inline(always)]
fn accurate_product<Q: Tier, T: Float, B: Backend>(
    z: Complex<T, B>,
    w: Complex<T, B>,
) -> [DoubleWord<Q, T, B>; 2] {
    [dot([z.re, w.re, -z.im, w.im]), dot([z.re, w.im, z.im, w.re])]
}

/// Each part of a product of finite numbers, with an exponent of its own.
#[kernel(helper)]
#[inline(never)]
fn split_product<T: Float, B: Backend>(
    z: Complex<T, B>,
    w: Complex<T, B>,
) -> [SplitDoubleWord<T, B>; 2] {
    let split_dot = |[a, b, c, d]: [Split<T, B>; 4]| {
        let (first, second) = (a.1 + b.1, c.1 + d.1);
        let exponent = first.at_least(second);
        let negligible = f64::from(-2 * digits::<T>() - 10);
        let weight = |own: Real<T, B>| power_of_two((own - exponent).at_least(negligible));
        (dot([a.0 * weight(first), b.0, c.0 * weight(second), d.0]), exponent)
    };
    let [a, b, c, d] = [split(z.re), split(z.im), split(w.re), split(w.im)];
    [split_dot([a, c, (-b.0, b.1), d]), split_dot([a, d, b, c])]
}

/// A finite number whose larger part is near one, and an exponent.
#[kernel(helper)]
#[inline(never)]
pub fn normalised<T: Float, B: Backend>(z: Complex<T, B>) -> (Complex<T, B>, Real<T, B>) {
    let exponent = split(z.re.abs().max(z.im.abs())).1;
    (Complex::new(scale(z.re, -exponent), scale(z.im, -exponent)), exponent)
}

/// A finite number of moderate size that points the same way. NaN counts as zero.
#[kernel(helper)]
#[inline(never)]
pub fn direction<T: Float, B: Backend>(z: Complex<T, B>) -> Complex<T, B> {
    let unit = normalised(z).0;
    let part = |x: Real<T, B>, scaled: Real<T, B>| {
        let magnitude: Real<T, B> = (is_infinite(z) | x.is_nan()).select(0.0, scaled);
        x.is_infinite().select::<Real<T, B>>(1.0, magnitude).copysign(x)
    };
    Complex::new(part(z.re, unit.re), part(z.im, unit.im))
}

#[inline(always)]
fn is_finite<T: Float, B: Backend>(z: Complex<T, B>) -> Mask<B> {
    z.re.is_finite() & z.im.is_finite()
}

#[inline(always)]
pub fn is_infinite<T: Float, B: Backend>(z: Complex<T, B>) -> Mask<B> {
    z.re.is_infinite() | z.im.is_infinite()
}
