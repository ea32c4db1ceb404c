//! The functions whose results are exact or correctly rounded, in the processor's own arithmetic.

use crate::{Case, Format, Found};

/// Rounding a sum, a product or a root to `f64` first does not change its nearest `f32`.
pub fn formula(name: &str) -> Option<fn(&Case, Format) -> Found> {
    Some(match name {
        "sqrt" => |&[x, ..], _| [x.sqrt(), 0.0],
        "square" => |&[x, ..], _| [x * x, 0.0],
        "trunc" => |&[x, ..], _| [x.trunc(), 0.0],
        "floor" => |&[x, ..], _| [x.floor(), 0.0],
        "ceil" => |&[x, ..], _| [x.ceil(), 0.0],
        "round" => |&[x, ..], _| [x.round(), 0.0],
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

fn truth(holds: bool) -> Found {
    [u8::from(holds).into(), 0.0]
}

fn is_negative(x: f64) -> bool {
    x.is_sign_negative() && !x.is_nan()
}

fn least(x: f64, y: f64) -> f64 {
    if y.is_nan() || !x.is_nan() && x.total_cmp(&y).is_le() { x } else { y }
}
