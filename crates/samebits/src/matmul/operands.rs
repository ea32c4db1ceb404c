//! The operands of a product: their checks, and their way to the device.

use super::product::{Product, elements, product_shape};
use super::{cpu, gpu};
use crate::device::{Scratch, zeroed_vec};
use crate::{Buffer, Device, Element, Error, Float, MAX_LEN, Result, Sink, Source};
use num_complex::Complex;
use std::borrow::Cow;

const NAME: &str = "matmul";

/// `f32`, `f64`, or a `num_complex::Complex` of either. It is sealed.
pub trait Number: NumberType {}

/// The sealed half of [`Number`]. Its method is not generic, and so is compiled only here.
pub trait NumberType: Element {
    fn matmul(
        device: &Device,
        operands: [Matrices<'_, Self>; 2],
        out: Sink<'_, Self>,
    ) -> Result<()>;
}

macro_rules! numbers {
    ($($E:ty: $T:ty),*) => {$(
        impl Number for $E {}

        impl NumberType for $E {
            #[inline(never)]
            fn matmul(device: &Device, operands: [Matrices<'_, $E>; 2], out: Sink<'_, $E>) -> Result<()> {
                multiply::<$E, $T>(device, operands, out)
            }
        }
    )*};
}
numbers!(f32: f32, f64: f64, Complex<f32>: f32, Complex<f64>: f64);

/// A matrix, or a batch of them, in a dense row-major array.
#[derive(Clone, Copy)]
pub struct Matrices<'a, E: Element> {
    elements: Source<'a, E>,
    stored: &'a [usize],
    transposed: bool,
}

impl<'a, E: Element> Matrices<'a, E> {
    /// `shape` is `[batch.., rows, columns]`. A [`Source::Value`] fills it.
    pub fn new(elements: Source<'a, E>, shape: &'a [usize]) -> Self {
        Self { elements, stored: shape, transposed: false }
    }

    /// The transpose of each matrix, without a copy. Complex elements are not conjugated.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { transposed: !self.transposed, ..self }
    }

    fn shape(&self) -> Vec<usize> {
        let mut shape = self.stored.to_vec();
        if let ([.., rows, columns], true) = (&mut shape[..], self.transposed) {
            std::mem::swap(rows, columns);
        }
        shape
    }

    fn check(&self, device: &Device, argument: &'static str) -> Result<()> {
        let expected = checked_len(argument, self.stored)?;
        match self.elements {
            Source::Value(_) => Ok(()),
            Source::Slice(slice) => check_len(argument, slice.len(), expected),
            Source::Buffer(buffer) => {
                check_len(argument, buffer.len(), expected)?;
                device.check_owner(NAME, argument, &buffer.storage)
            }
        }
    }

    /// The elements, unless they are on a GPU.
    fn on_host(&self) -> Result<Cow<'a, [E]>> {
        Ok(match self.elements {
            Source::Value(value) => {
                let mut filled = zeroed_vec(elements(self.stored))?;
                filled.fill(value);
                filled.into()
            }
            Source::Slice(slice) => slice.into(),
            Source::Buffer(buffer) => buffer.on_host().unwrap_or_default().into(),
        })
    }

    /// The elements on a GPU, in `copy` if they were not there.
    fn on_gpu(&self, device: &Device, copy: &'a mut Option<Scratch<E>>) -> Result<&'a Buffer<E>> {
        if let Source::Buffer(buffer) = self.elements {
            return Ok(buffer);
        }
        let elements = self.on_host()?;
        let copy = copy.insert(device.scratch(elements.len())?);
        copy.write(&elements)?;
        Ok(copy)
    }
}

/// Writes the products of `a` and `b` to `out`, as a dense array of their [`product_shape`].
///
/// Each array has at most [`MAX_LEN`] elements. If `a` has no columns, the products are zero. `out` is
/// left as it was if an argument is refused.
pub fn matmul<E: Number>(
    device: &Device,
    a: Matrices<'_, E>,
    b: Matrices<'_, E>,
    out: Sink<'_, E>,
) -> Result<()> {
    E::matmul(device, [a, b], out)
}

/// `T` is the real type of `E`.
fn multiply<E: Element, T: Float>(
    device: &Device,
    [a, b]: [Matrices<'_, E>; 2],
    out: Sink<'_, E>,
) -> Result<()> {
    let shapes = [a.shape(), b.shape()];
    let len = checked_len("out", &product_shape(&shapes[0], &shapes[1])?)?;
    a.check(device, "a")?;
    b.check(device, "b")?;
    match &out {
        Sink::Slice(slice) => check_len("out", slice.len(), len)?,
        Sink::Vec(_) => {}
        Sink::Buffer(buffer) => device.check_owner(NAME, "out", &buffer.storage)?,
    }
    if !T::SINGLE && !device.has_f64() {
        return Err(Error::NeedsF64 { kernel: NAME, device: device.name().into() });
    }
    if len == 0 {
        return host_elements(device, out, 0).map(drop);
    }
    let width = size_of::<E>() / size_of::<T>();
    let product = Product::new([&shapes[0], &shapes[1]], [a.transposed, b.transposed], width);
    if device.is_cpu() {
        let (a, b) = (a.on_host()?, b.on_host()?);
        let operands = [&*a, &*b].map(bytemuck::cast_slice::<E, T>);
        cpu::multiply(
            device,
            &product,
            operands,
            bytemuck::cast_slice_mut(host_elements(device, out, len)?),
        );
        return Ok(());
    }
    let (mut a_copy, mut b_copy) = (None, None);
    let operands = [a.on_gpu(device, &mut a_copy)?, b.on_gpu(device, &mut b_copy)?];
    if let Sink::Buffer(buffer) = out {
        return gpu::multiply::<E, T>(device, &product, operands, buffer);
    }
    let mut results = device.scratch(len)?;
    gpu::multiply::<E, T>(device, &product, operands, &mut results)?;
    results.read(host_elements(device, out, len)?)
}

/// Gives `out` this length. Unless that is zero, it is in host memory.
fn host_elements<'a, E: Element>(
    device: &Device,
    mut out: Sink<'a, E>,
    len: usize,
) -> Result<&'a mut [E]> {
    out.prepare(device, NAME, len)?;
    Ok(out.on_host().unwrap_or_default())
}

fn checked_len(argument: &'static str, shape: &[usize]) -> Result<usize> {
    match elements(shape) {
        len @ ..=MAX_LEN => Ok(len),
        len => Err(Error::TooLong { kernel: NAME, argument, len, limit: MAX_LEN }),
    }
}

fn check_len(argument: &'static str, len: usize, expected: usize) -> Result<()> {
    match len == expected {
        true => Ok(()),
        false => Err(Error::MatrixLength { argument, len, expected }),
    }
}
