//! Where the C library's `f64` result settles a correctly rounded `f32` one, and spares MPFR.

use crate::{Case, Subject};
use samebits_catalog::Precision;

/// How far the `f64` result is trusted: 2^-38, or at least 16,384 of its ULP.
const TRUST: f64 = 1.0 / (1u64 << 38) as f64;

/// Whether `found` is the nearest `f32` to every number that `reference` may stand for.
#[inline(always)]
pub fn confirms(reference: f64, found: f32) -> bool {
    let rounds = |factor: f64| ((reference * factor) as f32).to_bits() == found.to_bits();
    rounds(1.0 - TRUST) & rounds(1.0 + TRUST) | reference.is_nan() & found.is_nan()
}

/// The `f64` result of an `f32` function of two arguments, unless either is special.
pub fn binary_reference(subject: Subject, &[x, y, ..]: &Case) -> Option<f64> {
    match subject.function.name {
        _ if subject.precision == Precision::Double || !x.is_normal() || !y.is_normal() => None,
        "powr" if x < 0.0 => Some(f64::NAN),
        "pow" | "powr" | "pown" => Some(x.powf(y)),
        "atan2" => Some(x.atan2(y)),
        "hypot" => Some(x.hypot(y)),
        _ => None,
    }
}
