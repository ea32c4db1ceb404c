//! The functions with complex results: formulas that cannot cancel, and C's Annex G.

use super::Rule::{self, EitherSign, Exactly, Near, NearAnyZero};
use super::real::{cos_pi, half_turns, sin_pi};
use super::{Part, Truth, complex_trigonometry};
use crate::Case;
use crate::mpfr::Big;

const INFINITY: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

pub type Pair = [Big; 2];

pub fn formula(name: &str) -> Option<fn(&Case, u32) -> Truth> {
    Some(match name {
        "cmul" => cmul,
        "cdiv" => cdiv,
        "cpown" => cpown,
        "cpow" => cpow,
        "csqrt" => csqrt,
        "cexp" => cexp,
        "clog" => clog,
        "cis" => |&[x, ..], bits| cexp(&[0.0, x, 0.0, 0.0], bits),
        "phasor" => phasor,
        _ => return complex_trigonometry::formula(name),
    })
}

/// A true zero must be met exactly wherever the signs of zeros matter.
pub fn value([re, im]: Pair, rule: Rule) -> Truth {
    let part = |part: Big| match part.double_word() {
        zero if zero.is_zero() && rule == Near => Exactly.of(zero),
        value => rule.of(value),
    };
    let scale = re.fmma(re, im, im).sqrt().double_word().magnitude();
    Truth::Parts { parts: [part(re), part(im)], scale }
}

pub fn pair(re: f64, im: f64, bits: u32) -> Pair {
    [re, im].map(|part| Big::new(part, bits))
}

fn product([a, b]: Pair, [c, d]: Pair) -> Pair {
    [a.fmms(c, b, d), a.fmma(d, b, c)]
}

/// The square root of a finite number in the upper half of the plane.
pub fn root([x, y]: Pair) -> Pair {
    let larger = ((x.fmma(x, y, y).sqrt() + x.abs()) / 2).sqrt();
    let smaller = if y.double_word().is_zero() { y } else { y / larger / 2 };
    if x.double_word().is_negative() { [smaller, larger] } else { [larger, smaller] }
}

fn quotient(z: Pair, [c, d]: Pair) -> Pair {
    let norm = c.fmma(c, d, d);
    product(z, [c, -d]).map(|part| part / norm)
}

/// The classes of G.3: one infinite part makes an infinity, even beside a NaN.
#[derive(Clone, Copy)]
enum Class {
    Zero,
    Finite,
    Infinite,
    Nan,
}

fn class(re: f64, im: f64) -> Class {
    match () {
        _ if re.is_infinite() || im.is_infinite() => Class::Infinite,
        _ if re.is_nan() || im.is_nan() => Class::Nan,
        _ if re == 0.0 && im == 0.0 => Class::Zero,
        _ => Class::Finite,
    }
}

fn cmul(&[a, b, c, d]: &Case, bits: u32) -> Truth {
    use Class::*;
    match (class(a, b), class(c, d)) {
        (Zero | Finite, Zero | Finite) => {
            value(product(pair(a, b, bits), pair(c, d, bits)), NearAnyZero)
        }
        (Infinite, Finite | Infinite) | (Finite, Infinite) => Truth::Infinite,
        _ => Truth::NotFinite,
    }
}

fn cdiv(&[a, b, c, d]: &Case, bits: u32) -> Truth {
    use Class::*;
    match (class(a, b), class(c, d)) {
        (Zero | Finite, Finite) => value(quotient(pair(a, b, bits), pair(c, d, bits)), NearAnyZero),
        (Infinite, Zero | Finite) | (Finite, Zero) => Truth::Infinite,
        (Zero | Finite, Infinite) => Truth::Zero,
        _ => Truth::NotFinite,
    }
}

fn cpown(&[re, im, n, _]: &Case, bits: u32) -> Truth {
    /// Far outside every format, but 32 such factors are still within MPFR's range.
    const FARTHEST: i64 = 1 << 20;
    let one = pair(1.0, 0.0, bits + 40);
    match class(re, im) {
        _ if n == 0.0 => return value(one, NearAnyZero),
        Class::Zero => return if n > 0.0 { Truth::Zero } else { Truth::Infinite },
        Class::Infinite | Class::Nan => return Truth::Unspecified,
        Class::Finite => {}
    }
    let (mut power, mut square, mut rest) = (one, pair(re, im, bits + 40), n.abs() as u32);
    while rest > 0 {
        if rest & 1 == 1 {
            power = product(power, square);
        }
        square = product(square, square);
        let exponent = square[0].exponent().max(square[1].exponent());
        square = square.map(|part| part.scaled(exponent.clamp(-FARTHEST, FARTHEST) - exponent));
        rest >>= 1;
    }
    value(if n < 0.0 { quotient(one, power) } else { power }, NearAnyZero)
}

/// It has a bound for exponents up to 2^20 in `f32`, which is judged with 53 bits, and 2^47 in `f64`.
fn cpow(&[a, b, c, d]: &Case, bits: u32) -> Truth {
    let (one, most) = (pair(1.0, 0.0, bits), bits - 33);
    match (class(a, b), class(c, d)) {
        (_, Class::Zero) => value(one, NearAnyZero),
        (Class::Zero, Class::Finite) if c > 0.0 => Truth::Zero,
        (Class::Infinite, Class::Finite) if c < 0.0 => Truth::Zero,
        (Class::Zero | Class::Infinite, Class::Finite) if c != 0.0 => Truth::Infinite,
        (Class::Nan, _) | (_, Class::Nan) => Truth::NotFinite,
        (Class::Finite, Class::Finite) if c.hypot(d) <= (1u64 << most) as f64 => {
            // The bound grows with the exponent, and the logarithm is below 2^10.
            let [x, y] = pair(a, b, bits + 16);
            let logarithm = [x.fmma(x, y, y).log() / 2, y.atan2(x)];
            let [growth, angle] = product(logarithm, pair(c, d, bits + 16));
            // Beyond this, both parts overflow or underflow.
            let size = growth.double_word().in_units(0);
            let growth =
                if size.abs() > 5e3 { Big::new(5e3f64.copysign(size), bits) } else { growth };
            let (modulus, [sin, cos]) = (growth.exp(), angle.sin_cos());
            value([modulus * cos, modulus * sin], NearAnyZero)
        }
        _ => Truth::Unspecified,
    }
}

fn csqrt(&[re, im, ..]: &Case, bits: u32) -> Truth {
    let exactly = |a: f64, b: f64| Truth::of([Exactly.of(a), Exactly.of(b.copysign(im))]);
    match (class(re, im), re) {
        _ if im.is_infinite() => exactly(INFINITY, INFINITY),
        (_, INFINITY) => exactly(INFINITY, if im.is_nan() { NAN } else { 0.0 }),
        (Class::Infinite, _) if im.is_nan() => {
            Truth::of([Exactly.of(NAN), EitherSign.of(INFINITY)])
        }
        (Class::Infinite, _) => exactly(0.0, INFINITY),
        (Class::Nan, _) => exactly(NAN, NAN),
        (Class::Zero, _) => exactly(0.0, 0.0),
        (Class::Finite, _) => {
            let [a, b] = root(pair(re, im.abs(), bits));
            value([a, if im.is_sign_negative() { -b } else { b }], Near)
        }
    }
}

fn cexp(&[re, im, ..]: &Case, bits: u32) -> Truth {
    if !im.is_finite() {
        return Truth::of(match re {
            INFINITY => [EitherSign.of(INFINITY), Exactly.of(NAN)],
            f64::NEG_INFINITY => [EitherSign.of(0.0); 2],
            _ => [Exactly.of(NAN); 2],
        });
    }
    // Beyond this, both parts overflow or underflow whatever the angle.
    let modulus = Big::new(if re.is_finite() { re.clamp(-5e3, 5e3) } else { re }, bits).exp();
    let [sin, cos] = Big::new(im, bits).sin_cos();
    let parts = [modulus * cos, if im == 0.0 { sin } else { modulus * sin }];
    value(parts, if re == 0.0 && im == 0.0 { Exactly } else { Near })
}

fn clog(&[re, im, ..]: &Case, bits: u32) -> Truth {
    let [x, y] = pair(re, im, bits);
    let angle = y.atan2(x);
    if !matches!(class(re, im), Class::Finite) {
        return Truth::of([x.hypot(y).log(), angle].map(|part| Exactly.of(part.double_word())));
    }
    let (larger, smaller) = if re.abs() > im.abs() { (re, y) } else { (im, x) };
    let logarithm = match larger.abs() {
        // The modulus may be near 1. The factors of `larger^2 - 1` are exact.
        larger @ 0.5..2.0 => {
            let larger = Big::new(larger, bits);
            (larger - 1).fmma(larger + 1, smaller, smaller).log1p()
        }
        _ => x.fmma(x, y, y).log(),
    };
    value([logarithm / 2, angle], Near)
}

/// Quarter turns are exact, but the signs of their zeros are free.
fn phasor(&[turns, ..]: &Case, bits: u32) -> Truth {
    let x = 2.0 * (turns - turns.trunc());
    let parts = [cos_pi(x, bits), sin_pi(half_turns(x)[0], bits)];
    let part = |value: Big| -> Part {
        match value.double_word() {
            zero if zero.is_zero() => EitherSign.of(zero),
            one if (2.0 * x).fract() == 0.0 => Exactly.of(one),
            value => Near.of(value),
        }
    };
    Truth::Parts { parts: parts.map(part), scale: 1.0.into() }
}
