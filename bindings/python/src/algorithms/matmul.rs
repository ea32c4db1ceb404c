//! Matrix products.

use super::dense::{Dense, Lent, Options, lend};
use crate::call;
use crate::dlpack::finish;
use crate::error::Result;
use pyo3::prelude::*;
use samebits::Device;
use samebits::matmul::{self as core, Matrices, Number};

/// Memory, its shape, and whether it holds the transposes of the matrices.
type Operand = (Dense, Vec<usize>, bool);

#[pyfunction]
pub fn matmul(
    py: Python<'_>,
    dtype: &str,
    a: Operand,
    b: Operand,
    out: Dense,
    options: Options,
) -> Result<()> {
    let inner = a.1[a.1.len() - 1 - usize::from(a.2)];
    let device = out.device(py, options, out.bytes() as f64 / 4.0 * inner as f64)?;
    let work =
        |device: &Device| with_type!(dtype, E in inexact, multiply::<E>(device, &a, &b, &out));
    finish(py, &device, || call::interruptible(&device, work))
}

fn matrices<'a, E: Number>(elements: &'a Lent<E>, operand: &'a Operand) -> Matrices<'a, E> {
    let stored = Matrices::new(elements.source(), &operand.1);
    if operand.2 { stored.transposed() } else { stored }
}

fn multiply<E: Number>(device: &Device, a: &Operand, b: &Operand, out: &Dense) -> Result<()> {
    let (left, right, mut out) = (lend!(a.0, device), lend!(b.0, device), lend!(out, device));
    Ok(core::matmul::<E>(device, matrices(&left, a), matrices(&right, b), out.sink())?)
}
