//! Inputs of several numbers that are aimed at what is hard for one function.

use super::numbers::Numbers;
use crate::Case;
use crate::double_word::scaled;
use std::f64::consts::{LN_2, TAU};

/// The highest order for which a Bessel function has a bound.
pub const MAX_ORDER: f64 = 100.0;

/// A base, often close to 1, and the exponent that brings the power to a chosen size.
pub fn power(numbers: &mut Numbers, name: &str) -> Case {
    let size = numbers.log2_of_result();
    if name == "pown" {
        let n = numbers.integer();
        return [(size / n).exp2() * numbers.sign(), n, 0.0, 0.0];
    }
    let x = match numbers.rng.u8(..3) {
        0 => numbers.near(1.0),
        1 => numbers.uniform(0.5, 2.0),
        _ => numbers.any().abs(),
    };
    match size / x.log2() {
        y if name == "pow" && numbers.rng.u8(..4) == 0 => [-x, y.round(), 0.0, 0.0],
        y => [x, y, 0.0, 0.0],
    }
}

/// Two complex numbers for which a part of the product or the quotient cancels, or whose product
/// or quotient has a chosen size.
pub fn factors(numbers: &mut Numbers) -> Case {
    let ([a, b], [mut c, mut d]) = (numbers.pair(), numbers.pair());
    if numbers.rng.bool() {
        let ratio = if numbers.rng.bool() { a / b } else { b / a };
        d = numbers.near(c * ratio) * numbers.sign();
    }
    if numbers.rng.bool() {
        let size = |re: f64, im: f64| re.abs().max(im.abs()).log2().clamp(-2e3, 2e3);
        let wanted = (numbers.log2_of_result() - size(a, b)) * numbers.sign();
        [c, d] = [c, d].map(|part| scaled(part, (wanted - size(c, d)) as i64));
    }
    [a, b, c, d]
}

/// A modulus of any size, even one that overflows while a part does not.
pub fn exponential(numbers: &mut Numbers) -> Case {
    let angle = numbers.any();
    let lift = match numbers.rng.u8(..4) {
        0 => -angle.sin().abs().min(angle.cos().abs()).log2(),
        _ => 0.0,
    };
    [(numbers.log2_of_result() + lift) * LN_2, angle, 0.0, 0.0]
}

pub fn whole_power(numbers: &mut Numbers) -> Case {
    let n = numbers.integer();
    let modulus = (numbers.log2_of_result() / n).exp2();
    let (sin, cos) = numbers.uniform(0.0, TAU).sin_cos();
    [modulus * cos, modulus * sin, n, 0.0]
}

/// Methods change, and recurrences are least stable, where the argument is near the order.
pub fn order_and_argument(numbers: &mut Numbers) -> Case {
    let highest = if numbers.rng.u8(..4) == 0 { 8.0 } else { MAX_ORDER };
    let order = numbers.uniform(-highest - 0.5, highest + 0.5).round();
    let x = match numbers.rng.u8(..6) {
        0 => numbers.near(order),
        1 => order * numbers.uniform(0.8, 1.3),
        2 => order * numbers.uniform(0.0, 4.0),
        3 => order * order * numbers.uniform(0.0, 2.0),
        _ => numbers.any(),
    };
    [order, x * numbers.sign(), 0.0, 0.0]
}

/// A small exponent, or one that brings the power to a chosen size.
pub fn complex_power(numbers: &mut Numbers) -> Case {
    let [a, b] = numbers.pair();
    let [c, d] = match numbers.rng.u8(..4) {
        0 => [numbers.uniform(-1.0, 1.0), numbers.uniform(-1.0, 1.0)],
        1 => [numbers.uniform(-8.0, 8.0).round() / 2.0, 0.0],
        2 => [numbers.log2_of_result() / a.hypot(b).log2(), numbers.uniform(-1.0, 1.0)],
        _ => [numbers.uniform(-1.0, 1.0), numbers.log2_of_result() * LN_2 / -b.atan2(a)],
    };
    [a, b, c, d]
}

/// Any angle, with a moderate real part or one that brings its exponential, or the square of that,
/// to a chosen size.
pub fn hyperbolic(numbers: &mut Numbers) -> Case {
    let [re, im, ..] = exponential(numbers);
    let re = [re, re / 2.0, numbers.uniform(0.0, 22.0), numbers.uniform(0.0, 2.0)];
    [re[numbers.rng.usize(..4)] * numbers.sign(), im, 0.0, 0.0]
}

/// Near the real axis, and most often near 1 or -1.
pub fn cut(numbers: &mut Numbers) -> Case {
    let re = [1.0, numbers.near(1.0), numbers.uniform(0.0, 2.0), numbers.any()];
    let re = re[numbers.rng.usize(..4)];
    let im = match numbers.rng.u8(..3) {
        0 => (1.0 - re) * numbers.uniform(0.0, 4.0),
        1 => numbers.uniform(0.0, 1.0),
        _ => numbers.any().abs().recip().min(numbers.any().abs()),
    };
    [re * numbers.sign(), im * numbers.sign(), 0.0, 0.0]
}

/// A quotient at or near a whole number or a half, up to beyond those that the format holds.
pub fn multiple(numbers: &mut Numbers) -> Case {
    let y = if numbers.rng.bool() { numbers.any() } else { numbers.integer() };
    let halves = numbers.uniform(0.0, numbers.format.digits as f64 + 4.0).exp2().floor();
    [numbers.near(y * halves / 2.0) * numbers.sign(), y, 0.0, 0.0]
}

/// A number, and the exponent that brings it to a chosen size.
pub fn scaling(numbers: &mut Numbers) -> Case {
    let x = numbers.any();
    [x, numbers.log2_of_result() - x.abs().log2(), 0.0, 0.0]
}

/// The logarithms of two numbers that add up to about 1, or a larger argument of about the size that
/// the smaller one adds to it.
pub fn logarithms(numbers: &mut Numbers) -> Case {
    let smaller = -numbers.log2_of_result().abs() * LN_2;
    let larger = match numbers.rng.u8(..3) {
        0 => numbers.near((-smaller.exp()).ln_1p()),
        _ => smaller.exp() * numbers.uniform(-2.0, 2.0),
    };
    if numbers.rng.bool() { [larger, smaller, 0.0, 0.0] } else { [smaller, larger, 0.0, 0.0] }
}
