//! Another library's array on a CUDA device, seen through DLPack.

use crate::call;
use crate::devices::Choice;
use crate::error::{Error, Result};
use crate::math::{Few, View, Walk, number_descr};
use numpy::PyArrayDescr;
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict, PySlice, PyTuple};
use samebits::__private::Number;
use samebits::{Buffer, Device, Element};
use std::ffi::c_void;

/// DLPack's number for CUDA's legacy default stream, on which our kernels run.
const LEGACY_STREAM: i32 = 1;
const CUDA: i32 = 2;
const CUDA_MANAGED: i32 = 13;
const READ_ONLY: u64 = 1;
const IS_COPIED: u64 = 2;

/// `DLTensor`, with which the old `DLManagedTensor` starts.
#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    /// In elements. Before version 1.2 it may be null, for row-major order.
    strides: *const i64,
    byte_offset: u64,
}

/// `DLManagedTensorVersioned`. Only `major` is sure to be there in every version.
#[repr(C)]
struct Versioned {
    major: u32,
    minor: u32,
    manager: *mut c_void,
    deleter: *mut c_void,
    flags: u64,
    tensor: Tensor,
}

/// The memory of a CUDA array. Our launches wait for all that its library had queued for it when
/// this was made.
#[pyclass(frozen, module = "samebits._native")]
pub struct CudaArray {
    /// It is never marked as used, so it keeps the memory alive and releases it by itself.
    capsule: Py<PyCapsule>,
    /// The number of its GPU.
    #[pyo3(get)]
    pub ordinal: i32,
    pub view: View,
    /// The bytes in an element.
    pub size: usize,
    /// NumPy's letter for the kind of its elements, if NumPy has them.
    kind: Option<char>,
    /// Whether it is read-only or a copy.
    is_fixed: bool,
}

#[pymethods]
impl CudaArray {
    /// Takes an array, or a capsule whose array needs no wait on the legacy default stream.
    #[new]
    pub fn new(array: &Bound<'_, PyAny>) -> Result<Self> {
        call::guarded(|| {
            let capsule = array.cast().cloned().or_else(|_| export(array))?;
            // SAFETY: A capsule's name says what it points to, and the capsule keeps that alive.
            unsafe {
                let (tensor, flags) = match capsule.is_valid_checked(Some(c"dltensor")) {
                    true => (capsule.pointer_checked(Some(c"dltensor"))?.cast().as_ref(), 0),
                    false => {
                        let pointer = capsule.pointer_checked(Some(c"dltensor_versioned"))?;
                        let major = pointer.cast::<u32>().read();
                        if major != 1 {
                            return Err(Error::kind(format!("DLPack {major} is not supported")));
                        }
                        let Versioned { tensor, flags, .. } = pointer.cast().as_ref();
                        (tensor, *flags)
                    }
                };
                Self::describe(tensor, flags, ordinal(array, tensor)?, capsule.unbind())
            }
        })
    }

    /// Whether it is contiguous in row-major order, and aligned as our kernels need.
    #[getter]
    fn dense(&self) -> bool {
        self.view.is_dense() && self.is_aligned()
    }

    /// Whether the array would get what is written to each element: it is not read-only or a copy,
    /// and repeats no element.
    #[getter]
    fn writable(&self) -> bool {
        let mut axes = self.view.shape.iter().zip(&self.view.strides);
        self.len() == 0 || !(self.is_fixed || axes.any(|(&n, &stride)| n > 1 && stride == 0))
    }

    /// The first byte of any element, and the one after the last.
    #[getter]
    fn span(&self) -> (usize, usize) {
        let span = self.view.span();
        (span.start, span.end)
    }

    /// Whether NumPy has the type of its elements.
    #[getter]
    fn has_dtype(&self) -> bool {
        self.kind.is_some()
    }

    /// Whether a kernel can read it where it lies, or else write it, if it has the kernel's type.
    fn is_usable(&self, written: bool) -> bool {
        let is_countable = || u32::try_from(self.view.span().len() / self.size).is_ok();
        let is_writable = || self.writable() && self.view.is_one_to_one();
        self.is_aligned() && (self.view.is_dense() || is_countable()) && (!written || is_writable())
    }

    /// The same dense elements in another shape.
    fn reshaped(&self, py: Python<'_>, shape: Vec<usize>) -> Result<Self> {
        let len = shape.iter().try_fold(1, |len: usize, &extent| len.checked_mul(extent));
        if !self.dense() || len != Some(self.len()) {
            return Err(Error::value(format!("the array cannot have the shape {shape:?}")));
        }
        let strides = Walk::row_major(&shape).strides(self.size);
        let view = View { shape: shape.into(), strides, ..self.view };
        Ok(Self { capsule: self.capsule.clone_ref(py), view, ..*self })
    }

    /// The elements that these slices, which have no step, take from its first axes.
    fn part(&self, py: Python<'_>, index: Vec<Bound<'_, PySlice>>) -> Result<Self> {
        let mut view = self.view.clone();
        for ((extent, stride), slice) in view.shape.iter_mut().zip(&view.strides).zip(index) {
            let taken = slice.indices(*extent as isize)?;
            view.address = view.address.wrapping_add_signed(taken.start * stride);
            *extent = (taken.stop - taken.start).max(0) as usize * usize::from(taken.step == 1);
        }
        Ok(Self { capsule: self.capsule.clone_ref(py), view, ..*self })
    }
}

fn export<'py>(array: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyCapsule>> {
    let py = array.py();
    let (options, version) = (PyDict::new(py), intern!(py, "max_version"));
    options.set_item(intern!(py, "stream"), LEGACY_STREAM)?;
    options.set_item(version, (1, 0))?;
    let method = array.getattr(intern!(py, "__dlpack__"))?;
    let ask = || call::python(&method, &PyTuple::empty(py), Some(&options));
    let capsule = match ask() {
        // The protocol's way to tell a library from before version 1.
        Err(error) if error.is_instance_of::<PyTypeError>(py) => {
            options.del_item(version)?;
            ask()
        }
        answer => answer,
    };
    Ok(capsule?.cast_into()?)
}

/// The number of the GPU whose stream waits for the array.
fn ordinal(array: &Bound<'_, PyAny>, tensor: &Tensor) -> Result<i32> {
    match tensor.device_type {
        CUDA => Ok(tensor.device_id),
        // A tensor in managed memory names device 0, wherever its library works on it.
        CUDA_MANAGED => Ok(array.call_method0("__dlpack_device__")?.get_item(1)?.extract()?),
        kind => Err(Error::kind(format!("DLPack's device type {kind} is not CUDA"))),
    }
}

impl CudaArray {
    /// # Safety
    /// `tensor` must follow DLPack.
    unsafe fn describe(
        tensor: &Tensor,
        flags: u64,
        ordinal: i32,
        capsule: Py<PyCapsule>,
    ) -> Result<Self> {
        let size = (usize::from(tensor.bits) * usize::from(tensor.lanes)).div_ceil(8);
        let address = tensor.data as usize + tensor.byte_offset as usize;
        let axes = tensor.ndim as usize;
        let (shape, strides) = (Few::from_elem(0, axes), Few::from_elem(0, axes));
        let (mut view, mut len) = (View { address, size, shape, strides }, 1);
        for axis in (0..axes).rev() {
            // SAFETY: Both have an entry for each axis.
            let (extent, stride) = unsafe {
                let stride = if tensor.strides.is_null() { len } else { *tensor.strides.add(axis) };
                (*tensor.shape.add(axis), stride)
            };
            len *= extent;
            // CuPy has divided negative strides as unsigned numbers. Wrapping restores their sign.
            view.strides[axis] = stride.wrapping_mul(size as i64) as isize;
            view.shape[axis] = extent as usize;
        }
        let kind = match (tensor.code, tensor.lanes, tensor.bits) {
            (0, 1, 8 | 16 | 32 | 64) => Some('i'),
            (1, 1, 8 | 16 | 32 | 64) => Some('u'),
            (2, 1, 16 | 32 | 64) => Some('f'),
            (5, 1, 64 | 128) => Some('c'),
            (6, 1, 8) => Some('b'),
            _ => None,
        };
        let is_fixed = flags & (READ_ONLY | IS_COPIED) != 0;
        Ok(Self { capsule, ordinal, view, size, kind, is_fixed })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.view.len()
    }

    fn is_aligned(&self) -> bool {
        self.view.address.is_multiple_of(self.size) || self.len() == 0
    }

    /// Its type, if kernels have that.
    fn number(&self) -> Option<Number> {
        use Number::*;
        let by_size: &[Number] = match self.kind? {
            'b' => &[Bool],
            'i' => &[I8, I16, I32, I64],
            'u' => &[U8, U16, U32, U64],
            'f' => &[F32, F64],
            _ => &[C32, C64],
        };
        by_size.iter().copied().find(|number| number.size() == self.size)
    }

    pub fn descr<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyArrayDescr>> {
        match (self.number(), self.kind) {
            (Some(number), _) => Ok(number_descr(py, number)),
            (_, Some(kind)) => Ok(PyArrayDescr::new(py, format!("{kind}{}", self.size))?),
            _ => Err(Error::kind("an array on the GPU has a type that NumPy lacks")),
        }
    }

    /// Whether a kernel can read it as this type, where it lies.
    pub fn suits(&self, number: Number) -> bool {
        self.number() == Some(number) && self.is_usable(false)
    }

    /// Whether a kernel can write this type to it, where it lies.
    pub fn takes(&self, number: Number) -> bool {
        self.number() == Some(number) && self.is_usable(true)
    }

    /// The device that it is on.
    pub fn device(&self, py: Python<'_>) -> Result<Device> {
        Choice::new(Some(&format!("cuda:{}", self.ordinal)), None)?.open(py, 0.0)
    }

    /// `count` values of type `E`, after the first `start`. The array must be dense.
    ///
    /// # Safety
    /// `device` must be its own, and must be synchronised before the array is dropped. Until then a
    /// launch that writes the buffer must not be given another that overlaps it.
    pub unsafe fn borrow<E: Element>(
        &self,
        device: &Device,
        start: usize,
        count: usize,
    ) -> Result<Buffer<E>> {
        let size = size_of::<E>();
        assert!(self.dense(), "the array is strided or unaligned");
        assert!((start + count) * size <= self.len() * self.size, "the array is too short");
        // SAFETY: The capsule keeps these bytes alive, and the rest is passed on to the caller.
        Ok(unsafe { device.borrow_cuda((self.view.address + start * size) as u64, count) }?)
    }
}

/// Runs `work` without the GIL, and waits for whatever it has launched, even if it fails.
pub fn finish<T: Send>(
    py: Python<'_>,
    device: &Device,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    call::detached(py, || {
        let outcome = call::guarded(work);
        let waited = device.synchronize();
        outcome.and_then(|value| Ok(waited.map(|()| value)?))
    })
}
