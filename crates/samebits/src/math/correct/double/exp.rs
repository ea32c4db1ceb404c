//! The exponential, as `2^n exp(x - n log(2))`.

use super::estimate::{polynomial, round};
use super::triple::{self, Triple};
use crate::math::coefficients::correct_double::{EXP, EXP_SERIES, LN_2};
use crate::math::consts::LOG2_E;
use crate::math::correct::Pair;
use crate::math::exponent::{nearest_power, power_of_two, scale};
use crate::math::functions::exp::is_extreme;
use crate::{Backend, F64, Table, kernel};

#[kernel(helper)]
pub fn exp<B: Backend>(x: F64<B>) -> F64<B> {
    let (n, power) = nearest_power(x, LOG2_E);
    let fraction = estimate(x, n);
    let (rounded, in_doubt) = round(fraction);
    (in_doubt | is_extreme(x)).rare(rounded * power, move || of_any_size(x, n, fraction))
}

/// The first word of `log(2)` leaves an exact remainder. The second adds less than 2^-45, whose
/// square is negligible. So the error is the polynomial's 2^-69.7.
#[inline(always)]
pub fn estimate<B: Backend>(x: F64<B>, n: F64<B>) -> Pair<B> {
    let Pair { high, low, .. } = polynomial(EXP, n.mul_add(-LN_2[0], x), None);
    Pair::new(high, high.mul_add(n * -LN_2[1], low))
}

/// The remainder's absolute error is 2^-151 of 746, so this errs by 2^-141.
#[inline(always)]
pub fn accurate<B: Backend>(x: F64<B>, n: F64<B>) -> Triple<B> {
    let r = triple::mul_add(triple::of(-n), triple::constant(LN_2), triple::of(x));
    // The subtraction may have cancelled a whole word.
    triple::series(Table::constant(&EXP_SERIES), triple::add(r, triple::of(0.0)))
}

/// A subnormal result is rounded once, by adding what scales to the smallest normal number.
#[kernel(inline)]
fn of_any_size<B: Backend>(x: F64<B>, n: F64<B>, fraction: Pair<B>) -> F64<B> {
    let (in_range, fraction) = (x.abs().lt(746.0), fraction.normal());
    let least_normal = power_of_two((-1022.0 - n).max(-2.0).min(60.0));
    let offset: F64<B> = fraction.high.lt(least_normal).select(least_normal, 0.0);
    let (rounded, in_doubt) =
        round(Pair::ordered_sum(offset, fraction.high).plus_small(fraction.low));
    let rounded = (in_doubt & in_range)
        .rare(rounded, move || triple::round(triple::add(accurate(x, n), triple::of(offset))));
    let beyond: F64<B> = x.lt(0.0).select(0.0, x + f64::INFINITY);
    in_range.select(scale(rounded - offset, n), beyond)
}
