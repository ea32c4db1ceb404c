//! What is refused, and the sizes that a caller plans with.

use crate::machine::{devices, skipped};
use crate::support::{along, cpu, noise};
use samebits::fft::{Fft, Kind, MAX_LEN, Planner, bytes_per_row, fast_len, table_bytes};
use samebits::{Error, Sink, Source};

#[test]
fn a_length_outside_the_limits_is_refused() {
    for len in [0, MAX_LEN + 1, usize::MAX] {
        let error = Fft::<f32>::new(&cpu(), len).unwrap_err();
        assert_eq!(
            error.to_string(),
            format!("an FFT has a length from 1 to 268435456, not {len}")
        );
    }
}

#[test]
fn a_partial_row_is_refused_and_the_output_kept() {
    for device in devices() {
        let (fft, kept) = (Fft::<f32>::new(device, 64).unwrap(), noise(3));
        let mut out = device.upload(&kept).unwrap();
        let error = fft.inverse(&device.zeros(100).unwrap(), &mut out).unwrap_err();
        assert_eq!(error.to_string(), "100 elements are not a whole number of rows of 64");
        assert_eq!(out.to_vec().unwrap(), kept);
        assert!(matches!(fft.forward_slice(&kept), Err(Error::PartialRow { len: 3, row: 64 })));
    }
}

#[test]
fn a_bad_transform_is_refused_at_once_and_the_output_kept() {
    const LONG: Option<usize> = Some(MAX_LEN - 1);
    let x = noise::<f32>(12);
    let refusals = [
        (along(&[3, 4], &[(0, None), (2, None)]), "an array of 2 axes has no axis 2 to transform"),
        (along(&[3, 4], &[(0, Some(0)), (1, None)]), "a length from 1 to 268435456, not 0"),
        (along(&[12, 1], &[(1, None)]), "a length from 1 to 268435456, not 0"),
        (along(&[3, 4], &[]), "a real FFT needs at least one axis"),
        (along(&[3, 5], &[(1, None)]), "15 elements, but `x` has 12"),
        (along(&[3, 4], &[(0, LONG), (1, LONG)]), "more than the limit of 2147483648"),
        (along(&[6, 2], &[(1, LONG)]), "more than the limit of 2147483648"),
    ];
    for device in devices() {
        let (planner, mut out) = (Planner::new(device), vec![7.0; 3]);
        for (transform, message) in refusals {
            let error =
                planner.irfft(Source::Slice(&x), transform, Sink::Vec(&mut out)).unwrap_err();
            assert!(error.to_string().contains(message), "{error}");
        }
        let short =
            planner.irfft(Source::Slice(&x), along(&[12], &[(0, None)]), Sink::Slice(&mut out));
        assert!(matches!(short, Err(Error::LengthMismatch { argument: "out", expected: 22, .. })));
        assert_eq!(out, [7.0; 3]);
    }
    assert!(along(&[usize::MAX, 2], &[(1, None)]).result_shape(Kind::Fft).is_err());
}

#[test]
fn the_buffers_of_another_device_are_refused() {
    let Some(gpu) = devices().iter().find(|device| !device.is_cpu()) else {
        return skipped("an FFT of another device's buffers: there is no CUDA or OpenCL device");
    };
    for (own, other) in [(gpu, &cpu()), (&cpu(), gpu)] {
        let fft = Fft::<f32>::new(own, 64).unwrap();
        for (from, to, wrong) in [(other, own, "rows"), (own, other, "out")] {
            let mut out = to.zeros(1).unwrap();
            let error = fft.forward(&from.zeros(64).unwrap(), &mut out).unwrap_err();
            assert!(matches!(error, Error::WrongDevice { argument, .. } if argument == wrong));
            let (x, transform) = (from.zeros(64).unwrap(), along(&[64], &[(0, None)]));
            let refused =
                Planner::new(own).fft(Source::Buffer(&x), transform, Sink::Buffer(&mut out));
            assert!(matches!(refused, Err(Error::WrongDevice { .. })));
            assert_eq!(out.len(), 1);
        }
    }
}

#[test]
fn a_fast_length_is_long_enough_and_needs_no_convolution() {
    for at_least in (0..3000).chain([18_575, 1_000_003, MAX_LEN - 1, MAX_LEN]) {
        let len = fast_len(at_least);
        assert!((at_least..=at_least.next_power_of_two().max(16)).contains(&len), "{at_least}");
        assert_eq!(table_bytes::<f32>(len), 8 * len);
    }
}

#[test]
fn sizes_saturate() {
    assert_eq!([bytes_per_row::<f64>(usize::MAX), table_bytes::<f64>(usize::MAX)], [usize::MAX; 2]);
    assert_eq!(fast_len(usize::MAX), usize::MAX);
}
