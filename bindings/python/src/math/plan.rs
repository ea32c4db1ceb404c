//! Which function a call means, and in which precision: NumPy 2's rules of promotion.

use super::ndarray::{Descr, Value, descr};
use super::operand::{Class, Operand};
use super::{Few, cuda, parse_tier};
use crate::call;
use crate::error::{Error, Result};
use pyo3::prelude::*;
use samebits_catalog::{Dtype, Function, Input, Kind, Meanings, Precision};

/// A function, a precision, and the arguments that are the same for all elements.
#[pyclass(frozen, module = "samebits._native")]
#[derive(Clone)]
pub struct Plan {
    pub name: &'static str,
    pub function: &'static Function,
    precision: Precision,
    /// For each parameter; `None` where it is given an array.
    pub values: Few<Option<Value>>,
}

impl Plan {
    pub fn new(name: &'static str, meanings: &Meanings, operands: &[Operand<'_>]) -> Result<Self> {
        let complex = operands.iter().any(|operand| operand.class == Class::Complex);
        let function = if complex { meanings.complex } else { meanings.real };
        let pairs = || operands.iter().zip(function.parameters.iter().map(|p| p.kind));
        for (operand, kind) in pairs() {
            let needed = match (kind, operand.class) {
                (Kind::Integer, Class::Real | Class::Complex) => "an integer",
                (Kind::Real, Class::Complex) => "real",
                _ => continue,
            };
            let given = if operand.class == Class::Real { "a float" } else { "complex" };
            return Err(Error::kind(format!("{} must be {needed}, not {given}", operand.label)));
        }
        let inexact =
            pairs().filter(|(_, kind)| *kind != Kind::Integer).map(|(operand, _)| operand);
        let precision = promote(inexact);
        let values = pairs().map(|(operand, kind)| operand.convert(kind.dtype(precision)));
        Ok(Self { name, function, precision, values: values.collect::<Result<_>>()? })
    }

    pub fn input_dtypes(&self) -> impl Iterator<Item = Dtype> {
        self.function.parameters.iter().map(|parameter| parameter.kind.dtype(self.precision))
    }

    /// As the kernel writes them, with 1 or 0 in an `i32` for a truth value.
    pub fn output_dtypes(&self) -> impl Iterator<Item = Dtype> {
        self.function.results.iter().map(|kind| kind.dtype(self.precision))
    }

    /// As the caller gets them.
    pub fn result_descrs<'py>(&self, py: Python<'py>) -> impl Iterator<Item = Descr<'py>> {
        self.function.results.iter().map(move |kind| match kind {
            Kind::Truth => numpy::dtype::<bool>(py),
            _ => descr(py, kind.dtype(self.precision)),
        })
    }

    /// Each argument: its one value, or what `array` gives for the next of the arrays.
    pub fn arguments<'a>(&self, mut array: impl FnMut(Dtype) -> Input<'a>) -> Few<Input<'a>> {
        let argument = |(value, dtype): (&Option<Value>, Dtype)| match value {
            Some(value) => value.input(dtype),
            None => array(dtype),
        };
        self.values.iter().zip(self.input_dtypes()).map(argument).collect()
    }
}

fn promote<'a, 'py: 'a>(operands: impl Iterator<Item = &'a Operand<'py>> + Clone) -> Precision {
    let typed = || operands.clone().filter(|operand| operand.precision.is_some());
    // A Python number adapts to arrays of its own class or above: beside integers a float is double.
    let rank = |operand: &Operand<'_>| operand.class.min(Class::Real);
    let adapts = typed().map(rank).max() == operands.clone().map(rank).max();
    let single = typed().map(|operand| operand.precision == Some(Precision::Single)).min();
    if adapts && single == Some(true) { Precision::Single } else { Precision::Double }
}

#[pymethods]
impl Plan {
    /// The name and dtype of each parameter.
    #[getter]
    fn parameters<'py>(&self, py: Python<'py>) -> Vec<(&'static str, Descr<'py>)> {
        let names = self.function.parameters.iter().map(|parameter| parameter.name);
        names.zip(self.input_dtypes().map(|dtype| descr(py, dtype))).collect()
    }

    #[getter]
    fn results<'py>(&self, py: Python<'py>) -> Vec<Descr<'py>> {
        self.result_descrs(py).collect()
    }

    /// Computes `count` elements of dense CUDA arrays, each from its own start, and waits for them.
    fn launch(
        &self,
        py: Python<'_>,
        inputs: Vec<cuda::Part>,
        outputs: Vec<cuda::Part>,
        count: usize,
        tier: &str,
    ) -> Result<()> {
        call::guarded(|| cuda::launch(py, self, &inputs, &outputs, count, parse_tier(tier)?))
    }
}
