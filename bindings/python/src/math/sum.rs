//! The sum of a NumPy array of any size, type and layout.
//!
//! The core adds neighbours in pairs, then those pairs in pairs. So the sum of the sums of blocks has
//! the bits of one sum over all, if a block's length is a power of two.

use super::chunks::{self, IN_PLACE, Order, TINY};
use super::host;
use super::ndarray::{Value, as_array, descr};
use super::operand::{Class, Operand};
use crate::call;
use crate::devices::Choice;
use crate::error::Result;
use numpy::prelude::*;
use pyo3::prelude::*;
use samebits::Device;
use samebits_catalog::{Dtype, Input, Kind, Precision};

const BLOCK: usize = 1 << 20;

/// The sum of all elements, added in pairs in row-major order, and converted a part at a time.
#[pyfunction]
#[pyo3(signature = (x, /, *, device=None, threads=None))]
pub fn sum<'py>(
    x: &Bound<'py, PyAny>,
    device: Option<&str>,
    threads: Option<i64>,
) -> Result<Bound<'py, PyAny>> {
    call::guarded(|| {
        let (py, choice) = (x.py(), Choice::new(device, threads)?);
        let array = as_array(x)?;
        let (dtype, device) = (dtype_of(&array)?, host::device(py, choice, [&array].into_iter())?);
        let quick = device.is_cpu() && array.len() < TINY;
        let mut sums = Sums::new(&device, dtype);
        let mut unfinished = Bytes::default();
        let block = BLOCK * dtype.size();
        chunks::for_each(
            &[(array, descr(py, dtype))],
            &[],
            Order::RowMajor,
            quick,
            IN_PLACE,
            &mut |inputs, _| {
                let missing = (block - unfinished.len) % block;
                let (head, rest) = inputs[0].split_at(missing.min(inputs[0].len()));
                unfinished.extend(head);
                if unfinished.len == block {
                    sums.add(slice(dtype, unfinished.take()))?;
                }
                let mut blocks = rest.chunks_exact(block);
                blocks.try_for_each(|block| sums.add(slice(dtype, block)))?;
                unfinished.extend(blocks.remainder());
                Ok(())
            },
        )?;
        let mut finish = || {
            if unfinished.len > 0 {
                sums.add(slice(dtype, unfinished.take()))?;
            }
            sums.total()
        };
        let total = if quick { finish() } else { call::detached(py, finish) }?;
        Ok(total.scalar(&descr(py, dtype))?)
    })
}

fn dtype_of(x: &Bound<'_, PyAny>) -> Result<Dtype> {
    let operand = Operand::new(x.clone(), "sum", "x")?;
    let precision = operand.precision.unwrap_or(Precision::Double);
    let dtype = match operand.class {
        Class::Truth | Class::Whole => Dtype::F64,
        Class::Real => Kind::Real.dtype(precision),
        Class::Complex => Kind::Complex.dtype(precision),
    };
    operand.convert(dtype)?;
    Ok(dtype)
}

/// The sums of the blocks so far.
struct Sums<'a> {
    device: &'a Device,
    dtype: Dtype,
    sums: Bytes,
}

impl<'a> Sums<'a> {
    fn new(device: &'a Device, dtype: Dtype) -> Self {
        Self { device, dtype, sums: Bytes::default() }
    }

    /// All blocks but the last must have one length, which is a power of two. None may be empty.
    fn add(&mut self, block: Input<'_>) -> Result<()> {
        self.sums.extend(samebits_catalog::sum(self.device, block)?.bytes());
        Ok(())
    }

    fn total(&mut self) -> Result<Value> {
        let sums = self.sums.take();
        if sums.len() <= self.dtype.size() {
            return Ok(Value::from_bytes(sums));
        }
        Ok(Value::from_bytes(samebits_catalog::sum(self.device, slice(self.dtype, sums))?.bytes()))
    }
}

fn slice(dtype: Dtype, bytes: &[u8]) -> Input<'_> {
    Input::slice(dtype, bytes).expect("a block is aligned")
}

/// Bytes that are aligned for any element.
#[derive(Default)]
struct Bytes {
    words: Vec<u64>,
    len: usize,
}

impl Bytes {
    fn extend(&mut self, bytes: &[u8]) {
        let end = self.len + bytes.len();
        self.words.resize(end.div_ceil(8).max(self.words.len()), 0);
        bytemuck::cast_slice_mut(&mut self.words)[self.len..end].copy_from_slice(bytes);
        self.len = end;
    }

    /// Gives the contents, and starts anew.
    fn take(&mut self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..std::mem::take(&mut self.len)]
    }
}
