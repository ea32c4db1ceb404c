//! Sums, means, dot products and prefix sums of reals, against the documented tree.

use crate::support::*;
use fastrand::Rng;
use samebits::num_complex::{Complex32, Complex64};
use samebits::reduce::{self, Number};
use samebits::{Axis, Source};
use std::fmt::Debug;
use std::ops::Add;

/// The tree's sum of each prefix. One that passes the first half has that half as its left subtree.
fn prefix_sums<E: Copy + Add<Output = E>>(x: &[E]) -> Vec<E> {
    if x.len() == 1 {
        return x.into();
    }
    let (left, right) = x.split_at(x.len().next_power_of_two() / 2);
    let mut sums = prefix_sums(left);
    let total = sums[left.len() - 1];
    sums.extend(prefix_sums(right).into_iter().map(|sum| total + sum));
    sums
}

/// OpenCL on a CPU gets the `first` shapes.
fn check<E>(first: usize, make: fn(&[f64]) -> E)
where
    E: Number<Sum = E> + Add<Output = E> + Debug,
{
    let rng = &mut Rng::with_seed(1);
    for (number, axis) in SHAPES.into_iter().enumerate() {
        let x: Vec<E> = terms(rng, 2 * axis.elements()).chunks(2).map(make).collect();
        let sums = per_line(&x, axis, |line| tree(line, E::add));
        let prefixes = scanned(&x, axis, prefix_sums);
        assert_bits(&per_line(&prefixes, axis, |line| line[axis.len - 1]), &sums, axis);
        for device in devices_for(number, first) {
            let context = (device, axis);
            assert_bits(&written(|out| reduce::sum(device, &x, axis, out)), &sums, context);
            assert_bits(&written(|out| reduce::cumsum(device, &x, axis, out)), &prefixes, context);
        }
    }
}

#[test]
fn singles_follow_the_tree() {
    check(2, |x| x[0] as f32);
}

#[test]
fn doubles_follow_the_tree() {
    check(0, |x| x[0]);
}

#[test]
fn complex_numbers_follow_the_tree() {
    check(0, |x| Complex32::new(x[0] as f32, x[1] as f32));
    check(0, |x| Complex64::new(x[0], x[1]));
}

#[test]
fn special_values_reach_only_their_own_line_and_later_prefixes() {
    let rng = &mut Rng::with_seed(2);
    let specials = [f32::NAN, -f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, 1e-44];
    for (number, axis) in SHAPES.into_iter().enumerate().take(5) {
        let mut x = singles(&terms(rng, axis.elements()));
        for _ in 0..axis.lines() + 2 {
            x[rng.usize(..axis.elements())] = *rng.choice(&specials).unwrap();
        }
        for x in [x, vec![-0.0; axis.elements()], vec![1e-44; axis.elements()]] {
            let sums = per_line(&x, axis, |line| canonical(tree(line, f32::add)));
            let prefixes: Vec<_> =
                scanned(&x, axis, prefix_sums).into_iter().map(canonical).collect();
            for device in devices_for(number, 2) {
                let context = (device, axis);
                assert_bits(&written(|out| reduce::sum(device, &x, axis, out)), &sums, context);
                assert_bits(
                    &written(|out| reduce::cumsum(device, &x, axis, out)),
                    &prefixes,
                    context,
                );
            }
        }
    }
}

/// Sums in `f64` are exact here. Adding in sequence stalls at 2^24, and then misses every term.
#[test]
fn prefix_sums_of_positive_terms_are_accurate_and_never_fall() {
    let rng = &mut Rng::with_seed(3);
    let mut x: Vec<f32> =
        (0..70_001).map(|_| rng.u32(..1024) as f32 / 1024.0 * rng.u32(..2) as f32).collect();
    x[0] = 16_777_216.0;
    for device in all_devices() {
        let sums = written(|out| reduce::cumsum(device, &x, Axis::flat(x.len()), out));
        assert!(sums.is_sorted(), "{device}");
        let mut exact = 0.0;
        for (k, (&term, &sum)) in x.iter().zip(&sums).enumerate() {
            exact += f64::from(term);
            let levels = f64::from((k + 1).next_power_of_two().ilog2());
            assert!(
                (f64::from(sum) - exact).abs() <= levels * exact / 16_777_216.0,
                "{k} on {device}"
            );
        }
    }
}

#[test]
fn a_slice_of_a_buffer_may_start_anywhere() {
    let x = singles(&terms(&mut Rng::with_seed(4), 4_100));
    let (axis, part) = (Axis::flat(4_096), &x[1..4_097]);
    for device in devices_for(0, 0) {
        let (buffer, mut out) = (device.upload(&x).unwrap(), device.upload(&x).unwrap());
        let slice = buffer.slice(1..4_097).unwrap();
        let sum = written(|out| reduce::sum(device, &slice, axis, out));
        assert_bits(&sum, &[tree(part, f32::add)], device);
        reduce::cumsum(device, slice.source(), axis, out.slice_mut(3..4_099).unwrap().sink())
            .unwrap();
        let truth = [&x[..3], &prefix_sums(part), &x[4_099..]].concat();
        assert_bits(&out.to_vec().unwrap(), &truth, device);
    }
}

#[test]
fn means_and_dot_products_are_sums_on_the_tree() {
    let rng = &mut Rng::with_seed(5);
    for (number, axis) in SHAPES.into_iter().enumerate().take(5) {
        let [a, b] = [(); 2].map(|()| singles(&terms(rng, axis.elements())));
        let means = per_line(&a, axis, |line| tree(line, f32::add) / axis.len as f32);
        let products: Vec<_> = a.iter().zip(&b).map(|(a, b)| a * b).collect();
        let dots = per_line(&products, axis, |line| tree(line, f32::add));
        let z: Vec<_> = a.iter().zip(&b).map(|(&re, &im)| Complex32::new(re, im)).collect();
        let squares = per_line(&z, axis, |line| line.iter().map(|z| z * z).collect::<Vec<_>>());
        let squares: Vec<_> = squares.iter().map(|line| tree(line, Complex32::add)).collect();
        let powers: Vec<_> = z.iter().map(|z| z.conj() * z).collect();
        let powers = per_line(&powers, axis, |line| tree(line, Complex32::add));
        for device in devices_for(number, 0) {
            let context = (device, axis);
            assert_bits(&written(|out| reduce::mean(device, &a, axis, out)), &means, context);
            assert_bits(&written(|out| reduce::dot(device, &a, &b, axis, out)), &dots, context);
            assert_bits(&written(|out| reduce::dot(device, &z, &z, axis, out)), &squares, context);
            assert_bits(&written(|out| reduce::vdot(device, &z, &z, axis, out)), &powers, context);
        }
    }
}

#[test]
fn a_single_value_stands_for_every_element() {
    let (x, axis) = (Source::Value(0.5f32), axis(1, 3, 2));
    for device in devices_for(0, 0) {
        assert_eq!(written(|out| reduce::sum(device, x, axis, out)), [1.5; 2]);
        assert_eq!(written(|out| reduce::dot(device, x, x, axis, out)), [0.75; 2]);
        assert_eq!(
            written(|out| reduce::cumsum(device, x, axis, out)),
            [0.5, 0.5, 1.0, 1.0, 1.5, 1.5]
        );
    }
}
