//! Reductions of a kernel's results, against those of the stored results.

use crate::support::*;
use fastrand::Rng;
use samebits::num_complex::Complex32;
use samebits::prelude::*;
use samebits::reduce::{self, Nan};
use samebits::{Axis, Error, Result};

/// It uses all that a launch gives an element: its place, a table, a count and a rare branch.
#[kernel]
fn field<B: Backend>(
    at: Index<B>,
    x: F32<B>,
    table: Table<F32<B>>,
    steps: Uniform<B>,
) -> (C32<B>, I32<B>) {
    let re = steps.fold(x, |sum, k| sum * 0.75 + table.get(at.column() + k));
    let im = x.gt(500.0).rare(x, || x.sqrt() + at.row().to_f32());
    (Complex::new(re, im), at.element().cast::<i32>() % 1000 - 400)
}

#[test]
fn a_tuple_is_reduced_along_any_axis_of_any_launch() -> Result<()> {
    let rng = &mut Rng::with_seed(11);
    let table = singles(&terms(rng, 50));
    for (number, axis) in SHAPES.into_iter().enumerate().take(5) {
        let x = singles(&terms(rng, axis.elements()));
        // The launch's rows need not be the array's.
        let shape = [axis.len, axis.lines()];
        let launch = |device| field::launch(device, shape, &x, &table, 3);
        let cpu = all_devices().last().unwrap();
        let (z, whole) = launch(cpu).collect()?;
        let sums = per_line(&z, axis, |line| tree(line, |a, b| a + b));
        let counts = per_line(&whole, axis, |line| line.iter().sum::<i32>());
        let parts: [Vec<f32>; 2] =
            [z.iter().map(|z| z.re).collect(), z.iter().map(|z| z.im).collect()];
        let [re, im] =
            parts.map(|part| written(|out| reduce::argmax(cpu, &part, axis, Nan::Skip, out)));
        let last = written(|out| reduce::argmax(cpu, &whole, axis, Nan::Skip, out));
        let positions: Vec<_> = (0..axis.lines()).flat_map(|k| [re[k], im[k], last[k]]).collect();
        for device in devices_for(number, 1) {
            let (mut found, mut on_device) = (Vec::new(), device.buffer());
            launch(device).along(axis).sum((&mut found, &mut on_device))?;
            assert_bits(&found, &sums, (device, axis));
            assert_bits(&on_device.to_vec()?, &counts, (device, axis));
            let found = written(|out| launch(device).along(axis).argmax(Nan::Skip, out));
            assert_bits(&found, &positions, (device, axis));
        }
    }
    Ok(())
}

#[kernel]
fn wobble<B: Backend>(at: Index<B>, visits: &mut U32<B>) -> F32<B> {
    *visits += 1;
    (at.element() * 2_654_435_761).to_f32() - 2e9
}

/// At these lengths, each of a GPU's threads takes one element, a few, or many.
#[test]
fn long_launches_follow_the_tree() -> Result<()> {
    for device in devices_for(0, 0) {
        let lengths: &[usize] =
            if device.is_cpu() { &[400_003] } else { &[400_003, 2_000_003, 20_000_003] };
        for &len in lengths {
            let mut visits = device.zeros(len)?;
            let x = wobble::launch(device, len, &mut visits).collect()?;
            let sum = wobble::launch(device, len, &mut visits).sum()?;
            assert_bits(&[sum], &[tree(&x, |a, b| a + b)], (device, len));
            assert!(visits.to_vec()?.iter().all(|&visits| visits == 2), "{len} on {device}");
        }
    }
    Ok(())
}

#[derive(Clone, Copy, Record)]
struct Sample<B: Backend> {
    weight: F32<B>,
    value: F64<B>,
}

/// `visits` shows how often each element runs.
#[kernel]
fn sample<B: Backend>(x: F32<B>, visits: &mut U32<B>) -> (Sample<B>, C32<B>) {
    *visits += 1;
    (Sample { weight: x, value: x.to_f64() * 2.0 }, Complex::new(x * 3.0, x * -4.0))
}

#[test]
fn every_statistic_takes_structs_and_runs_each_element_once() -> Result<()> {
    let x = [2.0, -1.0, 2.0, 4.0, 0.0];
    let plain = |weight: f32, value| PlainSample { weight, value, ..Default::default() };
    for device in devices_for(0, 0) {
        let mut visits = [0; 5];
        let sum = (plain(7.0, 14.0), Complex32::new(21.0, -28.0));
        assert_eq!(sample::launch(device, &x, &mut visits).sum()?, sum);
        assert_eq!(sample::launch(device, &x, &mut visits).sum_compensated()?, sum);
        assert_eq!(sample::launch(device, &x, &mut visits).mean()?.0, plain(1.4, 2.8));
        assert_eq!(sample::launch(device, &x, &mut visits).norm()?, (plain(5.0, 10.0), 25.0));
        let least = (plain(-1.0, -2.0), Complex32::new(-3.0, -16.0));
        assert_eq!(sample::launch(device, &x, &mut visits).min()?, least);
        assert_eq!(sample::launch(device, &x, &mut visits).max()?.0, plain(4.0, 8.0));
        let (spread, complex) = sample::launch(device, &x, &mut visits).variance(1.0)?;
        assert!((spread.value - 15.2).abs() < 1e-14 && (complex - 95.0).abs() < 2e-5, "{device}");
        assert_eq!(visits, [7; 5], "{device}");
    }
    Ok(())
}

#[kernel]
fn count<B: Backend>(x: &mut I32<B>) -> I32<B> {
    *x += 1;
    *x
}

#[test]
fn a_kernel_s_integers_keep_their_type_and_never_wrap() -> Result<()> {
    for device in all_devices() {
        let mut x = [i32::MAX - 1, 0, -2];
        assert_eq!(count::launch(device, &mut x).sum()?, i32::MAX);
        assert_eq!(x, [i32::MAX, 1, -1]);
        x[0] -= 1;
        let error = count::launch(device, &mut x).sum().unwrap_err();
        assert!(matches!(error, Error::Overflow { integer: "i32", .. }), "{error}");
        assert_eq!(count::launch(device, &mut [4, 9, 9]).argmax()?, Some((1, 10)));
        assert_eq!(count::launch(device, &mut []).argmax()?, None);
        let error = count::launch(device, &mut x).mean().unwrap_err();
        assert!(matches!(error, Error::IntegerStatistic { statistic: "mean" }), "{error}");
        let error = count::launch(device, &mut x).along(Axis::flat(4)).sum(&mut [0]).unwrap_err();
        assert_eq!(error.to_string(), "kernel `sum` runs over 4 elements, but `count` has 3");
        assert_eq!(x, [i32::MAX, 2, 0]);
    }
    Ok(())
}
