//! `mul_add` rounds once, even where it is emulated, and `a * b + c` rounds twice.

use crate::exact::fused;
use crate::support::{Number, agreed, same, triples, two_to};
use fastrand::Rng;
use samebits::prelude::*;

#[kernel]
fn both<T: Float, B: Backend>([a, b, c]: [Real<T, B>; 3]) -> [Real<T, B>; 2] {
    [a.mul_add(b, c), a * b + c]
}

/// Products that cancel the term or fall near half of its last place, at every scale.
fn hard_cases<T: Number>() -> Vec<[T; 3]> {
    let mut rng = Rng::with_seed(2);
    let mut cases = triples();
    for _ in 0..20_000 {
        let scale = match rng.u8(..3) {
            0 => T::LOWEST + rng.i64(-4..3 * T::DIGITS),
            1 => T::HIGHEST + 1 - rng.i64(0..2 * T::DIGITS),
            _ => rng.i64(T::LOWEST..T::HIGHEST),
        };
        let first = rng.i64(T::LOWEST.max(scale - T::HIGHEST)..=T::HIGHEST.min(scale - T::LOWEST));
        // (1 + d)(1 - d) misses one by less than a wider format can tell.
        let d = two_to(-rng.i64(1..T::DIGITS));
        let (a, b) = match rng.u8(..3) {
            0 => (1.0 + d, 1.0 - d),
            1 => (1.0 + d, 1.0 + two_to(-rng.i64(1..T::DIGITS))),
            _ => (1.0 + rng.f64(), 1.0 + rng.f64()),
        };
        let (a, b) = (T::of(a * two_to(first)), T::of(b * two_to(scale - first)));
        let c = match rng.u8(..4) {
            0 => (a * b).step(rng.i32(-2..=2)),
            1 => T::of(two_to(scale + T::DIGITS)).step(rng.i32(-3..=3)),
            2 => T::of(two_to(scale - rng.i64(0..4 * T::DIGITS))),
            _ => T::of(two_to(T::LOWEST)).step(rng.i32(0..1 << 20)),
        };
        cases.push([if rng.bool() { a } else { -a }, b, if rng.bool() { c } else { -c }]);
    }
    cases
}

fn check<T: Number>(cases: &[[T; 3]]) -> Vec<[T; 2]> {
    let results = agreed::<T, _, _>(cases, |device, x| both::<T>::launch(device, x).collect());
    for (&[a, b, c], found) in cases.iter().zip(&results) {
        let truth = [fused(a, b, c), a * b + c].map(T::stored);
        assert!(same(found, &truth), "{:?} gives {found:?}, not {truth:?}", [a, b, c]);
        assert!(same(&both::<T>::call([a, b, c]), &truth), "call on {:?}", [a, b, c]);
    }
    results
}

fn check_hard_cases<T: Number>() {
    let results = check(&hard_cases::<T>());
    let telling = results.iter().filter(|[once, twice]| !same(once, twice)).count();
    assert!(telling > 1000, "only {telling} cases tell one rounding from two");
}

#[test]
fn singles() {
    check_hard_cases::<f32>();
}

#[test]
fn doubles() {
    check_hard_cases::<f64>();
}

#[test]
fn a_subnormal_result_is_not_rounded_twice() {
    let case = [0x9700_0800, 0x1cff_f001, 0x0001_0002].map(f32::from_bits);
    for [once, _] in check(&[case; 35]) {
        assert_eq!(once.to_bits(), 0x0001_0001);
    }
}
