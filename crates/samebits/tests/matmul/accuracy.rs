//! Errors against sums that are exact in integers.

use crate::support::{Kind, Operand, Terms, each_sum, multiply};
use fastrand::Rng;
use samebits::Device;

/// The error of each real, in units of the roundoff times the sum of its terms' magnitudes.
fn errors(kind: Kind, [m, k, n]: [usize; 3], is_signed: bool) -> Vec<f64> {
    // A million products of 53 bits by 53 fit 127 bits.
    let digits = if kind.is_single() { 24 } else { 53 };
    let mut rng = Rng::with_seed(6);
    let mut whole = || rng.i64(if is_signed { -(1 << digits) } else { 0 }..1 << digits) as f64;
    let [a, b] = [[m, k], [k, n]].map(|shape| Operand::new(kind, &shape, &mut whole));
    let exact = each_sum(&a, &b, |terms: Terms<'_>| {
        let products = terms.iter().map(|&[x, y]| i128::from(x as i64) * i128::from(y as i64));
        (products.clone().sum::<i128>(), products.map(i128::abs).sum::<i128>())
    });
    let found = multiply(&Device::open("cpu").unwrap(), &a, &b, [false; 2]);
    let error = |(bits, (sum, magnitude)): (u64, (i128, i128))| {
        let found = if kind.is_single() {
            f32::from_bits(bits as u32).into()
        } else {
            f64::from_bits(bits)
        };
        (found as i128 - sum).abs() as f64 / magnitude as f64 * 2f64.powi(digits)
    };
    found.into_iter().zip(exact).map(error).collect()
}

fn largest(errors: Vec<f64>) -> f64 {
    errors.into_iter().fold(0.0, f64::max)
}

#[test]
fn errors_are_within_the_bound_for_their_length() {
    for kind in Kind::ALL {
        for k in [1, 2, 7, 300, 5000] {
            let terms = k * kind.width();
            let tree = terms.div_ceil(4096).next_power_of_two().ilog2() as usize;
            let roundings = terms.min(256) + terms.div_ceil(256).min(16) - 1 + tree;
            let worst = largest(errors(kind, [9, k, 11], true));
            assert!(worst > 0.0 && worst <= roundings as f64, "{kind:?}, {k}: {worst}");
        }
    }
}

/// Added one after another, these would be off by hundreds of roundoffs.
#[test]
fn a_million_positive_terms_lose_only_a_few_roundoffs() {
    for kind in [Kind::F32, Kind::F64] {
        let worst = largest(errors(kind, [2, 1_000_000, 3], false));
        assert!(worst < 3.0, "{kind:?}: {worst}");
    }
}
