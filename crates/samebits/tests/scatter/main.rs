//! Scatter-add on every device, against sums of big integers.

#![deny(unsafe_code)]

mod errors;
#[path = "../kernels/exact.rs"]
#[allow(dead_code)]
mod exact;
mod integers;
mod kernels;
#[path = "../kernels/machine.rs"]
mod machine;
mod reals;
#[path = "../kernels/support.rs"]
#[allow(dead_code)]
mod support;

use samebits::scatter::{Addend, add_rows_at};
use samebits::{Device, Integer, Result, Sink, Source};
use support::Scalar;

/// Every device that has `T`, and the CPU with one thread and with three.
fn devices_for<T: Scalar>() -> Vec<Device> {
    let cpus = [1, 3].map(|threads| Device::request().name("cpu").threads(threads).open().unwrap());
    support::devices_for::<T>().cloned().chain(cpus).collect()
}

fn added<V: Addend, I: Integer>(
    device: &Device,
    old: &[V],
    width: usize,
    indices: &[I],
    values: &[V],
) -> Result<Vec<V>> {
    let mut target = old.to_vec();
    let (indices, values) = (Source::Slice(indices), Source::Slice(values));
    let outcome = add_rows_at(device, Sink::Vec(&mut target), width, indices, values);
    let bytes = bytemuck::cast_slice::<V, u8>;
    assert!(
        outcome.is_ok() || bytes(&target) == bytes(old),
        "an error changes nothing on {device}"
    );
    outcome.map(|()| target)
}
