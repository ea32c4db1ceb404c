//! Lines to transform.

use samebits::fft::{Fft, Kind, Norm, Planner, Transform};
use samebits::num_complex::Complex;
use samebits::{Device, Float, Sink, Source};

/// `f32` or `f64`.
pub trait Number: Float + Into<f64> {
    /// Half the distance from 1 to the next number.
    const ROUNDOFF: f64;

    fn of(value: f64) -> Self;
}

impl Number for f32 {
    const ROUNDOFF: f64 = f32::EPSILON as f64 / 2.0;

    fn of(value: f64) -> f32 {
        value as f32
    }
}

impl Number for f64 {
    const ROUNDOFF: f64 = f64::EPSILON / 2.0;

    fn of(value: f64) -> f64 {
        value
    }
}

pub fn complex<T: Number>(re: f64, im: f64) -> Complex<T> {
    Complex::new(T::of(re), T::of(im))
}

pub fn wide<T: Number>(z: &Complex<T>) -> Complex<f64> {
    Complex::new(z.re.into(), z.im.into())
}

/// Both parts are uniform from -1/2 to 1/2.
pub fn noise<T: Number>(len: usize) -> Vec<Complex<T>> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| complex(random.f64() - 0.5, random.f64() - 0.5)).collect()
}

/// The forward and the inverse transform of `rows`, through buffers.
pub fn both_ways<T: Number>(
    device: &Device,
    len: usize,
    rows: &[Complex<T>],
) -> [Vec<Complex<T>>; 2] {
    let fft = Fft::<T>::new(device, len).unwrap();
    let (rows, mut forward, mut inverse) =
        (device.upload(rows).unwrap(), device.buffer(), device.buffer());
    fft.forward(&rows, &mut forward).unwrap();
    fft.inverse(&rows, &mut inverse).unwrap();
    [forward, inverse].map(|buffer| buffer.to_vec().unwrap())
}

pub fn bytes<E: bytemuck::Pod>(values: &[E]) -> &[u8] {
    bytemuck::cast_slice(values)
}

pub fn cpu() -> Device {
    Device::open("cpu").unwrap()
}

pub const KINDS: [Kind; 4] = [Kind::Fft, Kind::Ifft, Kind::Rfft, Kind::Irfft];

/// The reals in an element of the input, and of the output.
pub fn widths(kind: Kind) -> [usize; 2] {
    [if kind == Kind::Rfft { 1 } else { 2 }, if kind == Kind::Irfft { 1 } else { 2 }]
}

/// Noise for an input of this shape, as reals.
pub fn input<T: Number>(kind: Kind, shape: &[usize]) -> Vec<T> {
    let len = shape.iter().product::<usize>() * widths(kind)[0];
    bytemuck::cast_slice(&noise::<T>(len.div_ceil(2)))[..len].to_vec()
}

pub fn along<'a>(shape: &'a [usize], axes: &'a [(usize, Option<usize>)]) -> Transform<'a> {
    Transform { shape, axes, norm: Norm::Backward }
}

/// Any transform, with its input and its output as reals. The output starts as no result would be.
pub fn run<T: Number>(planner: &Planner, kind: Kind, x: &[T], transform: Transform<'_>) -> Vec<T> {
    let len = transform.result_shape(kind).unwrap().iter().product::<usize>() * widths(kind)[1];
    let mut out = vec![T::of(-1234.5); len];
    let from = || Source::Slice(bytemuck::cast_slice::<T, Complex<T>>(x));
    match kind {
        Kind::Irfft => planner.irfft(from(), transform, Sink::Slice(&mut out)),
        _ => {
            let to = Sink::Slice(bytemuck::cast_slice_mut(&mut out));
            match kind {
                Kind::Fft => planner.fft(from(), transform, to),
                Kind::Ifft => planner.ifft(from(), transform, to),
                _ => planner.rfft(Source::Slice(x), transform, to),
            }
        }
    }
    .unwrap();
    out
}
