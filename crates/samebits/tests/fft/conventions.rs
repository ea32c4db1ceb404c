//! NumPy's conventions: lengths, scaling, several axes and empty arrays.

use crate::support::{KINDS, along, cpu, input, run};
use samebits::fft::{Kind, Norm, Planner, Transform};
use samebits::num_complex::Complex64;
use samebits::{Sink, Source};
use std::f64::consts::TAU;

/// The defining sum over axes 0 and 2 of a 5 x 2 x 7 array, as transforms of 6 and of 4.
#[test]
fn several_axes_are_cut_padded_and_scaled() {
    let (planner, shape, axes) = (Planner::new(&cpu()), [5, 2, 7], [(0, Some(6)), (2, Some(4))]);
    let norms = [(Norm::Backward, 0.0), (Norm::Ortho, 0.5), (Norm::Forward, 1.0)];
    for (kind, (norm, power)) in KINDS.into_iter().flat_map(|kind| norms.map(|norm| (kind, norm))) {
        let (x, transform) =
            (input::<f64>(kind, &shape), Transform { shape: &shape, axes: &axes, norm });
        let found = run(&planner, kind, &x, transform);
        let bins = if kind == Kind::Rfft { 3 } else { 4 };
        assert_eq!(transform.result_shape(kind).unwrap(), [6, 2, bins]);

        let is_forward = matches!(kind, Kind::Fft | Kind::Rfft);
        let (sign, power) = if is_forward { (-1.0, power) } else { (1.0, 1.0 - power) };
        for place in 0..6 * 2 * bins {
            let (a, b, c) = (place / (2 * bins), place / bins % 2, place % bins);
            let term = |i: usize, k: usize| {
                let at = (i * 2 + b) * 7 + k;
                let value = match kind {
                    Kind::Rfft => x[at].into(),
                    // Bin 3 is the mirror of bin 1.
                    Kind::Irfft => {
                        Complex64::new(x[2 * at], x[2 * at + 1]) * [1.0, 2.0, 1.0, 0.0][k]
                    }
                    _ => Complex64::new(x[2 * at], x[2 * at + 1]),
                };
                value * Complex64::cis(sign * TAU * ((a * i) as f64 / 6.0 + (c * k) as f64 / 4.0))
            };
            let sum = (0..20).map(|n| term(n / 4, n % 4)).sum::<Complex64>() / 24f64.powf(power);
            let error = match kind {
                Kind::Irfft => (sum.re - found[place]).abs(),
                _ => (sum - Complex64::new(found[2 * place], found[2 * place + 1])).norm(),
            };
            assert!(error < 1e-13, "{kind:?} {norm:?} at {place}: {error}");
        }
    }
}

#[test]
fn the_real_bins_have_no_imaginary_part() {
    let planner = Planner::new(&cpu());
    for len in [1, 2, 9, 12, 13, 26] {
        let (shape, half, axes) = ([len], [len / 2 + 1], [(0, Some(len))]);
        let real = if len % 2 == 0 { vec![1, len + 1] } else { vec![1] };
        let mut bins =
            run(&planner, Kind::Rfft, &input::<f32>(Kind::Rfft, &shape), along(&shape, &axes));
        assert!(real.iter().all(|&k| bins[k].to_bits() == 0), "{len}");
        let back = run(&planner, Kind::Irfft, &bins, along(&half, &axes));
        real.iter().for_each(|&k| bins[k] = f32::NAN);
        assert_eq!(run(&planner, Kind::Irfft, &bins, along(&half, &axes)), back);
    }
}

#[test]
fn empty_arrays_and_no_axes_are_as_in_numpy() {
    let planner = Planner::new(&cpu());
    for kind in KINDS {
        assert!(run::<f32>(&planner, kind, &[], along(&[0, 4], &[(1, None)])).is_empty());
        let zeros =
            run::<f32>(&planner, kind, &[], along(&[0, 3, 0], &[(0, Some(2)), (2, Some(5))]));
        assert!(zeros.len() >= 30 && zeros.iter().all(|&x| x == 0.0), "{kind:?}");
    }
    let x = input::<f32>(Kind::Ifft, &[3, 7]);
    assert_eq!(run(&planner, Kind::Ifft, &x, along(&[3, 7], &[])), x);
}

#[test]
fn a_vec_or_a_buffer_is_given_its_length() {
    let (device, transform) = (cpu(), along(&[4], &[(0, None)]));
    let (planner, expected) = (Planner::new(&device), [8.0, 0.0, 0.0].map(Complex64::from));
    for len in [0, 9] {
        let (mut vec, mut buffer) = (vec![Complex64::I; len], device.zeros(len).unwrap());
        planner.rfft(Source::Value(2.0), transform, Sink::Vec(&mut vec)).unwrap();
        let x = device.upload(&[2.0; 4]).unwrap();
        planner.rfft(Source::Buffer(&x), transform, Sink::Buffer(&mut buffer)).unwrap();
        assert_eq!([vec, buffer.to_vec().unwrap()], [expected; 2]);
    }
}
