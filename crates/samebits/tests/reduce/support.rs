//! Shapes, inputs, and the documented tree.

pub use crate::machine::devices;
use bytemuck::Pod;
use fastrand::Rng;
use samebits::{Axis, Device, Result};
use std::fmt::Debug;
use std::sync::LazyLock;

pub const fn axis(outer: usize, len: usize, inner: usize) -> Axis {
    Axis { outer, len, inner }
}

/// One shape for each way of cutting an array: long and short lines, which are neighbours or not, and
/// end within a vector, a tile or neither.
pub const SHAPES: [Axis; 24] = [
    axis(1, 70_001, 1),
    axis(2, 1_100, 37),
    axis(700, 3, 1),
    axis(3, 9_001, 3),
    axis(5, 4_100, 1),
    axis(1, 1, 1),
    axis(1, 2, 1),
    axis(1, 127, 1),
    axis(1, 129, 1),
    axis(1, 65_536, 1),
    axis(1, 300_004, 1),
    axis(2, 16_384, 1),
    axis(90, 100, 1),
    axis(33, 128, 1),
    axis(9, 1_000, 1),
    axis(3_000, 1, 1),
    axis(1, 1, 5_000),
    axis(1, 2, 4_097),
    axis(1, 37, 1_030),
    axis(1, 40_000, 2),
    axis(1, 6_000, 16),
    axis(300, 5, 3),
    axis(40, 20, 15),
    axis(70, 7, 17),
];

/// With more threads than this machine may have, lines are cut into parts.
static CROWDED: LazyLock<[Device; 2]> = LazyLock::new(|| {
    [1, 5].map(|threads| Device::request().name("cpu").threads(threads).open().unwrap())
});

/// The devices for shape `number`. OpenCL on a CPU is slow to compile, so it gets the `first` few.
pub fn devices_for(number: usize, first: usize) -> impl Iterator<Item = &'static Device> {
    let suits =
        move |device: &&Device| device.is_cpu() || device.has_own_memory() || number < first;
    devices().iter().chain(&*CROWDED).filter(suits).filter(|device| device.has_f64())
}

pub fn all_devices() -> impl Iterator<Item = &'static Device> {
    devices_for(0, 1)
}

/// Of both signs and many sizes, so that every order of summing gives other bits.
pub fn terms(rng: &mut Rng, len: usize) -> Vec<f64> {
    (0..len).map(|_| (rng.f64() - 0.5) * f64::from(1 << rng.u32(..12))).collect()
}

pub fn singles(x: &[f64]) -> Vec<f32> {
    x.iter().map(|&x| x as f32).collect()
}

/// Combines neighbours in pairs; an element without a partner moves up unchanged.
pub fn tree<N: Copy>(leaves: &[N], combine: impl Fn(N, N) -> N) -> N {
    let mut nodes = leaves.to_vec();
    while nodes.len() > 1 {
        nodes = nodes.chunks(2).filter_map(|pair| pair.iter().copied().reduce(&combine)).collect();
    }
    nodes[0]
}

fn place(axis: Axis, line: usize, k: usize) -> usize {
    (line / axis.inner * axis.len + k) * axis.inner + line % axis.inner
}

/// `reduce` of each line.
pub fn per_line<E: Copy, R>(x: &[E], axis: Axis, reduce: impl Fn(&[E]) -> R) -> Vec<R> {
    let line = |line| (0..axis.len).map(|k| x[place(axis, line, k)]).collect::<Vec<_>>();
    (0..axis.lines()).map(|number| reduce(&line(number))).collect()
}

/// The array whose lines are `scan` of these.
pub fn scanned<E: Copy, R: Pod>(x: &[E], axis: Axis, scan: impl Fn(&[E]) -> Vec<R>) -> Vec<R> {
    let mut all = vec![R::zeroed(); x.len()];
    for (line, sums) in per_line(x, axis, scan).iter().enumerate() {
        sums.iter().enumerate().for_each(|(k, &sum)| all[place(axis, line, k)] = sum);
    }
    all
}

#[track_caller]
pub fn written<R>(write: impl FnOnce(&mut Vec<R>) -> Result<()>) -> Vec<R> {
    let mut results = Vec::new();
    write(&mut results).unwrap();
    results
}

#[track_caller]
pub fn assert_bits<R: Pod + Debug>(found: &[R], truth: &[R], context: impl Debug) {
    assert_eq!(found.len(), truth.len(), "{context:?}");
    let differs = |&k: &usize| bytemuck::bytes_of(&found[k]) != bytemuck::bytes_of(&truth[k]);
    if let Some(k) = (0..found.len()).find(differs) {
        panic!("{context:?}: element {k} is {:?}, not {:?}", found[k], truth[k]);
    }
}

/// As it is stored.
pub fn canonical(x: f32) -> f32 {
    if x.is_nan() { f32::from_bits(0x7fc0_0000) } else { x }
}
