//! Small steps between NumPy's objects and ours.

use crate::call;
use num_complex::{Complex32, Complex64};
use numpy::npyffi::{self, NpyTypes, PY_ARRAY_API};
use numpy::prelude::*;
use numpy::{PyArrayDescr, PyUntypedArray, dtype};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt, PyList, PyTuple};
use samebits_catalog::{Dtype, Input};
use std::ptr::null_mut;

pub type Array<'py> = Bound<'py, PyUntypedArray>;
pub type Descr<'py> = Bound<'py, PyArrayDescr>;

pub fn descr(py: Python<'_>, of: Dtype) -> Descr<'_> {
    match of {
        Dtype::F32 => dtype::<f32>(py),
        Dtype::F64 => dtype::<f64>(py),
        Dtype::C32 => dtype::<Complex32>(py),
        Dtype::C64 => dtype::<Complex64>(py),
        Dtype::I32 => dtype::<i32>(py),
    }
}

/// Whether `numpy.asarray` keeps all that the object means.
pub fn is_plain(object: &Bound<'_, PyAny>) -> bool {
    // SAFETY: Both are live objects.
    let is_scalar = || unsafe {
        let generic = npyffi::get_type_object(object.py(), NpyTypes::PyGenericArrType_Type);
        pyo3::ffi::PyObject_TypeCheck(object.as_ptr(), generic) != 0
    };
    // SAFETY: It is a live object.
    let is_array = unsafe { npyffi::PyArray_CheckExact(object.py(), object.as_ptr()) != 0 };
    is_array
        || object.is_exact_instance_of::<PyFloat>()
        || object.is_exact_instance_of::<PyInt>()
        || object.is_exact_instance_of::<PyComplex>()
        || object.is_exact_instance_of::<PyBool>()
        || object.is_instance_of::<PyList>()
        || object.is_instance_of::<PyTuple>()
        || is_scalar()
}

/// `numpy.asarray`.
pub fn as_array<'py>(object: &Bound<'py, PyAny>) -> PyResult<Array<'py>> {
    if let Ok(array) = object.cast::<PyUntypedArray>() {
        return Ok(array.clone());
    }
    let (py, none) = (object.py(), null_mut());
    // To copy the arrays in a sequence, NumPy lets go of the GIL.
    if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        static AS_ARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let function = AS_ARRAY.import(py, "numpy", "asarray")?;
        return Ok(call::python(function, &PyTuple::new(py, [object])?, None)?.cast_into()?);
    }
    // SAFETY: The call returns a new reference to an array, or null with an exception.
    unsafe {
        let array = PY_ARRAY_API.PyArray_FromAny(py, object.as_ptr(), none, 0, 0, 0, null_mut());
        Ok(Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked())
    }
}

/// A row-major array of the same shape, whose elements are not yet set.
pub fn empty_like<'py>(model: &Array<'py>, descr: &Descr<'py>) -> PyResult<Array<'py>> {
    let (py, descr) = (model.py(), descr.clone().into_dtype_ptr());
    // SAFETY: The call takes over `descr`, and returns a new array, or null with an exception.
    unsafe {
        let order = npyffi::NPY_ORDER::NPY_CORDER;
        let array = PY_ARRAY_API.PyArray_NewLikeArray(py, model.as_array_ptr(), order, descr, 0);
        Ok(Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked())
    }
}

/// Where the first element is.
pub fn address(array: &Array<'_>) -> *mut u8 {
    // SAFETY: It reads a field of a live array.
    unsafe { (*npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data.cast() }
}

/// One element of any type.
#[derive(Clone, Copy, Default)]
pub struct Value([u64; 2]);

impl Value {
    pub fn new(element: impl bytemuck::Pod) -> Self {
        Self::from_bytes(bytemuck::bytes_of(&element))
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut value = Self::default();
        value.bytes_mut(bytes.len()).copy_from_slice(bytes);
        value
    }

    /// The element of an array without dimensions, cast to `dtype`.
    pub fn of(array: &Array<'_>, dtype: Dtype) -> PyResult<Self> {
        assert_eq!(array.ndim(), 0);
        let (py, flags) = (array.py(), npyffi::NPY_ARRAY_FORCECAST);
        let wanted = descr(py, dtype).into_dtype_ptr();
        // SAFETY: The call takes over `wanted`, and its result holds one such element.
        unsafe {
            let cast = PY_ARRAY_API.PyArray_FromArray(py, array.as_array_ptr(), wanted, flags);
            let cast = Bound::from_owned_ptr_or_err(py, cast)?.cast_into_unchecked();
            Ok(Self::from_bytes(std::slice::from_raw_parts(address(&cast), dtype.size())))
        }
    }

    pub fn bytes_mut(&mut self, size: usize) -> &mut [u8] {
        &mut bytemuck::bytes_of_mut(&mut self.0)[..size]
    }

    /// It must be an `i32`.
    pub fn integer(mut self) -> i32 {
        bytemuck::pod_read_unaligned(self.bytes_mut(size_of::<i32>()))
    }

    pub fn input(mut self, dtype: Dtype) -> Input<'static> {
        Input::value(dtype, self.bytes_mut(dtype.size())).expect("the size is the dtype's")
    }

    /// As a NumPy scalar of a numeric type.
    pub fn scalar<'py>(mut self, descr: &Descr<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (py, data) = (descr.py(), self.bytes_mut(descr.itemsize()).as_mut_ptr());
        // SAFETY: `data` is aligned and holds one element, which the call copies.
        unsafe {
            let scalar =
                PY_ARRAY_API.PyArray_Scalar(py, data.cast(), descr.as_dtype_ptr(), null_mut());
            Bound::from_owned_ptr_or_err(py, scalar)
        }
    }
}
