//! Operands of any type and layout, and their product as the manual defines it.

use crate::machine::devices;
use fastrand::Rng;
use samebits::matmul::{Matrices, Number, matmul, product_shape};
use samebits::num_complex::Complex;
use samebits::{Device, Sink, Source};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    F32,
    F64,
    C32,
    C64,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::F32, Self::F64, Self::C32, Self::C64];

    pub fn is_single(self) -> bool {
        matches!(self, Self::F32 | Self::C32)
    }

    /// The reals in an element.
    pub fn width(self) -> usize {
        if matches!(self, Self::F32 | Self::F64) { 1 } else { 2 }
    }

    pub fn round(self, x: f64) -> f64 {
        if self.is_single() { (x as f32).into() } else { x }
    }

    fn fma(self, a: f64, b: f64, c: f64) -> f64 {
        if self.is_single() {
            (a as f32).mul_add(b as f32, c as f32).into()
        } else {
            a.mul_add(b, c)
        }
    }

    pub fn devices(self) -> impl Iterator<Item = &'static Device> {
        devices().iter().filter(move |device| device.has_f64() || self.is_single())
    }
}

/// A batch of matrices. Its reals are held in `f64` for every kind, and never transposed.
#[derive(Clone)]
pub struct Operand {
    pub kind: Kind,
    pub shape: Vec<usize>,
    pub reals: Vec<f64>,
}

impl Operand {
    pub fn new(kind: Kind, shape: &[usize], mut real: impl FnMut() -> f64) -> Self {
        let len = shape.iter().product::<usize>() * kind.width();
        Self { kind, shape: shape.into(), reals: (0..len).map(|_| kind.round(real())).collect() }
    }

    /// Of both signs and several sizes, so that any other order of the sums shows.
    pub fn random(kind: Kind, shape: &[usize], rng: &mut Rng) -> Self {
        Self::new(kind, shape, || (rng.f64() - 0.5) * f64::from(1 << rng.u32(..4)))
    }

    fn size(&self) -> [usize; 2] {
        *self.shape.last_chunk().unwrap()
    }

    pub fn transposed(&self) -> Self {
        let ([rows, columns], width) = (self.size(), self.kind.width());
        let mut other = self.clone();
        *other.shape.last_chunk_mut().unwrap() = [columns, rows];
        for (number, element) in self.reals.chunks(width).enumerate() {
            let (matrix, i, j) =
                (number / (rows * columns), number / columns % rows, number % columns);
            other.reals[((matrix * columns + j) * rows + i) * width..][..width]
                .copy_from_slice(element);
        }
        other
    }

    /// The reals of the matrix that broadcasting puts at this place in a batch.
    fn matrix(&self, mut place: usize, batch: &[usize]) -> &[f64] {
        let len = self.size()[0] * self.size()[1] * self.kind.width();
        let (mut start, mut stride) = (0, len);
        for (own, extent) in self.shape.iter().rev().skip(2).zip(batch.iter().rev()) {
            start += place % extent % own * stride;
            (place, stride) = (place / extent, stride * own);
        }
        &self.reals[start..][..len]
    }
}

/// The pairs of reals whose products make up one real of the result.
pub type Terms<'a> = &'a [[f64; 2]];

/// `sum` of the terms of each real of the result.
pub fn each_sum<R>(a: &Operand, b: &Operand, sum: impl Fn(Terms<'_>) -> R) -> Vec<R> {
    let shape = product_shape(&a.shape, &b.shape).unwrap();
    let (batch, [m, k], n) = (&shape[..shape.len() - 2], a.size(), b.size()[1]);
    let (width, mut sums, mut terms) = (a.kind.width(), Vec::new(), Vec::new());
    for place in 0..batch.iter().product() {
        let (a, b) = (a.matrix(place, batch), b.matrix(place, batch));
        for real in 0..m * n * width {
            let (i, j, part) = (real / width / n, real / width % n, real % width);
            terms.clear();
            for p in 0..k {
                let (x, y) = (&a[(i * k + p) * width..], &b[(p * n + j) * width..]);
                match (width, part) {
                    (1, _) => terms.push([x[0], y[0]]),
                    (_, 0) => terms.extend([[x[0], y[0]], [x[1], -y[1]]]),
                    _ => terms.extend([[x[0], y[1]], [x[1], y[0]]]),
                }
            }
            sums.push(sum(&terms));
        }
    }
    sums
}

/// The bits of the product, by the order of operations in docs/arrays.md.
pub fn by_definition(a: &Operand, b: &Operand) -> Vec<u64> {
    let kind = a.kind;
    // Rounding a sum of two `f32` to `f64` first changes nothing.
    let add = |x: f64, y: f64| kind.round(x + y);
    let run = |terms: Terms<'_>| terms.iter().fold(0.0, |sum, &[x, y]| kind.fma(x, y, sum));
    let section = |terms: Terms<'_>| terms.chunks(256).map(run).fold(0.0, add);
    each_sum(a, b, |terms| {
        let mut nodes: Vec<_> = terms.chunks(4096).map(section).collect();
        while nodes.len() > 1 {
            nodes = nodes.chunks(2).flat_map(|pair| pair.iter().copied().reduce(add)).collect();
        }
        let sum = nodes.pop().unwrap_or(0.0);
        match (kind.is_single(), sum.is_nan()) {
            (true, true) => 0x7fc0_0000,
            (true, false) => (sum as f32).to_bits().into(),
            (false, true) => 0x7ff8 << 48,
            (false, false) => sum.to_bits(),
        }
    })
}

/// The bits of each real of the product, with operands that are stored as `transposed` says.
pub fn multiply(device: &Device, a: &Operand, b: &Operand, transposed: [bool; 2]) -> Vec<u64> {
    let store = |x: &Operand, transposed| if transposed { x.transposed() } else { x.clone() };
    let stored = [store(a, transposed[0]), store(b, transposed[1])];
    let shapes = stored.each_ref().map(|x| &x.shape[..]);
    let singles =
        || stored.each_ref().map(|x| Vec::from_iter(x.reals.iter().map(|&x| (x as f32).to_bits())));
    let doubles = || stored.each_ref().map(|x| Vec::from_iter(x.reals.iter().map(|x| x.to_bits())));
    let widened = |bits: Vec<u32>| bits.into_iter().map(u64::from).collect();
    match a.kind {
        Kind::F32 => widened(typed::<f32, _>(device, singles(), shapes, transposed)),
        Kind::C32 => widened(typed::<Complex<f32>, _>(device, singles(), shapes, transposed)),
        Kind::F64 => typed::<f64, _>(device, doubles(), shapes, transposed),
        Kind::C64 => typed::<Complex<f64>, _>(device, doubles(), shapes, transposed),
    }
}

/// The left operand is a buffer, and the right one a slice. The result replaces other numbers.
fn typed<E: Number, W: bytemuck::Pod>(
    device: &Device,
    bits: [Vec<W>; 2],
    shapes: [&[usize]; 2],
    transposed: [bool; 2],
) -> Vec<W> {
    let elements = bits.map(|bits| bytemuck::pod_collect_to_vec::<W, E>(&bits));
    let uploaded = device.upload(&elements[0]).unwrap();
    let sources = [Source::Buffer(&uploaded), Source::Slice(&elements[1])];
    let [a, b] = [0, 1].map(|side| {
        let stored = Matrices::new(sources[side], shapes[side]);
        if transposed[side] { stored.transposed() } else { stored }
    });
    let mut out = device.upload(&elements.concat()).unwrap();
    matmul(device, a, b, Sink::Buffer(&mut out)).unwrap();
    bytemuck::pod_collect_to_vec(&out.to_vec().unwrap())
}

pub fn assert_same(found: &[u64], expected: &[u64], what: impl std::fmt::Debug) {
    assert_eq!(found.len(), expected.len(), "{what:?}");
    if let Some(k) = (0..found.len()).find(|&k| found[k] != expected[k]) {
        panic!("{what:?}: real {k} is {:#x}, not {:#x}", found[k], expected[k]);
    }
}
