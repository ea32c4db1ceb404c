//! Each bin is its exact sum, rounded once.

use crate::exact::exact;
use crate::support::{Number, assert_same, two_to};
use crate::{added, devices_for};
use fastrand::Rng;
use samebits::num_complex::Complex;
use samebits::scatter::{Addend, add_at};
use samebits::{Sink, Source};
use std::collections::HashMap;

fn sum<T: Number>(old: T, terms: &[T]) -> T {
    let all = || terms.iter().chain([&old]).map(|x| x.wide());
    let infinite: f64 = all().filter(|x| !x.is_finite()).sum();
    if old.wide().is_nan() {
        return old;
    } else if infinite != 0.0 {
        return T::of(infinite).stored();
    }
    let total = all().map(exact).reduce(|a, b| a + b).unwrap();
    if total.is_zero() && old.wide() == 0.0 { old } else { total.round() }
}

pub fn expected<T: Number>(old: &[T], width: usize, indices: &[i64], values: &[T]) -> Vec<T> {
    let mut terms = HashMap::<_, Vec<T>>::new();
    for (k, &value) in values.iter().enumerate() {
        let row = indices[k / width].rem_euclid((old.len() / width) as i64) as usize;
        terms.entry(row * width + k % width).or_default().push(value);
    }
    let mut new = old.to_vec();
    terms.into_iter().for_each(|(cell, terms)| new[cell] = sum(old[cell], &terms));
    new
}

#[track_caller]
fn check<T: Number + Addend>(old: &[T], width: usize, indices: &[i64], values: &[T]) {
    let expected = expected(old, width, indices, values);
    for device in devices_for::<T>() {
        assert_same(&added(&device, old, width, indices, values).unwrap(), &expected, &device);
    }
}

/// Gives each list of terms a bin, which starts as the first of them.
#[track_caller]
fn check_bins<T: Number + Addend>(rng: &mut Rng, bins: &[Vec<T>]) {
    let old: Vec<_> = bins.iter().map(|terms| terms[0]).collect();
    let terms = (0..).zip(bins).flat_map(|(bin, terms)| terms[1..].iter().map(move |&x| (bin, x)));
    let mut terms: Vec<(i64, T)> = terms.collect();
    rng.shuffle(&mut terms);
    let (indices, values): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
    check(&old, 1, &indices, &values);
}

fn scaled<T: Number>(rng: &mut Rng, exponents: std::ops::RangeInclusive<i64>) -> T {
    T::of((2.0 * rng.f64() - 1.0) * two_to(rng.i64(exponents)))
}

fn hard_sums<T: Number + Addend>() {
    let (rng, specials) = (&mut Rng::with_seed(1), T::specials());
    let mut bins: Vec<Vec<T>> = specials.iter().map(|&x| vec![x]).collect();
    for &a in &specials {
        bins.extend(specials.iter().map(|&b| vec![a, b]));
        bins.extend(specials.iter().map(|&b| vec![*rng.choice(&specials).unwrap(), a, b, a, -a]));
    }
    for _ in 0..3000 {
        let exponent = rng.i64(T::LOWEST..=T::HIGHEST);
        let (x, huge) =
            (scaled::<T>(rng, exponent..=exponent), scaled::<T>(rng, exponent..=T::HIGHEST));
        // A tie, which only a far smaller term decides.
        let half = T::of(0.5) * (x.step(1) - x);
        let tiny = scaled(rng, T::LOWEST - 200..=exponent);
        bins.push(vec![x, half, tiny, huge, -huge]);
        bins.push(vec![huge, x, half, -huge]);
        // Carries and borrows that pass through many digits.
        bins.push(vec![T::of(two_to(exponent)), tiny]);
        bins.push(vec![x, -x.step(1), tiny]);
        let near = |_| scaled(rng, exponent - 40..=exponent);
        bins.push((0..6).map(near).collect());
    }
    check_bins(rng, &bins);
}

#[test]
fn cancellation_ties_and_special_values() {
    hard_sums::<f32>();
    hard_sums::<f64>();
}

/// From one bin for all terms to far more bins than terms.
fn shapes<T: Number + Addend>() {
    let rng = &mut Rng::with_seed(2);
    let few =
        [(1, 1, 1), (1, 1, 40_001), (3, 2, 9000), (257, 1, 30_000), (11, 37, 300), (2, 2100, 3)];
    let many = [(100_003, 1, 5000), (5000, 3, 257), (1 << 20, 1, 1)];
    for (rows, width, count) in few.into_iter().chain(many) {
        let old: Vec<T> = (0..rows * width).map(|_| scaled(rng, -2..=2)).collect();
        let mut indices: Vec<_> =
            (0..count).map(|_| rng.i64(-(rows as i64)..rows as i64)).collect();
        indices.copy_within(..count / 3, count / 2);
        let values: Vec<T> = (0..count * width).map(|_| scaled(rng, -70..=9)).collect();
        check(&old, width, &indices, &values);
    }
}

#[test]
fn any_numbers_of_bins_and_terms() {
    shapes::<f32>();
    shapes::<f64>();
}

/// So many that a GPU's threads take several, and fill their block's own sums with the largest pieces.
#[test]
fn millions_of_terms_in_a_few_of_many_bins() {
    let (len, large) = (3 << 20, 8.0f32.next_down());
    let indices: Vec<_> = (0..len).map(|k| [7, 7, 7, 2055, 7, 99_999][k % 6]).collect();
    let values: Vec<_> =
        (0..len).map(|k| [large, large, large, -large, large, f32::INFINITY][k % 6]).collect();
    let (mut expected, each) = (vec![0.0; 100_000], large * (len / 6) as f32);
    [expected[7], expected[2055], expected[99_999]] = [4.0 * each, -each, f32::INFINITY];
    for device in &devices_for::<f32>() {
        assert_same(
            &added(device, &vec![0.0; 100_000], 1, &indices, &values).unwrap(),
            &expected,
            device,
        );
    }
}

/// Sums of every digit for all bins are more than a GPU's pass takes.
#[test]
fn terms_of_every_size_in_many_bins() {
    let rng = &mut Rng::with_seed(3);
    for rows in [70_000, 90_000] {
        let indices: Vec<_> = (0..40_000).map(|_| rng.i64(0..rows)).collect();
        let values: Vec<f64> = indices.iter().map(|_| scaled(rng, -1070..=1020)).collect();
        check(&vec![0.0; rows as usize], 1, &indices, &values);
    }
}

#[test]
fn complex_numbers_buffers_and_one_value_for_all() {
    let rng = &mut Rng::with_seed(4);
    let indices: Vec<_> = (0..5001).map(|_| rng.i64(0..50)).collect();
    let short: Vec<_> = indices.iter().map(|&index| index as u32).collect();
    let values: Vec<f32> = (0..2 * indices.len()).map(|_| scaled(rng, -9..=9)).collect();
    let once = expected(&[0.0; 100], 2, &indices, &values);
    let twice = expected(&once, 2, &indices, &[0.1, -3.0].repeat(indices.len()));
    for device in &devices_for::<f32>() {
        let values = device.upload::<Complex<f32>>(bytemuck::cast_slice(&values)).unwrap();
        let (indices, mut whole) = (device.upload(&short).unwrap(), device.zeros(51).unwrap());
        for values in [Source::Buffer(&values), Source::Value(Complex::new(0.1, -3.0))] {
            let mut target = whole.slice_mut(1..).unwrap();
            add_at(device, target.sink(), Source::Buffer(&indices), values).unwrap();
        }
        assert_same(bytemuck::cast_slice(&whole.to_vec().unwrap()[1..]), &twice, device);

        let mut one = [1.0f32, 2.0];
        add_at(device, Sink::Slice(&mut one), Source::Value(-1), Source::Value(0.5)).unwrap();
        assert_eq!(one, [1.0, 2.5]);
    }
}
