//! Checks the math on every `f32`, against the standard library's `f64` functions.

#![expect(clippy::disallowed_methods, reason = "the truth must be independent of our math")]

use anyhow::{Result, ensure};
use rayon::prelude::*;
use samebits::prelude::*;
use std::f64::consts::TAU;

const CHUNK: usize = 1 << 24;

/// What is judged, in which unit, and its bound.
const BOUNDS: [(&str, &str, f64); 4] = [
    ("sin", "ULP", 1.0),
    ("cos", "ULP", 1.0),
    ("precise phasor", "ULP", 4.0),
    ("rough phasor", "x 2^-14", 1.0),
];

/// The largest error of each, and its input.
type Worst = [(f64, f32); BOUNDS.len()];

#[kernel]
fn evaluate<B: Backend>(at: Index<B>, first: Uniform<B>) -> [C32<B>; 3] {
    let x = F32::from_bits(first + at.element());
    let (sin, cos) = x.sincos();
    [C32::new(cos, sin), x.phasor(), Rough::phasor(x)]
}

/// The error in units of `unit`. NaN must be met with NaN.
fn error(found: f32, truth: f64, unit: f64) -> f64 {
    match (found.is_nan(), truth.is_nan()) {
        (false, false) => (f64::from(found) - truth).abs() / unit,
        (true, true) => 0.0,
        _ => f64::INFINITY,
    }
}

fn ulps(found: f32, truth: f64) -> f64 {
    let binade = f64::from_bits(truth.to_bits() & (0x7ff << 52)).max(f32::MIN_POSITIVE.into());
    error(found, truth, binade * f64::from(f32::EPSILON))
}

fn judge(x: f32, [radians, precise, rough]: [num_complex::Complex32; 3]) -> Worst {
    let (sin, cos) = f64::from(x).sin_cos();
    // Reducing to a quarter turn first is exact, and keeps the truth accurate near its zeros.
    let turns = f64::from(x - x.round());
    let re = (TAU * (0.25 - turns.abs())).sin();
    let im = (TAU * turns.abs().min(0.5 - turns.abs())).sin().copysign(turns);
    let unit = 1.0 / 16384.0;
    [
        ulps(radians.im, sin),
        ulps(radians.re, cos),
        ulps(precise.re, re).max(ulps(precise.im, im)),
        error(rough.re, re, unit).hypot(error(rough.im, im, unit)),
    ]
    .map(|error| (error, x))
}

fn worse(a: Worst, b: Worst) -> Worst {
    std::array::from_fn(|k| if b[k].0 > a[k].0 { b[k] } else { a[k] })
}

/// Judges the first device, and requires the same bits of the others.
pub fn run(devices: &[String]) -> Result<()> {
    let devices = devices.iter().map(|name| Device::open(name)).collect::<Result<Vec<_>, _>>()?;
    let (mut worst, mut judged, mut other) = (Worst::default(), Vec::new(), Vec::new());
    for first in (0..=u32::MAX).step_by(CHUNK) {
        evaluate::launch(&devices[0], CHUNK, first).write(&mut judged)?;
        for device in &devices[1..] {
            evaluate::launch(device, CHUNK, first).write(&mut other)?;
            let bits = bytemuck::cast::<_, [u32; 6]>;
            let differing =
                other.par_iter().zip(&judged).position_first(|(a, b)| bits(*a) != bits(*b));
            if let Some(k) = differing {
                anyhow::bail!("{device} differs from {} at {:#x}", devices[0], first + k as u32);
            }
        }
        let input = |k| f32::from_bits(first + k as u32);
        let errors = judged.par_iter().enumerate().map(|(k, &found)| judge(input(k), found));
        worst = errors.reduce(|| worst, worse);
    }
    println!("all 2^32 inputs give the same bits on {devices:?}");
    for ((name, unit, bound), (error, x)) in BOUNDS.into_iter().zip(worst) {
        println!("{name}: at most {error:.3} {unit}, at {x:e}");
        ensure!(error <= bound, "{name} exceeds {bound} {unit}");
    }
    Ok(())
}
