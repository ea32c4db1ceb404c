//! Arrays of random numbers.

use super::dense::{Dense, Options, lend};
use crate::error::{Error, Result};
use pyo3::prelude::*;
use samebits::random::Generator;
use samebits::{Device, Float, Integer};

/// Fills `out` from the seed, stream and position in `state`. Integers lie from `ends[0]` to `ends[1]`.
#[pyfunction]
pub fn draw(
    py: Python<'_>,
    distribution: &str,
    dtype: &str,
    state: [u64; 3],
    ends: [i128; 2],
    out: Dense,
    options: Options,
) -> Result<()> {
    let mut generator = Generator::new(state[0]);
    (generator.stream, generator.position) = (state[1], state[2]);
    out.run(py, options, |device| match distribution {
        "integers" => {
            with_type!(dtype, I in integers, integers::<I>(generator, device, ends, &out))
        }
        _ => with_type!(dtype, T in reals, reals::<T>(generator, device, distribution, &out)),
    })
}

fn reals<T: Float>(
    mut generator: Generator,
    device: &Device,
    name: &str,
    out: &Dense,
) -> Result<()> {
    let (len, mut out) = (out.bytes() / size_of::<T>(), lend!(out, device));
    Ok(match name {
        "uniform" => generator.uniform::<T>(device, len, out.sink()),
        "normal" => generator.normal(device, len, out.sink()),
        _ => generator.exponential(device, len, out.sink()),
    }?)
}

fn integers<I: Integer + TryFrom<i128>>(
    mut generator: Generator,
    device: &Device,
    ends: [i128; 2],
    out: &Dense,
) -> Result<()> {
    let [Ok(low), Ok(high)] = ends.map(I::try_from) else {
        return Err(Error::value(format!("the type cannot hold {ends:?}")));
    };
    let (len, mut out) = (out.bytes() / size_of::<I>(), lend!(out, device));
    Ok(generator.integers(device, low..=high, len, out.sink())?)
}
