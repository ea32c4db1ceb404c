//! Reductions and prefix sums.

use super::dense::{Dense, Options, lend};
use crate::error::{Error, Result};
use pyo3::prelude::*;
use samebits::reduce::{self as core, Nan, Number, Ordered};
use samebits::{Axis, Device};

/// Runs the function that Python calls `name` along the middle of `(outer, len, inner)`.
#[pyfunction]
#[expect(clippy::too_many_arguments)]
pub fn reduce(
    py: Python<'_>,
    name: &str,
    dtype: &str,
    arrays: Vec<Dense>,
    axis: [usize; 3],
    ddof: f64,
    out: Dense,
    options: Options,
) -> Result<()> {
    let [outer, len, inner] = axis;
    arrays[0].run(py, options, |device| {
        let job = Job { device, arrays: &arrays, axis: Axis { outer, len, inner }, out: &out };
        match name.ends_with("min") || name.ends_with("max") {
            true => with_type!(dtype, E in reals or integers, job.extreme::<E>(name)),
            false => with_type!(dtype, E in inexact or integers, job.total::<E>(name, ddof)),
        }
    })
}

struct Job<'a> {
    device: &'a Device,
    arrays: &'a [Dense],
    axis: Axis,
    out: &'a Dense,
}

impl Job<'_> {
    fn total<E: Number>(&self, name: &str, ddof: f64) -> Result<()> {
        let &Self { device, arrays, axis, out } = self;
        let first = lend!(arrays[0], device);
        let x = first.source();
        Ok(match name {
            "sum" => core::sum::<E>(device, x, axis, lend!(out, device).sink()),
            "cumsum" => core::cumsum(device, x, axis, lend!(out, device).sink()),
            "mean" => core::mean(device, x, axis, lend!(out, device).sink()),
            "norm" => core::norm(device, x, axis, lend!(out, device).sink()),
            "var" => core::variance(device, x, axis, ddof, lend!(out, device).sink()),
            "std" => core::standard_deviation(device, x, axis, ddof, lend!(out, device).sink()),
            "dot" | "vdot" => {
                let dot = if name == "dot" { core::dot } else { core::vdot };
                dot(device, x, lend!(arrays[1], device).source(), axis, lend!(out, device).sink())
            }
            _ => return Err(Error::value(format!("{name} is not a reduction"))),
        }?)
    }

    fn extreme<E: Ordered>(&self, name: &str) -> Result<()> {
        let &Self { device, arrays, axis, out } = self;
        let first = lend!(arrays[0], device);
        let (x, nan) = (first.source(), Nan::Propagate);
        Ok(match name {
            "min" => core::min::<E>(device, x, axis, nan, lend!(out, device).sink()),
            "max" => core::max(device, x, axis, nan, lend!(out, device).sink()),
            "argmin" => core::argmin(device, x, axis, nan, lend!(out, device).sink()),
            _ => core::argmax(device, x, axis, nan, lend!(out, device).sink()),
        }?)
    }
}
