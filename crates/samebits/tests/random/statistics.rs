//! The variates against their distributions. A true sample fails a check about once in a million.

use crate::support::Number;
use crate::{Draw, cpu, drawn};
use samebits::Sink;
use samebits::random::Generator;

/// In standard deviations.
const LIMIT: f64 = 5.0;

#[track_caller]
fn assert_counts(counts: &[usize], chances: impl IntoIterator<Item = f64>) {
    let total = counts.iter().sum::<usize>() as f64;
    let mut chi_square = 0.0;
    for (cell, (&count, chance)) in counts.iter().zip(chances).enumerate() {
        let deviation = (count as f64 - total * chance) / (total * chance).sqrt();
        assert!(deviation.abs() < LIMIT + 1.0, "cell {cell} has {count}, not {}", total * chance);
        chi_square += deviation * deviation;
    }
    // Wilson and Hilferty's cube root is close to normal.
    let freedom = counts.len() as f64 - 1.0;
    let variance = 2.0 / (9.0 * freedom);
    let deviation = ((chi_square / freedom).cbrt() - 1.0 + variance) / variance.sqrt();
    assert!(deviation.abs() < LIMIT, "chi-square is {chi_square} for {freedom} degrees");
}

/// The chance that a normal variate is above `x`, by Simpson's rule.
fn normal_tail(x: f64) -> f64 {
    let (steps, width) = (20_000, 1e-3);
    let term = |k: u32| {
        let weight = if k == 0 { 1.0 } else { f64::from(2 + k % 2 * 2) };
        weight * (-0.5 * (x + f64::from(k) * width).powi(2)).exp()
    };
    (0..steps).map(term).sum::<f64>() * width / 3.0 / std::f64::consts::TAU.sqrt()
}

/// Counts 2^25 variates in equal cells from `low` to `high`, of which the outer two have no end.
#[track_caller]
fn check_cells<T: Number>(
    draw: Draw<T>,
    [low, high]: [f64; 2],
    cells: usize,
    tail: fn(f64) -> f64,
) {
    let (width, device) = ((high - low) / cells as f64, cpu());
    let (mut generator, mut counts, mut variates) = (Generator::new(1), vec![0; cells], Vec::new());
    for _ in 0..1 << 10 {
        draw(&mut generator, &device, 1 << 15, Sink::Vec(&mut variates)).unwrap();
        for x in &variates {
            assert!(x.wide().is_finite());
            counts[(((x.wide() - low) * (1.0 / width)) as u32 as usize).min(cells - 1)] += 1;
        }
    }
    let above = |k: usize| match k {
        0 => 1.0,
        _ if k == cells => 0.0,
        _ => tail(low + k as f64 * width),
    };
    assert_counts(&counts, (0..cells).map(|k| above(k) - above(k + 1)));
}

/// The last cells, beyond 4.75 and 14, expect about 30 variates.
fn check_reals<T: Number>() {
    check_cells(&Generator::uniform::<T>, [0.0, 1.0], 1024, |x| 1.0 - x);
    check_cells(&Generator::normal::<T>, [-5.0, 5.0], 40, normal_tail);
    check_cells(&Generator::exponential::<T>, [0.0, 14.5], 29, |x| (-x).exp());
}

#[test]
fn singles_have_their_distributions() {
    check_reals::<f32>();
}

#[test]
fn doubles_have_their_distributions() {
    check_reals::<f64>();
}

/// Without rejection, a third of these integers would have half of all draws.
#[test]
fn integers_are_unbiased() {
    let (low, high) = (i64::MIN, (1 << 62) - 1);
    let draw: Draw<i64> = &|g, device, len, out| g.integers(device, low..=high, len, out);
    let mut counts = [0; 9];
    for n in drawn(Generator::new(2), &cpu(), 1 << 18, draw).into_iter().map(|n| n.abs_diff(low)) {
        counts[(n >> 62) as usize * 3 + (n % 3) as usize] += 1;
    }
    assert_counts(&counts, [1.0 / 9.0; 9]);
}

#[test]
fn neighbours_seeds_streams_and_distributions_are_independent() {
    const LEN: usize = 1 << 16;
    let start = Generator::new(3);
    let variates = |generator, draw: Draw<f32>| drawn(generator, &cpu(), LEN, draw);
    let normals = |generator| variates(generator, &Generator::normal);
    let doubles = drawn(start, &cpu(), LEN, &Generator::normal::<f64>);
    let samples = [
        normals(start),
        normals(Generator { position: 1, ..start }),
        normals(Generator { position: 3, ..start }),
        normals(Generator { position: 1 << 34, ..start }),
        normals(Generator { seed: 4, ..start }),
        normals(Generator { seed: 3 + (1 << 32), ..start }),
        normals(Generator { stream: 1, ..start }),
        normals(Generator { stream: 1 << 32, ..start }),
        variates(start, &Generator::uniform),
        variates(start, &Generator::exponential),
        doubles.into_iter().map(|x| x as f32).collect(),
    ];
    let octiles = samples.map(|sample| {
        let mut sorted = sample.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        let octile = |x: f32| (1..8).filter(|k| sorted[k * LEN / 8] <= x).count();
        sample.into_iter().map(octile).collect::<Vec<_>>()
    });
    for (k, first) in octiles.iter().enumerate() {
        for second in &octiles[..k] {
            let mut counts = [0; 64];
            first.iter().zip(second).for_each(|(a, b)| counts[8 * a + b] += 1);
            assert_counts(&counts, [1.0 / 64.0; 64]);
        }
    }
}
