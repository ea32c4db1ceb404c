//! Bad arguments are named, and change nothing.

use crate::{added, devices_for};
use samebits::scatter::{add_at, bincount};
use samebits::{Device, Error, Integer, Sink, Source};

#[track_caller]
fn refuses<I: Integer>(device: &Device, good: I, bad: [I; 2]) {
    let mut indices = vec![good; 9000];
    (indices[4321], indices[4322], indices[8999]) = (bad[0], bad[1], bad[1]);
    let error = added(device, &[1.0f32; 10], 1, &indices, &[2.0; 9000]).unwrap_err();
    let index: i128 = bad[0].into();
    assert_eq!(
        error.to_string(),
        format!("index {index}, at position 4321, is out of range for 10 bins")
    );
}

#[test]
fn the_first_index_out_of_range_is_named() {
    for device in &devices_for::<f32>() {
        refuses(device, -10, [10, i32::MAX]);
        refuses(device, 9, [-11, i32::MIN]);
        refuses(device, 9, [u32::MAX, 10]);
        refuses(device, -1, [1 << 32, -11i64]);
        refuses(device, 0, [i64::MIN, i64::MAX]);
        refuses(device, 0, [u64::MAX, 1 << 63]);
        assert!(matches!(added(device, &[], 1, &[0], &[1f32]), Err(Error::IndexOutOfRange { .. })));
        assert_eq!(added::<f32, i64>(device, &[3.0], 1, &[], &[]).unwrap(), [3.0]);
    }
}

#[test]
fn shapes_must_agree() {
    for device in &devices_for::<f32>() {
        let refused = added(device, &[0f32; 4], 2, &[0, 1], &[1.0; 3]);
        assert!(matches!(refused, Err(Error::LengthMismatch { len: 3, expected: 4, .. })));
        for width in [0, 3] {
            let refused = added(device, &[0f32; 4], width, &[0], &vec![1.0; width]);
            assert!(matches!(refused, Err(Error::PartialRow { len: 4, .. })));
        }
        if !device.is_cpu() {
            let (cpu, mut target) = (Device::open("cpu").unwrap(), device.zeros::<f32>(1).unwrap());
            let refused =
                add_at(&cpu, Sink::Buffer(&mut target), Source::Value(0), Source::Value(1.0));
            assert!(matches!(refused, Err(Error::WrongDevice { argument: "target", .. })));
        }
    }
}

#[test]
fn bincount_refuses_what_it_cannot_count() {
    for device in &devices_for::<u32>() {
        let mut out = [7u32; 2];
        let mut count = |indices: &[i64], weight, min_len| {
            let (indices, weight) = (Source::Slice(indices), Source::Value(weight));
            bincount(device, indices, weight, min_len, Sink::Slice(&mut out)).unwrap_err()
        };
        assert!(matches!(count(&[1, -1], 1, 0), Error::NegativeBin { index: -1, position: 1 }));
        assert!(matches!(count(&[1 << 40], 1, 0), Error::IndexOutOfRange { .. }));
        assert!(matches!(count(&[1], 1, 1 << 40), Error::TooLong { .. }));
        assert!(matches!(count(&[2], 1, 0), Error::LengthMismatch { len: 2, expected: 3, .. }));
        assert!(matches!(count(&[1, 1], u32::MAX, 0), Error::BinOverflow { bin: 1, .. }));
        assert_eq!(out, [7; 2]);
    }
}
