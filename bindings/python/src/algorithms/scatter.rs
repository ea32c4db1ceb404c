//! Sums into bins.

use super::dense::{Dense, Lent, Options, lend};
use crate::error::Result;
use pyo3::prelude::*;
use samebits::scatter::{self, Addend};
use samebits::{Device, Element, Integer, Source};

/// The types are those of the values and of the indices. One value serves all indices.
#[pyfunction]
pub fn add_at(
    py: Python<'_>,
    types: [String; 2],
    target: Dense,
    width: usize,
    indices: Dense,
    values: Dense,
    options: Options,
) -> Result<()> {
    fn add<V: Addend, I: Integer>(
        device: &Device,
        arrays: [&Dense; 3],
        width: usize,
    ) -> Result<()> {
        let [target, indices, values] = arrays;
        let (mut target, indices) = (lend!(target, device), lend!(indices, device));
        let values = lend!(values, device);
        let values = single(&values)?.map_or(values.source(), Source::Value);
        Ok(scatter::add_rows_at::<V, I>(device, target.sink(), width, indices.source(), values)?)
    }
    let arrays = [&target, &indices, &values];
    let largest = arrays.into_iter().max_by_key(|array| array.bytes()).expect("there are three");
    largest.run(py, options, |device| {
        with_type!(types[0].as_str(), V in inexact or integers,
            with_type!(types[1].as_str(), I in integers, add::<V, I>(device, arrays, width)))
    })
}

/// The element of an array that has only one.
fn single<E: Element>(array: &Lent<E>) -> Result<Option<E>> {
    Ok(match array.source() {
        Source::Slice(&[value]) => Some(value),
        Source::Buffer(buffer) if buffer.len() == 1 => buffer.to_vec()?.pop(),
        _ => None,
    })
}

/// The length of the result of `bincount`.
#[pyfunction]
pub fn count_bins(
    py: Python<'_>,
    dtype: &str,
    indices: Dense,
    least: usize,
    options: Options,
) -> Result<usize> {
    indices.run(py, options, |device| {
        with_type!(dtype, I in integers,
            Ok(scatter::bins::<I>(device, lend!(indices, device).source(), least)?))
    })
}

/// `out` has the length that [`count_bins`] gave. Without weights, it gets counts as `int64`.
#[pyfunction]
#[pyo3(signature = (types, indices, weights, out, options))]
pub fn bincount(
    py: Python<'_>,
    types: [String; 2],
    indices: Dense,
    weights: Option<Dense>,
    out: Dense,
    options: Options,
) -> Result<()> {
    fn count<V: Addend, I: Integer>(
        device: &Device,
        [indices, out]: [&Dense; 2],
        weights: Source<'_, V>,
    ) -> Result<()> {
        let len = out.bytes() / size_of::<V>();
        let (indices, mut out) = (lend!(indices, device), lend!(out, device));
        Ok(scatter::bincount::<V, I>(device, indices.source(), weights, len, out.sink())?)
    }
    let arrays = [&indices, &out];
    let larger = if out.bytes() > indices.bytes() { &out } else { &indices };
    larger.run(py, options, |device| {
        with_type!(types[1].as_str(), I in integers, match &weights {
            None => count::<i64, I>(device, arrays, Source::Value(1)),
            Some(weights) => with_type!(types[0].as_str(), V in inexact,
                count::<V, I>(device, arrays, lend!(weights, device).source())),
        })
    })
}
