//! The elementary functions in two words, which the accurate paths are made of.
//!
//! A product or a quotient errs by less than 2^-102, and so does a sum, of its larger term. Each
//! series falls fast enough that its first two steps make most of its error, which is below 2^-100.

use crate::math::coefficients::correct_single::{
    ATAN_SERIES, ATANH_SERIES, EXPM1_SERIES, INVERSE_PI_PIECES, LN_2, LOG2_E, PI, SIN_SERIES,
};
use crate::math::correct::Pair;
use crate::math::exponent::{nearest_power, power_of_two, split_normal};
use crate::math::{consts, quadrant};
use crate::{Backend, F64, Table, kernel};

#[inline(always)]
pub fn constant<B: Backend>([high, low]: [f64; 2]) -> Pair<B> {
    Pair::new(high.into(), low.into())
}

/// Horner's rule, for coefficients that start at the highest power.
#[kernel(helper)]
#[inline(never)]
pub fn series<B: Backend>(coefficients: Table<[F64<B>; 2]>, x: Pair<B>) -> Pair<B> {
    coefficients.len().fold(Pair::from(0.0), |sum, k| {
        let [high, low] = coefficients.at(k);
        (sum * x + Pair::new(high, low)).normal()
    })
}

/// `a + b`, outlined.
#[kernel(helper)]
#[inline(never)]
pub fn add<B: Backend>(a: Pair<B>, b: Pair<B>) -> Pair<B> {
    (a + b).normal()
}

/// `a / b`. A quotient that one word holds is exact.
#[kernel(helper)]
#[inline(never)]
pub fn divide<B: Backend>(a: Pair<B>, b: Pair<B>) -> Pair<B> {
    let high = a.high / b.high;
    let rest = (-high).mul_add(b.low, (-high).mul_add(b.high, a.high) + a.low);
    Pair::ordered_sum(high, rest / b.high)
}

/// One step of Newton's method. A root that one word holds is exact.
#[kernel(helper)]
#[inline(never)]
pub fn sqrt<B: Backend>(a: Pair<B>) -> Pair<B> {
    let high = a.high.sqrt();
    let rest = (-high).mul_add(high, a.high) + a.low;
    Pair::ordered_sum(high, rest / (high + high).at_least(f64::MIN_POSITIVE))
}

/// `2^t + offset`, for an offset of 0 or -1, and `|t| < 1000`. It is exact for a whole `t`.
///
/// An absolute error in `t` becomes a relative one, so the result may err by `2^-101 (1 + |t|)`.
#[kernel(helper)]
#[inline(never)]
pub fn exp2<B: Backend>(t: Pair<B>, offset: f64) -> Pair<B> {
    let (n, power) = nearest_power(t.high, 1.0);
    let r = Pair::ordered_sum(t.high - n, t.low) * constant(LN_2);
    let expm1 = r * series(Table::constant(&EXPM1_SERIES), r);
    add(Pair::sum(power, offset.into()), expm1.scaled(power))
}

/// `exp(x) + offset`, likewise.
#[inline(always)]
pub fn exp<B: Backend>(x: Pair<B>, offset: f64) -> Pair<B> {
    exp2(x * constant(LOG2_E), offset)
}

/// `e + 2 atanh((m - 1) / (m + 1)) log2(e)` for `a = m 2^e`. It is exact for a power of two.
#[kernel(helper)]
#[inline(never)]
pub fn log2<B: Backend>(a: Pair<B>) -> Pair<B> {
    let exponent = split_normal(a.high).1;
    let m = a.scaled(power_of_two(-exponent));
    let s = divide(add(m, Pair::from(-1.0)), add(m, Pair::from(1.0)));
    let atanh = s * series(Table::constant(&ATANH_SERIES), s * s);
    add(exponent.into(), atanh * constant([2.0 * LOG2_E[0], 2.0 * LOG2_E[1]]))
}

#[inline(always)]
pub fn log<B: Backend>(a: Pair<B>) -> Pair<B> {
    log2(a) * constant(LN_2)
}

/// `x / pi` less an even number, for an `f32`. Infinity gives NaN.
///
/// Each piece's product is exact, and so is its remainder. The absolute error is below 2^-100, and no
/// `f32` but zero comes within 2^-31 of a multiple of a half.
#[kernel(helper)]
#[inline(never)]
pub fn half_turns<B: Backend>(x: F64<B>) -> Pair<B> {
    let pieces = Table::<F64<B>>::constant(&INVERSE_PI_PIECES);
    let sum = pieces.len().fold(Pair::from(0.0), |sum, k| {
        let product = x * pieces.at(k);
        sum + Pair::from((0.5 * product).round_ties_even().mul_add(-2.0, product))
    });
    sum.normal()
}

/// `sin(pi (t + shift))`, for `|t| < 2^51`.
#[kernel(helper)]
#[inline(never)]
pub fn sinpi<B: Backend>(t: Pair<B>, shift: f64) -> Pair<B> {
    let t = add(t, shift.into());
    let (n, half_turns) = quadrant::nearest(t.high, 1.0);
    let sign = F64::from(1.0).flip_sign(half_turns << 63);
    let r = Pair::ordered_sum(t.high - n, t.low).scaled(sign) * constant(PI);
    r * series(Table::constant(&SIN_SERIES), r * r)
}

/// The angle of the point `(x, y)`, from the nearest multiple of `pi/4`.
///
/// The tangent `t` and `atan(t) - t` are kept apart to the end, so a `t` that is itself a tie is
/// rounded towards zero however small it is.
#[kernel(helper)]
#[inline(never)]
pub fn atan2<B: Backend>(y: Pair<B>, x: Pair<B>) -> Pair<B> {
    const SLOPE: f64 = consts::SQRT_2 - 1.0;
    let sign = |a: Pair<B>| F64::from(1.0).flip_sign(a.high.raw_bits());
    let (y_sign, x_sign) = (sign(y), sign(x));
    let (y, x) = (y.scaled(y_sign), x.scaled(x_sign));
    // The point is turned back by the angle of `(c, s)`, each of which is 0 or 1.
    let c: F64<B> = x.high.gt(y.high * SLOPE).select(1.0, 0.0);
    let s: F64<B> = y.high.gt(x.high * SLOPE).select(1.0, 0.0);
    let t = divide(add(y.scaled(c), -x.scaled(s)), add(x.scaled(c), y.scaled(s)));
    let square = t * t;
    let rest = add(t, t * square * series(Table::constant(&ATAN_SERIES), square));
    let half_turns = (0.25 * (1.0 + s - c) - 0.5).mul_add(x_sign, 0.5);
    add(constant(PI) * half_turns, rest.scaled(x_sign)).scaled(y_sign)
}
