//! One argument: what its type is, and whether its values survive conversion.

use super::chunks::{self, IN_PLACE, Order};
use super::ndarray::{self, Array, Value, as_array};
use crate::dlpack::CudaArray;
use crate::error::{Error, Result};
use num_complex::{Complex32, Complex64};
use numpy::prelude::*;
use pyo3::exceptions::PyRuntimeWarning;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt};
use samebits::__private::Number;
use samebits_catalog::{Dtype, Precision};
use std::ffi::CString;
use std::fmt::Display;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Truth,
    Whole,
    Real,
    Complex,
}

pub struct Operand<'py> {
    pub label: Label,
    pub class: Class,
    /// The least that holds its type. A Python number has none, and adapts to the other arguments.
    pub precision: Option<Precision>,
    content: Content<'py>,
}

enum Content<'py> {
    Number(Bound<'py, PyAny>),
    Array(Array<'py>),
    /// `samebits/_cuda.py` checks and converts it.
    OnGpu,
}

/// What messages call an argument.
#[derive(Clone, Copy)]
pub struct Label {
    function: &'static str,
    parameter: &'static str,
}

impl Display for Label {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "`{}` of {}", self.parameter, self.function)
    }
}

impl Label {
    fn lost(self, value: impl Display, dtype: Dtype) -> Error {
        Error::value(format!("{self} holds {value}, which {dtype} cannot hold exactly"))
    }
}

impl<'py> Operand<'py> {
    pub fn new(
        object: Bound<'py, PyAny>,
        function: &'static str,
        parameter: &'static str,
    ) -> Result<Self> {
        let label = Label { function, parameter };
        if let Some(class) = number_class(&object) {
            return Ok(Self { label, class, precision: None, content: Content::Number(object) });
        }
        let (dtype, content) = match object.cast_exact::<CudaArray>() {
            Ok(array) => (array.get().descr(object.py())?, Content::OnGpu),
            Err(_) => as_array(&object).map(|array| (array.dtype(), Content::Array(array)))?,
        };
        let (class, precision) = match (dtype.kind(), dtype.itemsize()) {
            (b'b', _) => (Class::Truth, Precision::Single),
            (b'i' | b'u', 1 | 2) => (Class::Whole, Precision::Single),
            (b'i' | b'u', 4 | 8) => (Class::Whole, Precision::Double),
            (b'f', 2 | 4) => (Class::Real, Precision::Single),
            (b'f', 8) => (Class::Real, Precision::Double),
            (b'c', 8) => (Class::Complex, Precision::Single),
            (b'c', 16) => (Class::Complex, Precision::Double),
            (b'f' | b'c', 9..) => {
                let advice = "double precision would round it, so convert it with `astype` first";
                return Err(Error::kind(format!("{label} is {dtype}; {advice}")));
            }
            _ => return Err(Error::kind(format!("{label} has dtype {dtype}, but needs numbers"))),
        };
        Ok(Self { label, class, precision: Some(precision), content })
    }

    /// The array, if it has dimensions.
    pub fn array(&self) -> Option<&Array<'py>> {
        match &self.content {
            Content::Array(array) if array.ndim() > 0 => Some(array),
            _ => None,
        }
    }

    /// Checks that `dtype` holds every integer, and gives the value of an argument without
    /// dimensions. Checking first leaves `out` untouched by a refusal.
    pub fn convert(&self, dtype: Dtype) -> Result<Option<Value>> {
        match &self.content {
            Content::Number(number) => self.convert_number(number, dtype).map(Some),
            Content::Array(array) => {
                self.check_integers(array, dtype)?;
                let value = || Value::of(array, &ndarray::descr(array.py(), dtype));
                Ok((array.ndim() == 0).then(value).transpose()?)
            }
            Content::OnGpu => Ok(None),
        }
    }

    fn convert_number(&self, number: &Bound<'py, PyAny>, dtype: Dtype) -> Result<Value> {
        let z = match self.class {
            Class::Truth | Class::Whole if dtype == Dtype::I32 => {
                let whole = number.extract::<i32>().map_err(|_| self.label.lost(number, dtype));
                return whole.map(Value::new);
            }
            Class::Truth | Class::Whole => match number.extract::<f64>() {
                Ok(x) if number.eq(x)? => x.into(),
                _ => return Err(self.label.lost(number, Dtype::F64)),
            },
            Class::Real => number.extract::<f64>()?.into(),
            Class::Complex => number.extract::<Complex64>()?,
        };
        rounded(z, ndarray::number(dtype), number, self.label)
    }

    fn check_integers(&self, array: &Array<'py>, dtype: Dtype) -> Result<()> {
        let stored = array.dtype();
        match (stored.kind(), stored.itemsize(), dtype) {
            (b'u', 8, _) | (b'u', 4, Dtype::I32) => self.check_as::<u64>(array, dtype),
            (b'i', 8, _) => self.check_as::<i64>(array, dtype),
            _ => Ok(()),
        }
    }

    fn check_as<T>(&self, array: &Array<'py>, dtype: Dtype) -> Result<()>
    where
        T: numpy::Element + bytemuck::Pod + Into<i128> + Display,
    {
        let (py, label) = (array.py(), self.label);
        let target = if dtype == Dtype::I32 { dtype } else { Dtype::F64 };
        let fits = move |whole: i128| match target {
            Dtype::I32 => i32::try_from(whole).is_ok(),
            _ => {
                let magnitude = whole.unsigned_abs() as u64;
                let padding = magnitude.leading_zeros() + magnitude.trailing_zeros();
                padding + f64::MANTISSA_DIGITS >= u64::BITS
            }
        };
        let source = (array.clone(), numpy::dtype::<T>(py));
        chunks::for_each(&[source], &[], Order::Any, true, IN_PLACE, &mut |inputs, _| {
            let wholes: &[T] = bytemuck::cast_slice(inputs[0]);
            let misfit = wholes.iter().find(|&&whole| !fits(whole.into()));
            misfit.map_or(Ok(()), |whole| Err(label.lost(whole, target)))
        })?;
        Ok(())
    }
}

/// The value `z` of a Python number, in a complex type. A real type takes the first part.
pub fn rounded(
    z: Complex64,
    to: Number,
    number: &Bound<'_, PyAny>,
    label: impl Display,
) -> Result<Value> {
    if matches!(to, Number::F64 | Number::C64) {
        return Ok(Value::new(z));
    }
    if [z.re, z.im].iter().any(|&x| x.is_finite() && (x as f32).is_infinite()) {
        let text = format!("{label} is {number}, which overflows {}", to.name());
        let (py, text) = (number.py(), CString::new(text).unwrap_or_default());
        PyErr::warn(py, &py.get_type::<PyRuntimeWarning>(), &text, 1)?;
    }
    Ok(Value::new(Complex32::new(z.re as f32, z.im as f32)))
}

/// Subclasses, such as `numpy.float64`, have a precision of their own.
pub fn number_class(object: &Bound<'_, PyAny>) -> Option<Class> {
    if object.is_exact_instance_of::<PyFloat>() {
        Some(Class::Real)
    } else if object.is_exact_instance_of::<PyInt>() {
        Some(Class::Whole)
    } else if object.is_exact_instance_of::<PyBool>() {
        Some(Class::Truth)
    } else {
        object.is_exact_instance_of::<PyComplex>().then_some(Class::Complex)
    }
}
