//! Empty arrays, and refusals that leave the output alone.

use crate::support::*;
use samebits::reduce::{self, Nan};
use samebits::{Axis, Error, Source};

#[test]
fn empty_arrays_give_what_numpy_gives() {
    let (none, nan): ([f32; 0], _) = ([], canonical(f32::NAN));
    let (empty_lines, no_lines) = (axis(2, 0, 3), axis(0, 4, 3));
    for device in devices_for(0, 0) {
        assert_bits(
            &written(|out| reduce::sum(device, &none, empty_lines, out)),
            &[0.0; 6],
            device,
        );
        assert_bits(
            &written(|out| reduce::norm(device, &none, empty_lines, out)),
            &[0.0; 6],
            device,
        );
        assert_bits(
            &written(|out| reduce::mean(device, &none, empty_lines, out)),
            &[nan; 6],
            device,
        );
        let variances = written(|out| reduce::variance(device, &none, empty_lines, 0.0, out));
        assert_bits(&variances, &[nan; 6], device);
        assert_eq!(written(|out| reduce::sum(device, &[0i64; 0], empty_lines, out)), [0; 6]);
        let mut out = vec![1.0];
        let error = reduce::max(device, &none, empty_lines, Nan::Propagate, &mut out).unwrap_err();
        assert_eq!(error.to_string(), "`max` has no value for a line of zero elements");
        assert_eq!(out, [1.0]);
        reduce::max(device, &none, no_lines, Nan::Propagate, &mut out).unwrap();
        assert!(out.is_empty());
        assert!(written(|out| reduce::cumsum(device, &none, empty_lines, out)).is_empty());
    }
}

#[test]
fn wrong_sizes_and_devices_are_refused() {
    let (x, flat) = ([1.0f32; 6], Axis::flat(6));
    for device in all_devices() {
        let mut out = vec![7.0];
        let mismatched = [
            reduce::sum(device, &x, axis(2, 2, 2), &mut out),
            reduce::cumsum(device, &x, axis(usize::MAX, 2, 3), &mut out),
            reduce::dot(device, &x, &x[..5], flat, &mut out),
            reduce::mean(device, &x, axis(2, 3, 1), &mut out[..]),
            reduce::cumsum(device, &x, flat, &mut out[..]),
        ];
        for result in mismatched {
            assert!(matches!(result, Err(Error::LengthMismatch { .. })), "{result:?}");
        }
        let too_long = [
            reduce::sum(device, &x[..0], axis(1 << 40, 0, 1 << 40), &mut out),
            reduce::cumsum(device, Source::Value(1.0f32), Axis::flat(1 << 40), &mut out),
        ];
        for result in too_long {
            assert!(matches!(result, Err(Error::TooLong { .. })), "{result:?}");
        }
        if let Some(other) = all_devices().find(|other| other.is_cpu() != device.is_cpu()) {
            let mut foreign = other.upload(&x).unwrap();
            let misplaced = [
                reduce::sum(device, &foreign, flat, &mut out),
                reduce::cumsum(device, &foreign, flat, &mut out),
                reduce::sum(device, &x, flat, &mut foreign),
            ];
            for result in misplaced {
                assert!(matches!(result, Err(Error::WrongDevice { .. })), "{result:?}");
            }
            assert_eq!(foreign.to_vec().unwrap(), x);
        }
        assert_eq!(out, [7.0]);
    }
}
