//! What the kernel layer costs.

use super::time;
use anyhow::Result;
use samebits::prelude::*;
use std::hint::black_box;

#[derive(clap::Args)]
pub struct Kernels {
    #[arg(long, value_delimiter = ',', default_value = "cpu")]
    devices: Vec<String>,
}

const TERMS: [f64; 8] = [0.5, -0.25, 0.125, 0.75, -0.375, 0.0625, 1.5, -1.0];
const CPU_LEN: usize = 1 << 14;
const GPU_LEN: usize = 1 << 28;

#[kernel(helper)]
fn polynomial<B: Backend>(x: F32<B>) -> F32<B> {
    TERMS.iter().fold(F32::from(0.25), |sum, &term| sum.mul_add(x, term))
}

/// Written as a user would, with a helper and a closure, and no thought of inlining.
#[kernel]
fn product<B: Backend>(x: F32<B>) -> F32<B> {
    polynomial(x) * polynomial(1.0 - x)
}

#[kernel]
fn sine<T: Float, B: Backend>(x: Real<T, B>) -> Real<T, B> {
    x.sin()
}

#[kernel]
fn double<B: Backend>(x: F32<B>) -> F32<B> {
    2.0 * x
}

impl Kernels {
    pub fn run(self) -> Result<()> {
        println!("One CPU thread on {CPU_LEN} elements, or a GPU on {GPU_LEN}; ns an element");
        for name in &self.devices {
            on_device(&Device::request().name(name).threads(1).open()?)?;
        }
        let x = inputs(CPU_LEN);
        #[cfg(target_arch = "x86_64")]
        if Device::open("cpu:avx2").is_ok() {
            let mut y = vec![0.0; CPU_LEN];
            report("by hand", "two polynomials, AVX2", CPU_LEN, || {
                // SAFETY: the device of that name opened.
                unsafe { by_hand(black_box(&x), black_box(&mut y)) };
                Ok(())
            })?;
        }
        report("call", "sin, f32", CPU_LEN, || {
            black_box(x.iter().map(|&x| sine::<f32>::call(x)).sum::<f32>());
            Ok(())
        })
    }
}

fn inputs(len: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..len).map(|_| 20.0 * random.f32() - 10.0).collect()
}

fn on_device(device: &Device) -> Result<()> {
    let (name, len) = (device.name(), if device.is_cpu() { CPU_LEN } else { GPU_LEN });
    let host = inputs(len);
    let wide = device.upload(&host.iter().map(|&x| f64::from(x)).collect::<Vec<_>>())?;
    let (x, mut y, mut wide_y) = (device.upload(&host)?, device.buffer(), device.buffer());
    let done = |launched: samebits::Result<()>| Ok(launched.and_then(|()| device.synchronize())?);
    report(name, "2 x", len, || done(double::launch(device, &x).write(&mut y)))?;
    report(name, "two polynomials", len, || done(product::launch(device, &x).write(&mut y)))?;
    report(name, "sin, f32", len, || done(sine::<f32>::launch(device, &x).write(&mut y)))?;
    report(name, "sin, f64", len, || done(sine::<f64>::launch(device, &wide).write(&mut wide_y)))?;
    report(name, "sum of 2 x", len, || done(double::launch(device, &x).sum().map(drop)))
}

fn report(
    device: &str,
    what: &str,
    len: usize,
    mut work: impl FnMut() -> Result<()>,
) -> Result<()> {
    let rounds = ((1 << 20) / len).max(1);
    let seconds = time(21, || (0..rounds).try_for_each(|_| work()))?;
    println!("{device:<11} {what:<22} {:>9.4}", 1e9 * seconds / (rounds * len) as f64);
    Ok(())
}

/// The same arithmetic as [`product()`].
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
fn by_hand(x: &[f32], y: &mut [f32]) {
    use std::arch::x86_64::*;
    let polynomial = |x| {
        let step = |sum, &term: &f64| _mm256_fmadd_ps(sum, x, _mm256_set1_ps(term as f32));
        TERMS.iter().fold(_mm256_set1_ps(0.25), step)
    };
    for (x, y) in x.as_chunks::<8>().0.iter().zip(y.as_chunks_mut::<8>().0) {
        let x = bytemuck::cast(*x);
        let other = _mm256_sub_ps(_mm256_set1_ps(1.0), x);
        *y = bytemuck::cast(_mm256_mul_ps(polynomial(x), polynomial(other)));
    }
}
