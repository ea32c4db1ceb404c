//! The error function, its complement, and the normal distribution.

use super::exp;
use crate::math::coefficients::erf::{
    ERF_LARGE, ERF_ROOT, ERF_ROUGH, ERF_SMALL, ERF_TABLE, ERFC, FRAC_1_SQRT_2,
};
use crate::math::double_word::DoubleWord;
use crate::math::exponent::{nearest_power, scale};
use crate::math::quadrant;
use crate::{Backend, F64, Float, Real, Table, Tier, kernel};

/// An odd polynomial below 1, and above it one less the exponential of a polynomial, or in fast `f32`
/// its fourth power. One polynomial serves all of rough `f32`. For `f64` they are long, and only the
/// precise tier takes them.
#[kernel(helper)]
pub fn erf<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    let a = x.abs();
    if !Q::PRECISE && !T::SINGLE {
        return from_table::<Q, B>(a.to_f64()).cast::<T>().flip_sign(x.raw_bits());
    }
    if Q::ROUGH {
        return a
            .gt(2.9)
            .select::<Real<T, B>>(1.0, a * ERF_ROUGH.at(a * a))
            .flip_sign(x.raw_bits());
    }
    let t = a.at_most(if T::SINGLE { 4.0 } else { 6.0 }) - 1.0;
    let (small, large) = if Q::PRECISE {
        let excess = ERF_SMALL.of::<Q>().double_word(DoubleWord::<Q, T, B>::product(a, a)) * a;
        let small =
            DoubleWord::<Q, T, B>::ordered_sum(a, excess.high).plus_small(excess.low).round();
        let exponent = ERF_LARGE.double_word(DoubleWord::<Q, T, B>::from(t));
        let (n, power) = nearest_power(exponent.high, 1.0);
        let fraction = exp::exp2_fraction::<Q, T, B>((exponent.high - n) + exponent.low);
        (small, fraction.mul_add(-power, 1.0))
    } else {
        let fourth_root = ERF_ROOT.at(t);
        let root = fourth_root * fourth_root;
        (a.mul_add(ERF_SMALL.of::<Q>().at(a * a), a), root.mul_add(-root, 1.0))
    };
    a.ge(1.0).select::<Real<T, B>>(large, small).flip_sign(x.raw_bits())
}

/// Taylor's series about the nearest entry of a table. The derivatives follow from the first.
#[inline(always)]
fn from_table<Q: Tier, B: Backend>(x: F64<B>) -> F64<B> {
    let x = x.at_most(6.0);
    let (steps, index) = quadrant::nearest(x, 128.0);
    // A NaN reads any entry, and stays NaN.
    let [value, slope] = Table::<[F64<B>; 2]>::constant(&ERF_TABLE).get(index.cast());
    let node = steps * (1.0 / 128.0);
    let (d, z) = (x - node, node * node);
    let mut series = z.mul_add(2.0 / 3.0, -1.0 / 3.0);
    if !Q::ROUGH {
        let fifth = node * z.mul_add(z.mul_add(-2.0 / 45.0, 2.0 / 9.0), -1.0 / 6.0);
        let fourth = z.mul_add(z.mul_add(2.0 / 15.0, -0.4), 0.1);
        let third = node * z.mul_add(-1.0 / 3.0, 0.5);
        series = d.mul_add(d.mul_add(d.mul_add(fifth, fourth), third), series);
    }
    slope.mul_add((d * d).mul_add(d.mul_add(series, -node), d), value)
}

#[kernel(helper)]
pub fn erfc<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    // Beyond this the result rounds to zero.
    let a = x.abs().at_most(if T::SINGLE { 10.2 } else { 27.5 });
    let moved = DoubleWord::<Q, T, B>::sum(a, Real::from(4.0));
    complement(x, moved, DoubleWord::product(a, a), Share::Whole)
}

/// `erfc(-x / sqrt(2)) / 2`, with the quotient in two words.
#[kernel(helper)]
pub fn ndtr<Q: Tier, T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    // Beyond this the result rounds to 0 or 1.
    let a = x.abs().at_most(if T::SINGLE { 14.4 } else { 38.8 });
    let moved = FRAC_1_SQRT_2.double_word::<Q, T, B>() * a + 4.0;
    complement(-x, moved, DoubleWord::product(a, 0.5 * a), Share::Half)
}

#[derive(Clone, Copy)]
enum Share {
    Whole,
    Half,
}

/// A share of `erfc(x)`, from the sign of `x`, `|x| + 4` and `x^2`. It is `exp(-x^2)` times a
/// polynomial in `(x - 4) / (x + 4)`, which maps all positive `x` to within one.
#[inline(always)]
fn complement<Q: Tier, T: Float, B: Backend>(
    sign: Real<T, B>,
    moved: DoubleWord<Q, T, B>,
    square: DoubleWord<Q, T, B>,
    share: Share,
) -> Real<T, B> {
    let inverse = 1.0 / moved;
    let t = (1.0 - inverse.scaled(Real::from(8.0))).normal();
    let (fraction, n) = exp::unscaled(-square);
    let unscaled = (ERFC.of::<Q>().double_word(t) * inverse * fraction).normal();
    let (n, at_zero) = match share {
        Share::Whole => (n, 1.0),
        Share::Half => (n - 1.0, 0.5),
    };

    let tail = scale(unscaled.high, n);
    let mut rest = DoubleWord::<Q, T, B>::ordered_sum(Real::from(2.0 * at_zero), -tail);
    if Q::PRECISE {
        rest = rest.plus_small(-scale(unscaled.low, n));
    }
    let value: Real<T, B> = sign.lt(0.0).select(rest.round(), tail);
    sign.eq(0.0).select(at_zero, value)
}
