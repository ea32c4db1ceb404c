//! Checks sine and cosine on every `f32`, against the standard library's `f64` functions.

#![expect(clippy::disallowed_methods, reason = "the truth must be independent of our math")]

use anyhow::{Result, ensure};
use rayon::prelude::*;
use samebits::prelude::*;

const CHUNK_BITS: u32 = 24;

#[kernel]
fn sincos<B: Backend>(at: Index<B>, first: Uniform<B>) -> [F32<B>; 2] {
    F32::from_bits(first + at.element()).sincos().into()
}

/// The error in units of the last place of the true value.
fn ulps(found: f32, truth: f64) -> f64 {
    if truth.is_nan() || found.is_nan() {
        return if truth.is_nan() == found.is_nan() { 0.0 } else { f64::INFINITY };
    }
    let binade = f64::from_bits(truth.to_bits() & (0x7ff << 52)).max(f32::MIN_POSITIVE.into());
    (f64::from(found) - truth).abs() / (binade * f64::from(f32::EPSILON))
}

/// Judges the first device, and requires the same bits of the others.
pub fn run(devices: &[String]) -> Result<()> {
    let devices = devices.iter().map(|name| Device::open(name)).collect::<Result<Vec<_>, _>>()?;
    let (mut worst, mut judged, mut other) = ([(0.0, 0.0); 2], Vec::new(), Vec::new());
    for first in (0..=u32::MAX).step_by(1 << CHUNK_BITS) {
        let launch = |device| sincos::launch(device, 1 << CHUNK_BITS, first);
        launch(&devices[0]).write(&mut judged)?;
        for device in &devices[1..] {
            launch(device).write(&mut other)?;
            let same =
                bytemuck::cast_slice::<_, u8>(&other) == bytemuck::cast_slice::<_, u8>(&judged);
            ensure!(same, "{device} differs from {} in the inputs from {first:#x} on", devices[0]);
        }
        let errors = judged.par_iter().enumerate().map(|(k, &[sin, cos])| {
            let x = f32::from_bits(first + k as u32);
            let truth = f64::from(x).sin_cos();
            [(ulps(sin, truth.0), x), (ulps(cos, truth.1), x)]
        });
        let worse = |a: [(f64, f32); 2], b: [(f64, f32); 2]| {
            [0, 1].map(|k| if b[k].0 > a[k].0 { b[k] } else { a[k] })
        };
        worst = errors.reduce(|| worst, worse);
    }
    for (name, (error, x)) in ["sin", "cos"].into_iter().zip(worst) {
        println!("{name}: at most {error:.3} ULP, at {x:e}; the same bits on {devices:?}");
        ensure!(error <= 1.0, "{name} exceeds 1 ULP");
    }
    Ok(())
}
