//! Variances and norms, against exact sums of integers.

use crate::support::*;
use fastrand::Rng;
use samebits::num_complex::Complex32;
use samebits::{Axis, Device, Result, reduce};

fn exact_variance(line: &[i64]) -> f64 {
    let (sum, len) = (line.iter().map(|&x| i128::from(x)).sum::<i128>(), line.len() as i128);
    (len * exact_squares(line) - sum * sum) as f64 / (len * len) as f64
}

fn exact_squares(line: &[i64]) -> i128 {
    line.iter().map(|&x| i128::from(x).pow(2)).sum()
}

/// The results on all devices, which must be those of each line alone.
fn agreed<E: Copy, R: bytemuck::Pod + std::fmt::Debug>(
    number: usize,
    x: &[E],
    reduce: impl Fn(&Device, &[E], Axis, &mut Vec<R>) -> Result<()>,
) -> Vec<R> {
    let (axis, cpu) = (SHAPES[number], all_devices().last().unwrap());
    let alone =
        per_line(x, axis, |line| written(|out| reduce(cpu, line, Axis::flat(axis.len), out))[0]);
    for device in devices_for(number, 0) {
        assert_bits(&written(|out| reduce(device, x, axis, out)), &alone, (device, axis));
    }
    alone
}

#[track_caller]
fn assert_close<R: Into<f64>>(found: Vec<R>, truth: &[f64], tolerance: f64) {
    for (found, truth) in found.into_iter().map(R::into).zip(truth) {
        assert!((found - truth).abs() <= tolerance * truth, "{found:e} is not {truth:e}");
    }
}

const SINGLE: f64 = f32::EPSILON as f64;

/// At the largest mean, the values are only a few units in the last place apart.
#[test]
fn a_variance_is_accurate_whatever_the_mean() {
    let rng = &mut Rng::with_seed(8);
    for (number, axis) in SHAPES.into_iter().enumerate().take(5) {
        for (spread, mean) in [(1 << 20, 0), (1 << 10, -1 << 23), (3, (1 << 24) - 4)] {
            let x: Vec<i64> = (0..axis.elements()).map(|_| rng.i64(-spread..=spread)).collect();
            let truth = per_line(&x, axis, exact_variance);
            let singles: Vec<_> = x.iter().map(|x| (x + mean) as f32).collect();
            let found = agreed(number, &singles, |device, x, axis, out| {
                reduce::variance(device, x, axis, 0.0, out)
            });
            assert_close(found, &truth, 4.0 * SINGLE);
            let doubles: Vec<_> = x.iter().map(|x| (x + (mean << 29)) as f64).collect();
            let found = agreed(number, &doubles, |device, x, axis, out| {
                reduce::variance(device, x, axis, 0.0, out)
            });
            assert_close(found, &truth, 4.0 * f64::EPSILON);
        }
    }
}

#[test]
fn a_norm_is_accurate_at_any_scale() {
    let rng = &mut Rng::with_seed(9);
    for (number, axis) in SHAPES.into_iter().enumerate().take(3) {
        let x: Vec<i64> =
            (0..axis.elements()).map(|_| rng.i64(-1 << 23..1 << 23) >> rng.u32(..4)).collect();
        let norms = per_line(&x, axis, |line| (exact_squares(line) as f64).sqrt());
        let scaled = |x: f64, exponent: i32| {
            x * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2)
        };
        // Some of these put values on both sides of a border between classes.
        for (single, double) in [(-140, -1035), (-81, -501), (0, 0), (26, 459), (96, 990)] {
            let at =
                |exponent| norms.iter().map(|&norm| scaled(norm, exponent)).collect::<Vec<_>>();
            let values =
                |exponent| x.iter().map(|&x| scaled(x as f64, exponent)).collect::<Vec<_>>();
            let found = agreed(number, &singles(&values(single)), |device, x, axis, out| {
                reduce::norm(device, x, axis, out)
            });
            assert_close(found, &at(single), 2.0 * SINGLE);
            let found = agreed(number, &values(double), |device, x, axis, out| {
                reduce::norm(device, x, axis, out)
            });
            assert_close(found, &at(double), 2.0 * f64::EPSILON);
        }
    }
}

#[test]
fn complex_numbers_have_a_real_variance_and_norm() {
    let (rng, axis) = (&mut Rng::with_seed(10), SHAPES[1]);
    let [re, im] =
        [(); 2].map(|()| (0..axis.elements()).map(|_| rng.i64(-999..9999)).collect::<Vec<_>>());
    let z: Vec<_> =
        re.iter().zip(&im).map(|(&re, &im)| Complex32::new(re as f32, im as f32)).collect();
    let roots = |of: &dyn Fn(&[i64]) -> f64| {
        let parts = per_line(&re, axis, of).into_iter().zip(per_line(&im, axis, of));
        parts.map(|(re, im)| (re + im).sqrt()).collect::<Vec<_>>()
    };
    let found =
        agreed(1, &z, |device, z, axis, out| reduce::standard_deviation(device, z, axis, 1.0, out));
    let correction = axis.len as f64 / (axis.len - 1) as f64;
    assert_close(found, &roots(&|line| exact_variance(line) * correction), 3.0 * SINGLE);
    let found = agreed(1, &z, |device, z, axis, out| reduce::norm(device, z, axis, out));
    assert_close(found, &roots(&|line| exact_squares(line) as f64), 2.0 * SINGLE);
}

#[test]
fn special_values_give_what_numpy_gives() {
    let (nan, infinity, most) = (canonical(f32::NAN), f32::INFINITY, f32::MAX);
    // A line, its variance and its norm.
    let cases = [
        ([1.0, 2.0, infinity], nan, infinity),
        ([-infinity, nan, 0.0], nan, nan),
        ([1e-30, nan, 1e30], nan, nan),
        ([most, -most, most], infinity, infinity),
        ([most, most, most], 0.0, infinity),
        ([0.0, -most, 1e-45], infinity, most),
        ([-0.0, -0.0, -0.0], 0.0, 0.0),
        ([0.0, -1e-45, 0.0], 0.0, 1e-45),
    ];
    let (x, axis) = (cases.map(|case| case.0).concat(), axis(cases.len(), 3, 1));
    for device in devices_for(0, 0) {
        let variances = |ddof| written(|out| reduce::variance(device, &x, axis, ddof, out));
        assert_bits(&variances(0.0), &cases.map(|case| case.1), device);
        assert_bits(
            &written(|out| reduce::norm(device, &x, axis, out)),
            &cases.map(|case| case.2),
            device,
        );
        assert_bits(&variances(4.0)[3..5], &[infinity, nan], device);
    }
}
