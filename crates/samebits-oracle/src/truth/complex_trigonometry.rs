//! The complex trigonometric and hyperbolic functions and their inverses: formulas that cannot
//! cancel, and C's Annex G.

use super::Rule::{self, EitherSign, Exactly, Near};
use super::Truth;
use super::complex::{Pair, pair, root, value};
use crate::Case;
use crate::mpfr::Big;
use std::f64::consts::FRAC_PI_2;

const INFINITY: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

pub fn formula(name: &str) -> Option<fn(&Case, u32) -> Truth> {
    // Annex G defines `f(z)` as `-i g(i z)`. For these odd functions, that swaps the parts twice.
    Some(match name {
        "csinh" => |&[x, y, ..], bits| csinh(x, y, bits),
        "csin" => |&[x, y, ..], bits| swapped(csinh(y, x, bits)),
        "ccosh" => |&[x, y, ..], bits| ccosh(x, y, bits),
        "ccos" => |&[x, y, ..], bits| ccosh(-y, x, bits),
        "ctanh" => |&[x, y, ..], bits| ctanh(x, y, bits),
        "ctan" => |&[x, y, ..], bits| swapped(ctanh(y, x, bits)),
        "casin" => |&[x, y, ..], bits| casin(x, y, bits),
        "casinh" => |&[x, y, ..], bits| swapped(casin(y, x, bits)),
        "cacos" => |&[x, y, ..], bits| cacos(x, y, bits),
        "cacosh" => |&[x, y, ..], bits| cacosh(x, y, bits),
        "catanh" => |&[x, y, ..], bits| catanh(x, y, bits),
        "catan" => |&[x, y, ..], bits| swapped(catanh(y, x, bits)),
        _ => return None,
    })
}

fn swapped(mut truth: Truth) -> Truth {
    if let Truth::Parts { parts, .. } = &mut truth {
        parts.reverse();
    }
    truth
}

/// Annex G names the results at zero and at infinity.
fn rule(x: f64, y: f64) -> Rule {
    if x.is_infinite() || y.is_infinite() || x == 0.0 && y == 0.0 { Exactly } else { Near }
}

fn signed(magnitude: Big, sign: f64) -> Big {
    if sign.is_sign_negative() { -magnitude } else { magnitude }
}

/// The hyperbolic sine and cosine of `x`, and the sine and cosine of `y`.
fn factors(x: f64, y: f64, bits: u32) -> [Big; 4] {
    // Beyond this, every result overflows, underflows or rounds to 1 whatever the angle.
    let [x, y] = pair(x.clamp(-5e3, 5e3), y, bits + 8);
    let [sin, cos] = y.sin_cos();
    [x.sinh(), x.cosh(), sin, cos]
}

fn csinh(x: f64, y: f64, bits: u32) -> Truth {
    match (x.abs(), y) {
        (0.0 | INFINITY, _) if !y.is_finite() => Truth::of([EitherSign.of(x), Exactly.of(NAN)]),
        (_, 0.0) if x.is_nan() => Truth::of([Exactly.of(NAN), Exactly.of(y)]),
        _ => {
            let [sinh, cosh, sin, cos] = factors(x, y, bits);
            value([sinh * cos, cosh * sin], rule(x, y))
        }
    }
}

fn ccosh(x: f64, y: f64, bits: u32) -> Truth {
    let aimless = Truth::of([Exactly.of(NAN), EitherSign.of(0.0)]);
    match (x.abs(), y) {
        (0.0, _) if !y.is_finite() => aimless,
        (_, 0.0) if x.is_nan() => aimless,
        (INFINITY, _) if y.is_nan() => Truth::of([Exactly.of(INFINITY), Exactly.of(NAN)]),
        (INFINITY, _) if y.is_infinite() => Truth::of([EitherSign.of(x), Exactly.of(NAN)]),
        _ => {
            let [sinh, cosh, sin, cos] = factors(x, y, bits);
            value([cosh * cos, sinh * sin], rule(x, y))
        }
    }
}

fn ctanh(x: f64, y: f64, bits: u32) -> Truth {
    match (x.abs(), y) {
        (0.0, _) if !y.is_finite() => Truth::of([Exactly.of(x), Exactly.of(NAN)]),
        (INFINITY, _) if !y.is_finite() => Truth::of([Exactly.of(x.signum()), EitherSign.of(0.0)]),
        (_, 0.0) if x.is_nan() => Truth::of([Exactly.of(NAN), Exactly.of(y)]),
        _ => {
            let [sinh, cosh, sin, cos] = factors(x, y, bits);
            let bottom = sinh.fmma(sinh, cos, cos);
            value([sinh * cosh / bottom, sin * cos / bottom], rule(x, y))
        }
    }
}

/// The magnitudes of the parts. Infinity becomes a number so large that every limit is reached.
fn magnitudes(x: f64, y: f64, bits: u32) -> Pair {
    [x, y].map(|part| match part.abs() {
        INFINITY => Big::new(1.0, bits + 8).scaled(20_000),
        part => Big::new(part, bits + 8),
    })
}

/// Kahan's formulas from `sqrt(1 - z)` and `sqrt(1 + z)`: `x` and the real part of their product,
/// whose ratio is the tangent of the angle, and the magnitude of the imaginary part of `asin(z)`.
fn arc(x: f64, y: f64, bits: u32) -> [Big; 3] {
    let [a, b] = magnitudes(x, y, bits);
    let ([p, q], [r, s]) = (root([-a + 1, b]), root([a + 1, b]));
    let infinite = x.is_infinite() || y.is_infinite();
    let height = if infinite { Big::new(INFINITY, bits) } else { p.fmma(s, q, r).asinh() };
    [signed(a, x), p.fmma(r, q, s), height]
}

/// The imaginary part of `asin` or `acos` beside a NaN, with this sign unless that is the NaN.
fn height_beside_nan(x: f64, y: f64, sign: f64) -> super::Part {
    match () {
        _ if y.is_infinite() => Exactly.of(INFINITY.copysign(sign)),
        _ if x.is_infinite() => EitherSign.of(INFINITY),
        _ => Exactly.of(NAN),
    }
}

fn casin(x: f64, y: f64, bits: u32) -> Truth {
    if x.is_nan() || y.is_nan() {
        return Truth::of([Exactly.of(if x == 0.0 { x } else { NAN }), height_beside_nan(x, y, y)]);
    }
    let [opposite, adjacent, height] = arc(x, y, bits);
    value([opposite.atan2(adjacent), signed(height, y)], rule(x, y))
}

fn cacos(x: f64, y: f64, bits: u32) -> Truth {
    if x.is_nan() || y.is_nan() {
        let angle = if x == 0.0 { FRAC_PI_2 } else { NAN };
        return Truth::of([Exactly.of(angle), height_beside_nan(x, y, -y)]);
    }
    let [adjacent, opposite, height] = arc(x, y, bits);
    value([opposite.atan2(adjacent), signed(height, -y)], rule(x, y))
}

fn cacosh(x: f64, y: f64, bits: u32) -> Truth {
    if x.is_nan() || y.is_nan() {
        let height = if x.is_infinite() || y.is_infinite() { INFINITY } else { NAN };
        let angle = if x == 0.0 { FRAC_PI_2 } else { NAN };
        return Truth::of([Exactly.of(height), EitherSign.of(angle)]);
    }
    let [adjacent, opposite, height] = arc(x, y, bits);
    value([height, signed(opposite.atan2(adjacent), y)], rule(x, y))
}

fn catanh(x: f64, y: f64, bits: u32) -> Truth {
    match (x.abs(), y.abs()) {
        (0.0 | INFINITY, _) if y.is_nan() => {
            return Truth::of([Exactly.of(0f64.copysign(x)), Exactly.of(NAN)]);
        }
        (_, INFINITY) if x.is_nan() => {
            return Truth::of([EitherSign.of(0.0), Exactly.of(FRAC_PI_2.copysign(y))]);
        }
        _ => {}
    }
    let [a, b] = magnitudes(x, y, bits);
    let re = (a * 4 / (a - 1).fmma(a - 1, b, b)).log1p() / 4;
    // Where this cancels, the factors of `1 - larger^2` are exact. An exact zero is positive.
    let (larger, smaller) = if x.abs() > y.abs() { (a, b) } else { (b, a) };
    let room = (Big::new(1.0, bits + 8) - larger).fmms(larger + 1, smaller, smaller);
    value([signed(re, x), signed((b * 2).atan2(room) / 2, y)], rule(x, y))
}
