//! Element `k` is the same on every device, in every array and in a kernel.

use crate::support::{Number, Scalar, assert_same, devices, devices_for};
use crate::{Draw, cpu, drawn};
use samebits::prelude::*;
use samebits::random::{Generator, Stream};
use samebits::{Error, Sink};

/// The arrays pass the end of the sequence.
const START: Generator =
    Generator { seed: u64::MAX - 1, stream: 1 << 63 | 7, position: u64::MAX - 999 };
const LEN: usize = 9001;

#[kernel]
fn reals<T: Float, B: Backend>(k: U64<B>) -> (Real<T, B>, Real<T, B>, Real<T, B>) {
    let stream = Stream::new(START.seed, START.stream);
    (stream.uniform(k), stream.normal(k), stream.exponential(k))
}

#[kernel]
fn integer<B: Backend>(k: U64<B>, low: I64<B>, high: I64<B>) -> I64<B> {
    Stream::new(START.seed, START.stream).integer::<i64>(k, low, high)
}

fn numbers() -> Vec<u64> {
    (0..LEN as u64).map(|k| START.position.wrapping_add(k)).collect()
}

/// Makes the array whole, and then in parts of a buffer that start anywhere in a block.
fn check<E: Scalar>(device: &Device, in_kernel: &[E], draw: Draw<E>) {
    let expected = drawn(START, &cpu(), LEN, draw);
    assert_same(in_kernel, &expected, device);
    assert_same(&drawn(START, device, LEN, draw), &expected, device);
    let (mut buffer, mut generator, mut done) = (device.zeros(LEN + 1).unwrap(), START, 1);
    for len in [1, 1, 0, 1, 4, 17, 2, 3, 8195, 777] {
        let mut part = buffer.slice_mut(done..done + len).unwrap();
        draw(&mut generator, device, len, part.sink()).unwrap();
        drop(part);
        done += len;
        assert!(buffer.to_vec().unwrap()[done..].iter().all(|x| bytemuck::bytes_of(x)[3] == 0));
    }
    assert_same(&buffer.to_vec().unwrap()[1..], &expected, device);
}

fn check_reals<T: Number>() {
    for device in devices_for::<T>() {
        let device = &device.with_native_math();
        let (uniform, normal, exponential) =
            reals::<T>::launch(device, &numbers()).collect().unwrap();
        check(device, &uniform, &Generator::uniform::<T>);
        check(device, &normal, &Generator::normal::<T>);
        check(device, &exponential, &Generator::exponential::<T>);
    }
}

#[test]
fn singles() {
    check_reals::<f32>();
}

#[test]
fn doubles() {
    check_reals::<f64>();
}

#[test]
fn integers() {
    for device in devices() {
        let (low, high) = (-(1 << 62), 1 << 62);
        let long = integer::launch(device, &numbers(), low, high).collect().unwrap();
        check(device, &long, &|g, device, len, out| g.integers(device, low..=high, len, out));
        let short = integer::launch(device, &numbers(), -7, i64::from(i32::MAX)).collect().unwrap();
        let short: Vec<_> = short.into_iter().map(|n| i32::try_from(n).unwrap()).collect();
        check(device, &short, &|g, device, len, out| g.integers(device, -7..=i32::MAX, len, out));
        assert_eq!(integer::launch(device, &[0, 1], 5, 4).collect().unwrap(), [5, 5]);
    }
}

#[test]
fn an_error_changes_nothing() {
    for device in devices() {
        let (mut generator, mut out, (low, high)) = (START, vec![1i64, 2], (3, 2));
        let empty = generator.integers(device, low..=high, 5, Sink::Vec(&mut out));
        assert!(matches!(empty, Err(Error::EmptyRange { low: 3, high: 2 })));
        let short = generator.integers(device, 0..=9, 5, Sink::Slice(&mut out));
        assert!(matches!(short, Err(Error::LengthMismatch { len: 2, expected: 5, .. })));
        let long = generator.integers(device, 0..=9, 1 << 40, Sink::Vec(&mut out));
        assert!(matches!(long, Err(Error::TooLong { .. })));
        assert_eq!((generator, out), (START, vec![1, 2]));
    }
}
