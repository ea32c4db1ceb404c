//! The functions whose results are exact or correctly rounded, in the processor's own arithmetic.

use crate::double_word::DoubleWord;
use crate::{Case, Format, Found};
use std::cmp::Ordering;

/// Rounding a sum, a product or a root to `f64` first does not change its nearest `f32`.
pub fn formula(name: &str) -> Option<fn(&Case, Format) -> Found> {
    Some(match name {
        "sqrt" => |&[x, ..], _| [x.sqrt(), 0.0],
        "square" => |&[x, ..], _| [x * x, 0.0],
        "trunc" => |&[x, ..], _| [x.trunc(), 0.0],
        "floor" => |&[x, ..], _| [x.floor(), 0.0],
        "ceil" => |&[x, ..], _| [x.ceil(), 0.0],
        "round" => |&[x, ..], _| [x.round(), 0.0],
        "rint" => |&[x, ..], _| [x.round_ties_even(), 0.0],
        "nextafter" => |&[x, y, ..], format| [next(x, y, format), 0.0],
        "frexp" => |&[x, ..], _| match DoubleWord::from(x) {
            _ if x == 0.0 || !x.is_finite() => [x, 0.0],
            x => [x.in_units(x.exponent() + 1), (x.exponent() + 1) as f64],
        },
        "abs" => |&[x, ..], _| [x.abs(), 0.0],
        "copysign" => |&[x, y, ..], _| [if is_negative(y) { -x.abs() } else { x.abs() }, 0.0],
        "fmin" => |&[x, y, ..], _| [least(x, y), 0.0],
        "fmax" => |&[x, y, ..], _| [-least(-x, -y), 0.0],
        "clamp" => |&[x, low, high, _], _| match x {
            _ if x < low => [low, 0.0],
            _ if x > high => [high, 0.0],
            _ => [x, 0.0],
        },
        "isnan" => |&[x, ..], _| truth(x.is_nan()),
        "isinf" => |&[x, ..], _| truth(x.is_infinite()),
        "isfinite" => |&[x, ..], _| truth(x.is_finite()),
        "isnormal" => |&[x, ..], format| truth(x.is_finite() && x.abs() >= format.least_normal()),
        "signbit" => |&[x, ..], _| truth(is_negative(x)),
        "cadd" => |&[a, b, c, d], _| [a + c, b + d],
        "csub" => |&[a, b, c, d], _| [a - c, b - d],
        "conj" => |&[a, b, ..], _| [a, -b],
        _ => return None,
    })
}

fn next(x: f64, y: f64, format: Format) -> f64 {
    match x.partial_cmp(&y) {
        None => f64::NAN,
        Some(Ordering::Equal) => y,
        _ if x == 0.0 => format.tiniest().copysign(y),
        Some(order) => format.step(x, if order.is_lt() == (x > 0.0) { 1 } else { -1 }),
    }
}

fn truth(holds: bool) -> Found {
    [u8::from(holds).into(), 0.0]
}

fn is_negative(x: f64) -> bool {
    x.is_sign_negative() && !x.is_nan()
}

fn least(x: f64, y: f64) -> f64 {
    if y.is_nan() || !x.is_nan() && x.total_cmp(&y).is_le() { x } else { y }
}
