//! Small steps between NumPy's objects and ours.

use super::Few;
use super::view::View;
use crate::call;
use num_complex::{Complex32, Complex64};
use numpy::npyffi::{self, NpyTypes, PY_ARRAY_API};
use numpy::prelude::*;
use numpy::{PyArrayDescr, PyUntypedArray, dtype};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt, PyList, PyTuple};
use samebits::__private::Number;
use samebits_catalog::Dtype;
use std::ptr::null_mut;

pub type Array<'py> = Bound<'py, PyUntypedArray>;
pub type Descr<'py> = Bound<'py, PyArrayDescr>;

pub fn descr(py: Python<'_>, of: Dtype) -> Descr<'_> {
    number_descr(py, number(of))
}

pub fn number(of: Dtype) -> Number {
    match of {
        Dtype::F32 => Number::F32,
        Dtype::F64 => Number::F64,
        Dtype::C32 => Number::C32,
        Dtype::C64 => Number::C64,
        Dtype::I32 => Number::I32,
    }
}

pub fn number_descr(py: Python<'_>, of: Number) -> Descr<'_> {
    match of {
        Number::Bool => dtype::<bool>(py),
        Number::I8 => dtype::<i8>(py),
        Number::U8 => dtype::<u8>(py),
        Number::I16 => dtype::<i16>(py),
        Number::U16 => dtype::<u16>(py),
        Number::I32 => dtype::<i32>(py),
        Number::U32 => dtype::<u32>(py),
        Number::I64 => dtype::<i64>(py),
        Number::U64 => dtype::<u64>(py),
        Number::F32 => dtype::<f32>(py),
        Number::F64 => dtype::<f64>(py),
        Number::C32 => dtype::<Complex32>(py),
        Number::C64 => dtype::<Complex64>(py),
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

/// An array whose elements are not yet set. They must fill its memory with these strides.
pub fn empty<'py>(shape: &[usize], strides: &[isize], descr: &Descr<'py>) -> PyResult<Array<'py>> {
    let (py, descr) = (descr.py(), descr.clone().into_dtype_ptr());
    let (axes, shape, strides) = (shape.len() as _, shape.as_ptr() as _, strides.as_ptr() as _);
    // SAFETY: The call only reads the lists, and takes over `descr`. It returns a new array, or null
    // with an exception.
    unsafe {
        let (class, none) = (npyffi::get_type_object(py, NpyTypes::PyArray_Type), null_mut());
        let array = PY_ARRAY_API.PyArray_NewFromDescr(
            py,
            class,
            descr,
            axes,
            shape,
            strides,
            none,
            0,
            none.cast(),
        );
        Ok(Bound::from_owned_ptr_or_err(py, array)?.cast_into_unchecked())
    }
}

/// A row-major copy in this type.
pub fn copy<'py>(array: &Array<'py>, descr: &Descr<'py>) -> PyResult<Array<'py>> {
    let arguments = (descr, "C").into_pyobject(array.py())?;
    Ok(call::python(&array.getattr("astype")?, &arguments, None)?.cast_into()?)
}

/// The same for so few elements that NumPy keeps the GIL. It may be the array itself.
pub fn converted<'py>(array: &Array<'py>, descr: &Descr<'py>) -> PyResult<Array<'py>> {
    let flags =
        npyffi::NPY_ARRAY_FORCECAST | npyffi::NPY_ARRAY_C_CONTIGUOUS | npyffi::NPY_ARRAY_ALIGNED;
    let (py, descr) = (array.py(), descr.clone().into_dtype_ptr());
    // SAFETY: The call takes over `descr`, and returns an array, or null with an exception.
    unsafe {
        let cast = PY_ARRAY_API.PyArray_FromArray(py, array.as_array_ptr(), descr, flags);
        Ok(Bound::from_owned_ptr_or_err(py, cast)?.cast_into_unchecked())
    }
}

/// The array itself if it is row-major, aligned and of this type, and otherwise such a copy.
pub fn dense<'py>(array: Array<'py>, descr: &Descr<'py>) -> PyResult<Array<'py>> {
    let is_ready =
        array.is_c_contiguous() && array.is_aligned() && array.dtype().is_equiv_to(descr);
    if is_ready { Ok(array) } else { copy(&array, descr) }
}

pub fn view(array: &Array<'_>) -> View {
    View {
        address: address(array).expose_provenance(),
        size: array.dtype().itemsize(),
        shape: Few::from_slice(array.shape()),
        strides: Few::from_slice(array.strides()),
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

    /// The element of an array without dimensions, cast to this type.
    pub fn of(array: &Array<'_>, descr: &Descr<'_>) -> PyResult<Self> {
        assert_eq!(array.ndim(), 0);
        let cast = converted(array, descr)?;
        // SAFETY: It holds one such element.
        Ok(Self::from_bytes(unsafe {
            std::slice::from_raw_parts(address(&cast), descr.itemsize())
        }))
    }

    pub fn bytes(&self, size: usize) -> &[u8] {
        &bytemuck::bytes_of(&self.0)[..size]
    }

    pub fn bytes_mut(&mut self, size: usize) -> &mut [u8] {
        &mut bytemuck::bytes_of_mut(&mut self.0)[..size]
    }

    /// It must be an `i32`.
    pub fn integer(mut self) -> i32 {
        bytemuck::pod_read_unaligned(self.bytes_mut(size_of::<i32>()))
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
