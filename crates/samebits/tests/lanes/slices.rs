//! Parts and copies of buffers.

use crate::support::devices;
use samebits::Error;
use samebits::prelude::*;

#[kernel]
fn shift<B: Backend>(total: &mut U32<B>, x: U32<B>, table: Table<U32<B>>) -> U32<B> {
    *total += x;
    table.get(x) + table.len()
}

#[test]
fn a_launch_reads_and_writes_only_its_slices() {
    let numbers: Vec<u32> = (0..100).collect();
    for device in devices() {
        for (start, len) in [(0, 100), (0, 7), (1, 37), (99, 1), (40, 0), (100, 0)] {
            let source = device.upload(&numbers).unwrap();
            let (mut total, mut out) = (source.clone(), source.try_clone().unwrap());
            let (x, table) = (source.slice(100 - len..).unwrap(), source.slice(3..=82).unwrap());
            assert_eq!(x.to_vec().unwrap(), numbers[100 - len..]);
            let range = start..start + len;
            shift::launch(device, &mut total.slice_mut(range.clone()).unwrap(), &x, &table)
                .write(&mut out.slice_mut(range.clone()).unwrap())
                .unwrap();

            let (mut expected_total, mut expected_out) = (numbers.clone(), numbers.clone());
            for (k, x) in range.zip(&numbers[100 - len..]) {
                expected_total[k] += x;
                expected_out[k] = 3 + x.min(&79) + 80;
            }
            assert_eq!(total.to_vec().unwrap(), expected_total, "{device}");
            assert_eq!(out.to_vec().unwrap(), expected_out, "{device}");
            assert_eq!(source.to_vec().unwrap(), numbers, "a clone has memory of its own");
        }
    }
}

#[test]
fn a_slice_keeps_within_its_buffer_and_keeps_its_length() {
    for device in devices() {
        let mut buffer = device.upload(&[1u32, 2, 3, 4]).unwrap();
        for (start, end) in [(2, 5), (3, 2), (usize::MAX, usize::MAX)] {
            assert!(matches!(buffer.slice(start..end), Err(Error::SliceRange { len: 4, .. })));
            assert!(matches!(buffer.slice_mut(start..end), Err(Error::SliceRange { .. })));
        }
        let mut part = buffer.slice_mut(1..3).unwrap();
        assert!(shift::launch(device, &mut [0; 3], 1, &[0]).write(&mut part).is_err());
        assert!(shift::launch(device, &mut [0; 3], 1, &[0]).write(part.sink()).is_err());
        assert!(matches!(part.write(&[7]), Err(Error::SliceLength { len: 2, wanted: 1 })));
        part.write(&[8, 9]).unwrap();
        drop(part);
        assert_eq!(buffer.to_vec().unwrap(), [1, 8, 9, 4], "{device}");
        assert!(device.buffer::<u32>().clone().is_empty());
    }
}
