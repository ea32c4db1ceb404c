//! A function's typical arguments and room for its results, aligned and small enough for a cache.

use anyhow::Result;
use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use samebits::{Device, Sink, Source};
use samebits_catalog::{Dtype, Function, Input, Kind, Output, Precision, Tier};

/// Of all arrays together: half of a small second-level cache, yet enough to hide a launch's cost.
const BYTES: usize = 256 << 10;

/// A cache line, which holds whole vectors of any width.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line([u8; 64]);

pub struct Column {
    dtype: Dtype,
    pub lines: Vec<Line>,
}

pub struct Workload {
    pub function: &'static Function,
    pub precision: Precision,
    pub len: usize,
    pub arguments: Vec<Column>,
    pub results: Vec<Column>,
}

fn size(dtype: Dtype) -> usize {
    match dtype {
        Dtype::F32 | Dtype::I32 => 4,
        Dtype::F64 | Dtype::C32 => 8,
        Dtype::C64 => 16,
    }
}

impl Column {
    fn zeros(dtype: Dtype, len: usize) -> Self {
        Self { dtype, lines: vec![Line::zeroed(); len * size(dtype) / size_of::<Line>()] }
    }

    fn fill(&mut self, [low, high]: [i32; 2], random: &mut fastrand::Rng) {
        let mut real = || f64::from(low) + f64::from(high - low) * random.f64();
        match self.dtype.precision() {
            Some(Precision::Single) => cast_slice_mut(&mut self.lines).fill_with(|| real() as f32),
            Some(Precision::Double) => cast_slice_mut(&mut self.lines).fill_with(real),
            None => cast_slice_mut(&mut self.lines).fill_with(|| random.i32(low..=high)),
        }
    }

    /// Its numbers, or the parts of its complex numbers.
    pub fn reals(&self) -> Vec<f64> {
        match self.dtype.precision() {
            Some(Precision::Single) => widen::<f32>(&self.lines),
            Some(Precision::Double) => widen::<f64>(&self.lines),
            None => widen::<i32>(&self.lines),
        }
    }

    fn input(&self) -> Input<'_> {
        match self.dtype {
            Dtype::F32 => Input::F32(Source::Slice(cast_slice(&self.lines))),
            Dtype::F64 => Input::F64(Source::Slice(cast_slice(&self.lines))),
            Dtype::C32 => Input::C32(Source::Slice(cast_slice(&self.lines))),
            Dtype::C64 => Input::C64(Source::Slice(cast_slice(&self.lines))),
            Dtype::I32 => Input::I32(Source::Slice(cast_slice(&self.lines))),
        }
    }

    fn output(&mut self) -> Output<'_> {
        match self.dtype {
            Dtype::F32 => Output::F32(Sink::Slice(cast_slice_mut(&mut self.lines))),
            Dtype::F64 => Output::F64(Sink::Slice(cast_slice_mut(&mut self.lines))),
            Dtype::C32 => Output::C32(Sink::Slice(cast_slice_mut(&mut self.lines))),
            Dtype::C64 => Output::C64(Sink::Slice(cast_slice_mut(&mut self.lines))),
            Dtype::I32 => Output::I32(Sink::Slice(cast_slice_mut(&mut self.lines))),
        }
    }
}

fn widen<T: Pod + Into<f64>>(lines: &[Line]) -> Vec<f64> {
    cast_slice::<_, T>(lines).iter().map(|&x| x.into()).collect()
}

impl Workload {
    pub fn new(function: &'static Function, precision: Precision) -> Self {
        let kinds = function.parameters.iter().map(|p| &p.kind).chain(function.results);
        let bytes: usize = kinds.map(|kind| size(kind.dtype(precision))).sum();
        let len = (BYTES / bytes).next_multiple_of(16);
        let zeros = |kind: &Kind| Column::zeros(kind.dtype(precision), len);
        let mut random = fastrand::Rng::with_seed(1);
        let arguments = (function.parameters.iter())
            .map(|parameter| {
                let mut column = zeros(&parameter.kind);
                column.fill(parameter.typical, &mut random);
                column
            })
            .collect();
        let results = function.results.iter().map(zeros).collect();
        Self { function, precision, len, arguments, results }
    }

    pub fn evaluate(&mut self, device: &Device, tier: Tier) -> Result<()> {
        let inputs: Vec<_> = self.arguments.iter().map(Column::input).collect();
        let mut outputs: Vec<_> = self.results.iter_mut().map(Column::output).collect();
        Ok(self.function.evaluate_into(device, tier, &inputs, &mut outputs)?)
    }
}

/// Whether a function takes only real numbers, and gives one.
pub fn is_real(function: &Function) -> bool {
    function.results == [Kind::Real] && function.parameters.iter().all(|p| p.kind == Kind::Real)
}
