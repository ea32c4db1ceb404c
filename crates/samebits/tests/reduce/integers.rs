//! Sums of integers, against those in 128 bits.

use crate::support::*;
use fastrand::Rng;
use samebits::reduce::{self, Number};
use samebits::{Axis, Error};
use std::fmt::Debug;

fn check<E, S>(shapes: usize, random: fn(&mut Rng) -> E)
where
    E: Number<Sum = S> + Into<i128>,
    S: Number + TryFrom<i128, Error: Debug> + Debug,
{
    let rng = &mut Rng::with_seed(7);
    for (number, axis) in SHAPES.into_iter().enumerate().take(shapes) {
        let x: Vec<E> = (0..axis.elements()).map(|_| random(rng)).collect();
        let prefixes = scanned(&x, axis, |line| {
            let step = |sum: &mut i128, &term: &E| {
                *sum += term.into();
                Some(S::try_from(*sum).unwrap())
            };
            line.iter().scan(0, step).collect()
        });
        let sums = per_line(&prefixes, axis, |line| line[axis.len - 1]);
        for device in devices_for(number, 0) {
            let context = (device, axis);
            assert_bits(&written(|out| reduce::sum(device, &x, axis, out)), &sums, context);
            assert_bits(&written(|out| reduce::cumsum(device, &x, axis, out)), &prefixes, context);
        }
    }
}

#[test]
fn sums_are_exact() {
    check(5, |rng| rng.i32(..));
    check(2, |rng| rng.u32(..));
    check(5, |rng| rng.i64(..) >> 12);
    check(2, |rng| rng.u64(..) >> 17);
}

#[test]
fn only_a_result_that_does_not_fit_overflows() {
    let (most, least) = (i64::MAX, i64::MIN);
    // The terms, their sum, and whether every prefix fits.
    let cases = [
        ([most, most, -most], Some(most), false),
        ([least, -1, 1], Some(least), false),
        ([most, least, least], None, false),
        ([most - 1, 0, 1], Some(most), true),
        ([least + 1, 0, -1], Some(least), true),
        ([most, 0, 1], None, false),
    ];
    for device in all_devices() {
        for (terms, sum, prefixes_fit) in cases {
            let mut x = vec![0; 70_001];
            (x[5], x[40_000], x[70_000]) = terms.into();
            let (axis, mut out) = (Axis::flat(x.len()), vec![7, 7]);
            let result = reduce::sum(device, &x, axis, &mut out);
            assert_eq!(out, sum.map_or(vec![7, 7], |sum| vec![sum]), "{terms:?} on {device}");
            assert_eq!(matches!(result, Err(Error::Overflow { .. })), sum.is_none());
            out = vec![7, 7];
            match reduce::cumsum(device, &x, axis, &mut out) {
                Ok(()) => assert!(prefixes_fit && out.last().copied() == sum),
                Err(error) => assert!(!prefixes_fit && out == [7, 7], "{error} on {device}"),
            }
        }
    }
    for device in devices_for(0, 0) {
        let (x, axis) = ([1, u64::MAX - 1, 2, 1, 3, 1], axis(1, 3, 2));
        let error = reduce::sum(device, &x, axis, &mut Vec::new()).unwrap_err();
        assert!(error.to_string().starts_with("`sum` overflows u64"), "{error}");
        let error = reduce::cumsum(device, &x, axis, &mut Vec::new()).unwrap_err();
        assert!(error.to_string().starts_with("`cumsum` overflows u64"), "{error}");
    }
}

#[test]
fn dot_products_are_exact_or_refused() {
    let axis = Axis::flat(3);
    for device in devices_for(0, 0) {
        let overflows = |result| matches!(result, Err(Error::Overflow { statistic: "dot", .. }));
        let (a, b) = ([i32::MIN, i32::MAX, -3], [i32::MIN, i32::MAX, 5]);
        let truth = (1 << 62) + i64::from(i32::MAX).pow(2) - 15;
        assert_eq!(written(|out| reduce::dot(device, &a, &b, axis, out)), [truth]);
        assert!(overflows(reduce::dot(device, &[i32::MIN; 3], &[i32::MIN; 3], axis, &mut [0])));
        let (a, b) = ([-1 << 32, 3, -1], [1i64 << 31, 5, -1]);
        assert_eq!(written(|out| reduce::dot(device, &a, &b, axis, out)), [i64::MIN + 16]);
        // This product wraps to zero.
        assert!(overflows(reduce::dot(device, &a, &a, axis, &mut [0])));
    }
}

#[test]
fn moments_of_integers_are_reals() {
    let (x, axis) = ([i64::MAX, 3, i64::MAX, -4], axis(1, 2, 2));
    for device in devices_for(0, 0) {
        assert_eq!(written(|out| reduce::mean(device, &x, axis, out)), [i64::MAX as f64, -0.5]);
        assert_eq!(written(|out| reduce::variance(device, &x, axis, 0.0, out)), [0.0, 12.25]);
        assert_eq!(written(|out| reduce::norm(device, &x, axis, out))[1], 5.0);
    }
}
