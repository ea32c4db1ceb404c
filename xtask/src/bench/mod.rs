//! Benchmarks. They print medians, and judge nothing.

mod by_hand;
#[cfg(feature = "bench-radar")]
mod earth;
mod fft;
mod kernels;
mod math;
#[cfg(feature = "bench-radar")]
mod radar;
#[cfg(feature = "bench-radar")]
mod raw;
#[cfg(feature = "bench-radar")]
mod standings;

use anyhow::{Context, ensure};
use serde_json::Value;
use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(clap::Subcommand)]
pub enum Bench {
    /// Backprojection on the Small and Large workloads, with its accuracy, beside FastSAR
    #[cfg(feature = "bench-radar")]
    Radar(radar::Radar),
    /// The same workloads as CPHD: the signal model, stripmap and a DEM, beside a level grid
    #[cfg(feature = "bench-radar")]
    Earth(earth::Earth),
    /// The same as raw samples, in motion and with a beam, beside a spotlight's signal
    #[cfg(feature = "bench-radar")]
    Raw(raw::Raw),
    /// What the kernel layer costs: beside hand-written code, and in scalar calls and sums
    Kernels(kernels::Kernels),
    /// The math functions beside SLEEF, libmvec, NumPy and CUDA's own
    Math(math::Math),
    /// The FFT of complex rows, beside SciPy and cuFFT
    Fft(fft::Transforms),
}

impl Bench {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            #[cfg(feature = "bench-radar")]
            Self::Radar(radar) => radar.run(),
            #[cfg(feature = "bench-radar")]
            Self::Earth(earth) => earth.run(),
            #[cfg(feature = "bench-radar")]
            Self::Raw(raw) => raw.run(),
            Self::Kernels(kernels) => kernels.run(),
            Self::Math(math) => math.run(),
            Self::Fft(transforms) => transforms.run(),
        }
    }
}

/// What a peer's script prints for `job`, or nothing if this machine cannot run it.
fn ask(peer: &str, python: &str, script: &str, job: Value) -> Option<Value> {
    let answer = || -> anyhow::Result<_> {
        let output = Command::new(python)
            .args(["-c", script, &job.to_string()])
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| format!("cannot run `{python}`"))?;
        ensure!(output.status.success(), "its script failed");
        Ok(serde_json::from_slice(&output.stdout)?)
    };
    answer().inspect_err(|cause| println!("skipped: {peer}: {cause:#}")).ok()
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median seconds that `work` takes, after one run to warm up.
fn time(repeats: usize, mut work: impl FnMut() -> anyhow::Result<()>) -> anyhow::Result<f64> {
    work()?;
    let timed = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed().as_secs_f64())
    };
    Ok(median((0..repeats.max(1)).map(timed).collect::<Result<_, _>>()?))
}
