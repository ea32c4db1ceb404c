//! Fourier transforms.

use super::dense::{Dense, Options, lend};
use crate::call;
use crate::dlpack::finish;
use crate::error::Result;
use crate::process::Process;
use pyo3::prelude::*;
use samebits::fft::{Kind, Norm, Planner, Transform};
use samebits::{Device, Float};
use std::sync::{Arc, Mutex, PoisonError};

/// NumPy's name of a function of one axis, the input's shape, each axis with its length, and `norm`.
type Request = (String, Vec<usize>, Vec<(usize, Option<usize>)>, String);

fn parse((kind, shape, axes, norm): &Request) -> (Kind, Transform<'_>) {
    let kind = match kind.as_str() {
        "fft" => Kind::Fft,
        "ifft" => Kind::Ifft,
        "rfft" => Kind::Rfft,
        _ => Kind::Irfft,
    };
    let norm = match norm.as_str() {
        "ortho" => Norm::Ortho,
        "forward" => Norm::Forward,
        _ => Norm::Backward,
    };
    (kind, Transform { shape, axes, norm })
}

/// The shape of the result.
#[pyfunction]
pub fn fft_shape(request: Request) -> Result<Vec<usize>> {
    let (kind, transform) = parse(&request);
    Ok(transform.result_shape(kind)?)
}

/// `dtype` is the real type of the precision.
#[pyfunction]
pub fn fft(
    py: Python<'_>,
    dtype: &str,
    request: Request,
    x: Dense,
    out: Dense,
    options: Options,
) -> Result<()> {
    let device = out.device(py, options, 0.0)?;
    let planner = planner(py, &device);
    let work = |interrupt| {
        let planner = planner.with_interrupt(interrupt);
        with_type!(dtype, T in reals, run::<T>(&planner, &device, &request, [&x, &out]))
    };
    finish(py, &device, || call::with_interrupt(work))
}

fn run<T: Float>(
    planner: &Planner,
    device: &Device,
    request: &Request,
    [x, out]: [&Dense; 2],
) -> Result<()> {
    macro_rules! call {
        ($method:ident, $transform:expr) => {
            planner.$method::<T>(lend!(x, device).source(), $transform, lend!(out, device).sink())
        };
    }
    Ok(match parse(request) {
        (Kind::Fft, transform) => call!(fft, transform),
        (Kind::Ifft, transform) => call!(ifft, transform),
        (Kind::Rfft, transform) => call!(rfft, transform),
        (Kind::Irfft, transform) => call!(irfft, transform),
    }?)
}

/// The planner of one of the latest devices. The lock is held only with the GIL, so no fork finds it
/// taken, and a parent's planners are never dropped, which could wait for threads that are gone.
fn planner(_: Python<'_>, device: &Device) -> Arc<Planner> {
    const KEPT: usize = 4;
    type Key = (Process, String);
    static PLANNERS: Mutex<Vec<(Key, Arc<Planner>)>> = Mutex::new(Vec::new());
    let mut planners = PLANNERS.lock().unwrap_or_else(PoisonError::into_inner);
    let key = (Process::current(), device.to_string());
    if let Some((_, planner)) = planners.iter().find(|(known, _)| *known == key) {
        return planner.clone();
    }
    let inherited = planners.iter().take_while(|(known, _)| known.0 != key.0).count();
    if planners.len() - inherited == KEPT {
        planners.remove(inherited);
    }
    let planner = Arc::new(Planner::new(device));
    planners.push((key, planner.clone()));
    planner
}
