//! The error functions. Their accurate paths are the same formulas, within 2^-79.

use super::accurate::{self, add, divide, series};
use super::exp::fine_exp2;
use super::rounding::round_any;
use crate::math::coefficients::correct_single::{ERF, ERF_SERIES, ERFC, ERFC_SERIES, LOG2_E};
use crate::math::correct::Pair;
use crate::math::polynomial::evaluate;
use crate::{Backend, F32, Table, kernel};

/// One polynomial, within 2^-41.8, up to where the result rounds to 1.
#[kernel(helper)]
pub fn erf<B: Backend>(x: F32<B>) -> F32<B> {
    let a = x.at_least(-4.0).at_most(4.0).to_f64();
    round_any(a * evaluate(ERF, a.mul_add(a, -8.0)), move || {
        series(Table::constant(&ERF_SERIES), Pair::sum(a * a, (-8.0).into())) * a
    })
}

/// The square is exact. The exponential's 2^-44.7 and 2^-46.3, and the polynomial's 2^-42.4, make
/// 2^-42. `erfc(-x) = 2 - erfc(x)` loses nothing.
#[kernel(helper)]
pub fn erfc<B: Backend>(x: F32<B>) -> F32<B> {
    let a = x.abs().at_most(10.25).to_f64();
    let tail = fine_exp2(a * a, -LOG2_E[0]) * evaluate(ERFC, (a - 2.5) / (a + 4.0));
    round_any(x.lt(0.0).select(2.0 - tail, tail), move || {
        let t = divide(Pair::sum(a, (-2.5).into()), Pair::sum(a, 4.0.into()));
        let tail =
            accurate::exp(Pair::from(-(a * a)), 0.0) * series(Table::constant(&ERFC_SERIES), t);
        x.lt(0.0).select(add(2.0.into(), -tail), tail)
    })
}
