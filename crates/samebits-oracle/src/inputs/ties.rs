//! Inputs whose results lie on, or close to, the middle between two numbers.

use super::numbers::Numbers;
use crate::double_word::scaled;
use crate::{Case, Subject};
use samebits_catalog::Precision::{Double, Single};
use std::f64::consts::{FRAC_PI_2, LN_2};

/// One such input, or a neighbour of it, if there is a way to make them for this function.
pub fn near_tie(subject: Subject, numbers: &mut Numbers) -> Option<Case> {
    let [x, y] = match (subject.function.name, subject.precision) {
        ("pow" | "powr", Single) => exact_power(numbers, 3),
        ("pown", Single) => exact_power(numbers, 0),
        ("hypot", Single) => legs(numbers),
        ("atan2", Single) => quotient(numbers),
        (name @ ("exp" | "log" | "sin" | "cos" | "tan"), Double) => [flat(numbers, name), 0.0],
        _ => return None,
    };
    let steps = if numbers.rng.u8(..4) == 0 { numbers.rng.i64(-2..=2) } else { 0 };
    Some(subject.case(&[numbers.format.step(x, steps), y]))
}

/// An odd number of up to this many bits.
fn odd(numbers: &mut Numbers, bits: u32) -> f64 {
    let bits = numbers.rng.u32(1..=bits);
    (numbers.rng.u64(..1 << bits) | 1) as f64
}

/// `(j^(2^k) 2^e)^(n / 2^k)`, where `j^n` has about 25 bits, or fewer and the power is subnormal.
fn exact_power(numbers: &mut Numbers, most_roots: u32) -> [f64; 2] {
    let (roots, n) = (1 << numbers.rng.u32(..=most_roots), numbers.rng.i32(1..=15));
    let subnormal = numbers.rng.u8(..4) == 0;
    let bits = if subnormal { numbers.uniform(0.0, 24.0) } else { numbers.uniform(24.0, 25.0) };
    let j = ((bits / f64::from(n.max(roots))).exp2() as u32) | 1;
    let last_place = if subnormal { -150 } else { numbers.rng.i32(-150..104) };
    let x = scaled(f64::from(j).powi(roots), (last_place / n * roots).into());
    match j {
        // A power of two has exact powers of any order.
        1 => [scaled(1.0, numbers.rng.i64(-8..8) * 15), numbers.rng.i32(-10..=10).into()],
        _ if numbers.rng.u8(..8) == 0 => [-x, f64::from(n) / f64::from(roots)],
        _ => [x, f64::from(n) / f64::from(roots)],
    }
}

/// The legs of a Pythagorean triple, or a short leg that lengthens the other by an odd number of half ULP.
fn legs(numbers: &mut Numbers) -> [f64; 2] {
    let legs = if numbers.rng.bool() {
        let (m, n) =
            (numbers.uniform(3600.0, 4500.0).floor(), numbers.uniform(1500.0, 4000.0).floor());
        [m * m - n * n, 2.0 * m * n]
    } else {
        let (long, excess) = (numbers.uniform(8388608.0, 16777216.0), 0.5 * odd(numbers, 20));
        [long, (excess * (2.0 * long + excess)).sqrt()]
    };
    let exponent = numbers.rng.i64(-170..=104);
    legs.map(|leg| scaled(leg, exponent) * numbers.sign())
}

/// A quotient that is halfway between two subnormal numbers, or nearly so between two small ones.
fn quotient(numbers: &mut Numbers) -> [f64; 2] {
    let (tie, x) = match numbers.rng.bool() {
        true => (scaled(odd(numbers, 16), -150), odd(numbers, 8)),
        false => {
            let tie = f64::from(numbers.rng.u32(1 << 24..1 << 25) | 1);
            (scaled(tie, numbers.rng.i64(-100..-34)), odd(numbers, 24))
        }
    };
    let x = scaled(x, numbers.rng.i64(1..100));
    [tie * x * numbers.sign(), x]
}

/// Where a function is nearly flat, or nearly `x`, its inverse at a tie gives a result very near that.
fn flat(numbers: &mut Numbers, name: &str) -> f64 {
    let half_ulps = odd(numbers, 40);
    match (name, numbers.rng.bool()) {
        ("exp", true) if numbers.rng.bool() => scaled(half_ulps, -53).ln_1p(),
        ("exp", true) => (-scaled(half_ulps, -54)).ln_1p(),
        ("exp", false) => half_ulps.ln() - 1075.0 * LN_2,
        // The second term of the series is a power of two times a square.
        ("log", _) => 1.0 + scaled(odd(numbers, 12), -numbers.rng.i64(20..=52)) * numbers.sign(),
        ("cos", _) | ("sin", true) => {
            let from_peak = 2.0 * scaled(half_ulps, -55).sqrt().asin();
            if name == "cos" { from_peak } else { FRAC_PI_2 - from_peak }
        }
        _ => {
            // The cubic term is an odd number of half ULP of an `x` in the binade of `2^exponent`.
            let (exponent, divisor) =
                (numbers.rng.i64(-26..-12), if name == "sin" { 6.0 } else { 3.0 });
            let cubic = scaled(numbers.uniform(1.0, 8.0) / divisor, 2 * exponent + 53) as u64 | 1;
            scaled(cubic as f64 * divisor, exponent - 53).cbrt()
        }
    }
}
