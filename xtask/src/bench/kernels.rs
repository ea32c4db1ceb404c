//! What the kernel layer costs.

use super::{by_hand, time};
use anyhow::Result;
use samebits::prelude::*;
use std::hint::black_box;

#[derive(clap::Args)]
pub struct Kernels {
    #[arg(long, value_delimiter = ',', default_value = "cpu")]
    devices: Vec<String>,
    /// A Python that has CuPy, to run hand-written CUDA
    #[arg(long, default_value = "python3")]
    python: String,
}

const CPU_LEN: usize = 1 << 14;
const GPU_LEN: usize = 1 << 28;

#[kernel]
fn sine<T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    x.sin()
}

#[kernel]
fn double<B: Backend>(x: F32<B>) -> F32<B> {
    2.0 * x
}

/// This and `escape` are the kernels of `python_kernels.py`, on the same number of elements.
#[kernel]
fn pull<B: Backend>([x, y, z, _]: [F32<B>; 4], bodies: Table<[F32<B>; 4]>) -> [F32<B>; 3] {
    bodies.len().fold([F32::from(0.0); 3], |total, j| {
        let body = bodies.at(j);
        let (dx, dy, dz) = (body[0] - x, body[1] - y, body[2] - z);
        let squared = dx * dx + dy * dy + dz * dz + 1e-3;
        let strength = body[3] / (squared * squared.sqrt());
        [total[0] + strength * dx, total[1] + strength * dy, total[2] + strength * dz]
    })
}

#[kernel]
fn escape<B: Backend>([re, im]: [F32<B>; 2]) -> U32<B> {
    let (_, _, steps) = Mask::repeat_while(
        (F32::from(0.0), F32::from(0.0), U32::from(0)),
        |(x, y, steps)| (x * x + y * y).le(4.0) & steps.lt(256),
        |(x, y, steps)| (x * x - y * y + re, 2.0 * x * y + im, steps + 1),
    );
    steps
}

fn loops(device: &Device) -> Result<()> {
    let (count, side) = if device.is_cpu() { (2048, 512) } else { (1 << 17, 8192) };
    let bodies = inputs(4 * count).into_iter().map(|x| x / 20.0 + 0.5).collect::<Vec<_>>();
    let bodies = device.upload(bodies.as_chunks::<4>().0)?;
    let along = |k: usize| 2.5 * k as f32 / (side - 1) as f32;
    let points = (0..side * side).map(|k| [along(k % side) - 2.0, along(k / side) - 1.25]);
    let points = device.upload(&points.collect::<Vec<_>>())?;
    let (mut sums, mut steps) = (device.buffer(), device.buffer());
    let done = |launched: samebits::Result<()>| Ok(launched.and_then(|()| device.synchronize())?);
    report(device.name(), "N-body, for each pair", count * count, || {
        done(pull::launch(device, &bodies, &bodies).write(&mut sums))
    })?;
    report(device.name(), "Mandelbrot", side * side, || {
        done(escape::launch(device, &points).write(&mut steps))
    })
}

impl Kernels {
    pub fn run(self) -> Result<()> {
        println!("One CPU thread on {CPU_LEN} elements, or a GPU on {GPU_LEN}; ns an element");
        let open = |name: &str| Device::request().name(name).threads(1).open();
        let mut devices =
            self.devices.iter().map(|name| open(name)).collect::<Result<Vec<_>, _>>()?;
        // The hand-written code is for AVX2, whatever else the processor has.
        if devices.iter().all(|device| device.name() != "cpu:avx2") {
            devices.extend(open("cpu:avx2"));
        }
        for device in &devices {
            let len = if device.is_cpu() { CPU_LEN } else { GPU_LEN };
            on_device(device, len)?;
            loops(device)?;
            by_hand::compare(device, len, &self.python)?;
        }
        let x = inputs(CPU_LEN);
        report("call", "sin, f32", CPU_LEN, || {
            black_box(x.iter().map(|&x| sine::<f32>::call(x)).sum::<f32>());
            Ok(())
        })?;
        println!();
        Ok(())
    }
}

pub fn inputs(len: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..len).map(|_| 20.0 * random.f32() - 10.0).collect()
}

fn on_device(device: &Device, len: usize) -> Result<()> {
    let (name, host) = (device.name(), inputs(len));
    let wide = device.upload(&host.iter().map(|&x| f64::from(x)).collect::<Vec<_>>())?;
    let (x, mut y, mut wide_y) = (device.upload(&host)?, device.buffer(), device.buffer());
    let done = |launched: samebits::Result<()>| Ok(launched.and_then(|()| device.synchronize())?);
    report(name, "2 x", len, || done(double::launch(device, &x).write(&mut y)))?;
    report(name, "sin, f32", len, || done(sine::<f32>::launch(device, &x).write(&mut y)))?;
    report(name, "sin, f64", len, || done(sine::<f64>::launch(device, &wide).write(&mut wide_y)))?;
    report(name, "sum of 2 x", len, || done(double::launch(device, &x).sum().map(drop)))
}

/// For each of the `len` elements that `work` computes.
pub fn nanoseconds(len: usize, mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let rounds = ((1 << 20) / len).max(1);
    Ok(1e9 * time(21, || (0..rounds).try_for_each(|_| work()))? / (rounds * len) as f64)
}

fn report(device: &str, what: &str, len: usize, work: impl FnMut() -> Result<()>) -> Result<()> {
    println!("{device:<11} {what:<22} {:>9.4}", nanoseconds(len, work)?);
    Ok(())
}
