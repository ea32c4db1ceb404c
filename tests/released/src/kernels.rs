//! What the examples leave out of `samebits`.

use crate::implement;
use samebits::prelude::*;
#[expect(unused_imports, reason = "the names are what is checked")]
use samebits::{Argument, Element, Integer, Launch, Operand, Record, Target, Value};
use samebits::{DeviceInfo, DeviceRequest, Error, Result, Sink, Source, math};
use std::fmt::{Debug, Display};

implement!(Device => Clone + Debug + Display + Send + Sync);
implement!(DeviceInfo, DeviceRequest => Clone + Debug + Send + Sync);
implement!(Buffer<f32> => Debug + Send + Sync);
implement!(Precise, Fast, Rough, Native => Tier);
implement!(Error => std::error::Error + Send + Sync + 'static);

const _: usize = samebits::MAX_LEN;

fn devices(n: usize) -> Result<()> {
    for info in samebits::devices() {
        let _: (String, String, bool, bool) = (info.name, info.detail, info.usable, info.has_f64);
    }
    let request = DeviceRequest::default().name("cpu").threads(n).operations(1e9).needs_f64();
    let device: Device = request.open()?.with_native_math();
    let _: (&str, Option<usize>) = (device.name(), device.free_memory()?);
    let _: [bool; 3] = [device.is_cpu(), device.has_f64(), device.has_own_memory()];
    samebits::with_standard_floats(|| device.synchronize())
}

fn buffers(device: &Device, host: &mut Vec<f32>, address: u64) -> Result<()> {
    // SAFETY: This is never called.
    let mut buffer: Buffer<f32> = unsafe { device.borrow_cuda(address, host.len())? };
    let _: (usize, bool, Option<u64>) = (buffer.len(), buffer.is_empty(), buffer.cuda_address());
    buffer.write(host)?;
    buffer.read(host)?;
    _ = [Source::Value(1.0), Source::Slice(host), Source::Buffer(&buffer)];
    _ = [Sink::Slice(&mut [0.0]).reborrow(), Sink::Vec(host), Sink::Buffer(&mut buffer)];
    math::sin::<f32, Precise>::launch(device, Source::Value(1.0)).write(Sink::Vec(host))
}

fn errors(error: Error) {
    match error {
        Error::UnknownDevice { name } => _ = name as String,
        Error::Unavailable { name, reason } => _ = [name, reason, String::new()],
        Error::ThreadCount { threads, limit } => _ = [threads, limit, 0_usize],
        Error::NeedsF64 { kernel, device } => _ = (kernel as &str, device as String),
        Error::EscapedValue { kernel } => _ = kernel as &str,
        Error::LengthMismatch { len, expected, .. } => _ = [len, expected, 0_usize],
        Error::TooLong { len, limit, .. } => _ = [len, limit, 0_usize],
        Error::ReadLength { len, slice } => _ = [len, slice, 0_usize],
        Error::WrongDevice { owner, device, .. } => _ = [owner, device, String::new()],
        Error::OutOfMemory { device, bytes } => _ = (device as String, [bytes, 0_u128]),
        Error::Driver { device, message } => _ = [device, message, String::new()],
        _ => {}
    }
}

#[kernel(inline)]
fn reals<T: Float, B: Backend>(x: Real<T, B>, y: F32<B>) {
    let _: [Real<T, B>; 5] = [x.floor(), x.ceil(), x.trunc(), x.round_ties_even(), x.copysign(x)];
    let _: [Real<T, B>; 3] = [x.min(x), x.clamp(0.0, x), y.cast()];
    let _: [Mask<B>; 5] = [x.ne(x), x.le(x), x.gt(x), x.ge(x), !x.is_nan() & x.is_finite()];
    let _: (F32<B>, F64<B>, I32<B>, U32<B>) = (x.to_f32(), x.to_f64(), x.to_i32(), x.to_u32());
    let _: [F32<B>; 2] = [F32::splat(1_f32), F32::from_bits(y.to_bits())];
    for sum in [Compensated::exact_sum(x, x), Compensated::exact_product(x, x)] {
        let _: [Real<T, B>; 3] = [sum.sum, sum.error, sum.total()];
    }
    let z = Complex::new(x, 0.0);
    let _: [Complex<T, B>; 5] =
        [z.conj(), z.mul_i(), z.mul_add(z, z), z.scale_add(x, z), z / z.conj()];
    let _: (C32<B>, C64<B>) = (z.cast(), z.cast());
}

#[kernel(helper)]
fn integers<B: Backend>(i: U32<B>, n: Uniform<B>, at: Index<B>) {
    let _: (I32<B>, U64<B>, I64<B>, Int<u32, B>) = (i.cast(), i.cast(), i.cast(), i.min(i).max(1));
    let _: [Mask<B>; 6] = [i.eq(i), i.ne(i), i.lt(i), i.le(i), i.gt(i), i.ge(i)];
    let _: [F64<B>; 3] = [i.to_f64(), i.to_real(), n.to_real()];
    let _: [U32<B>; 3] = [at.element(), U32::from(n), i / n];
    let _: [Uniform<B>; 3] = [at.columns(), n.max(1) - 1, n.min(Uniform::from(8))];
}

#[kernel(helper)]
fn tables<B: Backend>(table: Table<F32<B>>, n: Uniform<B>, at: Index<B>, mut x: F32<B>) {
    let _: (F32<B>, F32<B>) = table.nearest_each([x, x])(1);
    n.repeat::<4, _>(&mut x, |x, k| *x += table.along(at, k));
    let windows = |k| (table.slice(k, n), table.slice(n, n));
    n.repeat_staged::<2, _, _>(&mut x, windows, |x, k, (a, b)| *x += a.at(k) * b.at(k));
}
