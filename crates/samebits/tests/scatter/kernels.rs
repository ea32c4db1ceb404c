//! A kernel's results are added as arrays of them would be.

use crate::devices_for;
use crate::reals::expected;
use crate::support::assert_same;
use samebits::Error;
use samebits::num_complex::Complex;
use samebits::prelude::*;

#[kernel]
fn deposit<B: Backend>(at: Index<B>, x: &mut F32<B>, bins: I32<B>) -> ([I32<B>; 3], [C32<B>; 3]) {
    *x += 1.0;
    let bin = (at.row() * 7919 + at.column()).cast::<i32>() % bins;
    ([bin, bin - 1, -1 - bin], [1e-20, 1.0, -1e20].map(|scale| C32::new(*x * scale, 1.0 / *x)))
}

#[test]
fn several_terms_for_each_element_and_one_update() {
    // A GPU stores the results first if there are many bins.
    for (shape, bins) in [([1, 1], 1), ([7, 1001], 5), ([3, 333], 70_000)] {
        let x: Vec<_> = (0..shape[0] * shape[1]).map(|k| 0.37 * k as f32).collect();
        let (mut updated, cpu) = (x.clone(), Device::open("cpu").unwrap());
        let (indices, values) = deposit::launch(&cpu, shape, &mut updated, bins).collect().unwrap();
        let indices: Vec<_> = indices.into_iter().flatten().map(i64::from).collect();
        let old = vec![Complex::new(0.5f32, -2.0); bins as usize];
        let sums =
            expected::<f32>(bytemuck::cast_slice(&old), 2, &indices, bytemuck::cast_slice(&values));
        for device in &devices_for::<f32>() {
            let (mut x, mut target) = (x.clone(), old.clone());
            deposit::launch(device, shape, &mut x, bins).add_at(&mut target).unwrap();
            assert_same(bytemuck::cast_slice(&target), &sums, device);
            assert_same(&x, &updated, device);
        }
    }
}

#[kernel]
fn moments<B: Backend>(index: U64<B>, n: I64<B>) -> (U64<B>, [I64<B>; 3]) {
    (index, [1.into(), n, n * n])
}

#[test]
fn rows_of_integers_and_bad_indices() {
    for device in &devices_for::<i64>() {
        let mut target = device.zeros(6).unwrap();
        moments::launch(device, &[1, 0, 1], &[2, -3, 5]).add_at(&mut target).unwrap();
        let refused = moments::launch(device, &[1, u64::MAX, 2], 1).add_at(&mut target);
        let index = u64::MAX.into();
        assert!(
            matches!(refused, Err(Error::IndexOutOfRange { index: i, position: 1, len: 2 }) if i == index)
        );
        let refused = moments::launch(device, &[1, 1], 1 << 31).add_at(&mut target);
        assert!(matches!(refused, Err(Error::BinOverflow { bin: 5, .. })), "{device}");
        assert_eq!(target.to_vec().unwrap(), [1, -3, 9, 2, 7, 29], "{device}");

        let refused = moments::launch(device, 0, 1).add_at(&mut [0; 0]);
        assert!(matches!(refused, Err(Error::IndexOutOfRange { len: 0, .. })));
        let refused = moments::launch(device, 0, 1).add_at(&mut [0; 4]);
        assert!(matches!(refused, Err(Error::PartialRow { len: 4, row: 3 })));
        moments::launch(device, &[0; 0], 1).add_at(&mut target).unwrap();
    }
}
