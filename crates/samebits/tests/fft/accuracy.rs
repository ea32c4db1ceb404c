//! Errors against the defining sum. `--nocapture` prints them.

use crate::definition::Definition;
use crate::support::{Number, along, both_ways, complex, cpu, input, noise, run, wide};
use samebits::fft::{Kind, Norm, Planner, Transform};
use samebits::num_complex::Complex;

/// The stated bound on the error's root mean square, over the result's, in roundoffs.
fn bound(len: usize) -> f64 {
    let mut rest = len;
    for prime in [2, 3, 5, 7] {
        while rest.is_multiple_of(prime) {
            rest /= prime;
        }
    }
    (len as f64).log2().sqrt() * if rest == 1 { 1.0 } else { 2.0 }
}

fn power(values: impl Iterator<Item = Complex<f64>>) -> f64 {
    values.map(|z| z.norm_sqr()).sum()
}

/// The error of both directions in roundoffs, over `bins` of each row.
fn error<T: Number>(
    definition: &Definition,
    len: usize,
    rows: &[Complex<T>],
    bins: &[usize],
) -> f64 {
    let [forward, inverse] = both_ways(&cpu(), len, rows);
    let rows: Vec<_> = rows.iter().map(wide).collect();
    let errors = rows.chunks(len).enumerate().flat_map(|(number, row)| {
        let (forward, inverse) = (&forward[number * len..], &inverse[number * len..]);
        let both = move |&k: &usize| [((len - k) % len, forward[k]), (k, inverse[k])];
        bins.iter().flat_map(both).map(move |(k, found)| definition.error(row, k, wide(&found)))
    });
    // By Parseval's theorem, a bin's mean power is the row's whole power.
    let expected = 2.0 * bins.len() as f64 * power(rows.iter().copied());
    (power(errors) / expected).sqrt() / T::ROUNDOFF
}

fn check_noise(len: usize, bins: &[usize]) {
    let (definition, elements) = (Definition::new(len), len * 256usize.div_ceil(len));
    let single = error(&definition, len, &noise::<f32>(elements), bins);
    let double = error(&definition, len, &noise::<f64>(elements), bins);
    println!("{len}: {single:.2} roundoffs in f32, {double:.2} in f64; bound {:.2}", bound(len));
    assert!(single <= bound(len) && double <= bound(len), "{len}: {single}, {double}");
}

#[test]
fn every_bin_of_short_rows_is_within_the_bound() {
    for len in (1..=200).chain([243, 256, 343, 509, 512, 625, 1000, 1152, 2048]) {
        check_noise(len, &(0..len).collect::<Vec<_>>());
    }
}

#[test]
fn random_bins_of_long_rows_are_within_the_bound() {
    let mut random = fastrand::Rng::with_seed(1);
    for len in [4096, 6561, 9288, 10_007, 44_100, 65_537, 1 << 20] {
        let count = ((1 << 24) / len).min(512);
        check_noise(len, &(0..count).map(|_| random.usize(..len)).collect::<Vec<_>>());
    }
}

/// Noise hides errors that add up, which a constant, a tone or a chirp would show.
#[test]
fn coherent_rows_are_within_twice_the_bound() {
    fn check<T: Number>(definition: &Definition, len: usize) {
        let tone = |turns: f64| Complex::from_polar(0.7, std::f64::consts::TAU * turns);
        let signals: [&dyn Fn(f64) -> Complex<f64>; 5] = [
            &|_| tone(0.0),
            &|n| if n == 1.0 { tone(0.1) } else { Complex::ZERO },
            &|n| tone(n * 5.0 / len as f64),
            &|n| tone(n * 0.123),
            &|n| tone(n * n / (2 * len) as f64),
        ];
        for (number, signal) in signals.iter().enumerate() {
            let row: Vec<_> =
                (0..len).map(|n| signal(n as f64)).map(|z| complex::<T>(z.re, z.im)).collect();
            let error = error(definition, len, &row, &(0..len).collect::<Vec<_>>());
            assert!(error <= 2.0 * bound(len), "signal {number} of {len}: {error}");
        }
    }
    for len in [64, 105, 251, 1152] {
        let definition = Definition::new(len);
        check::<f32>(&definition, len);
        check::<f64>(&definition, len);
    }
}

/// This sees every bin of rows that are too long for the definition.
#[test]
fn a_round_trip_multiplies_by_the_length() {
    for len in [9288, 44_100, 1_000_003, 3 << 20] {
        let (row, fft) = (noise::<f32>(len), samebits::fft::Fft::new(&cpu(), len).unwrap());
        let spectrum = fft.forward_slice(&row).unwrap();
        let back = fft.inverse_slice(&spectrum).unwrap();
        let errors = back.iter().zip(&row).map(|(back, x)| wide(back) / len as f64 - wide(x));
        let error = (power(errors) / power(row.iter().map(wide))).sqrt() / f32::ROUNDOFF;
        assert!(error <= 2.0 * bound(len), "{len}: {error}");
    }
}

/// The error of `rfft` and of `irfft` in roundoffs, over `bins` of a few rows.
fn real_errors<T: Number>(definition: &Definition, len: usize, bins: &[usize]) -> [f64; 2] {
    let (planner, rows, half) = (Planner::new(&cpu()), 256usize.div_ceil(len), len / 2 + 1);
    let complex = |x: &[T]| Complex::new(x[0].into(), x.get(1).map_or(0.0, |&im| im.into()));
    [Kind::Rfft, Kind::Irfft].map(|kind| {
        let (shape, norm) = match kind {
            Kind::Rfft => ([rows, len], Norm::Backward),
            _ => ([rows, half], Norm::Forward),
        };
        let x = input::<T>(kind, &shape);
        let found = run(&planner, kind, &x, Transform { norm, ..along(&shape, &[(1, Some(len))]) });
        let (mut errors, mut expected) = (0.0, 0.0);
        for (x, found) in x.chunks(x.len() / rows).zip(found.chunks(found.len() / rows)) {
            let whole = |n: usize| match kind {
                Kind::Rfft => complex(&x[n..=n]),
                _ if n == 0 || 2 * n == len => complex(&x[2 * n..=2 * n]),
                _ if n < half => complex(&x[2 * n..]),
                _ => complex(&x[2 * (len - n)..]).conj(),
            };
            let row: Vec<_> = (0..len).map(whole).collect();
            errors += power(bins.iter().map(|&k| match kind {
                Kind::Rfft => {
                    definition.error(&row, (len - k % half) % len, complex(&found[k % half * 2..]))
                }
                _ => definition.error(&row, k, complex(&found[k..=k])),
            }));
            expected += bins.len() as f64 * power(row.into_iter());
        }
        (errors / expected).sqrt() / T::ROUNDOFF
    })
}

#[test]
fn real_transforms_are_within_the_bound() {
    let mut random = fastrand::Rng::with_seed(1);
    for len in (1..=100).chain([243, 256, 509, 1018, 4096, 6561, 10_007, 44_100, 1 << 18]) {
        let bins: Vec<_> = match len {
            ..=256 => (0..len).collect(),
            _ => (0..64).map(|_| random.usize(..len)).chain([0, len / 4, len / 2]).collect(),
        };
        let definition = Definition::new(len);
        let errors = [real_errors::<f32>, real_errors::<f64>].map(|of| of(&definition, len, &bins));
        println!("{len}: rfft and irfft have {errors:.2?} roundoffs in f32 and f64");
        assert!(
            errors.as_flattened().iter().all(|&error| error <= bound(len)),
            "{len}: {errors:?}"
        );
    }
}
