//! Another library's array on a CUDA device, seen through DLPack.

use crate::call;
use crate::devices::Choice;
use crate::error::{Error, Result};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyDict, PyTuple};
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
    _capsule: Py<PyCapsule>,
    ordinal: i32,
    address: u64,
    len: usize,
    /// The bytes in an element.
    pub size: usize,
    /// Whether it is contiguous in row-major order, and aligned as our kernels need.
    #[pyo3(get)]
    dense: bool,
    /// Whether the array would get what is written to each element: it is not read-only or a copy,
    /// and repeats no element.
    #[pyo3(get)]
    writable: bool,
    /// The first byte of any element, and the one after the last.
    #[pyo3(get)]
    span: (u64, u64),
}

#[pymethods]
impl CudaArray {
    #[new]
    pub fn new(array: &Bound<'_, PyAny>) -> Result<Self> {
        call::guarded(|| {
            let capsule = export(array)?;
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
        let address = tensor.data as u64 + tensor.byte_offset;
        let (mut len, mut dense) = (1, address.is_multiple_of(size as u64));
        let (mut first, mut last, mut repeats) = (0, 0, false);
        for axis in (0..tensor.ndim as usize).rev() {
            // SAFETY: Both have an entry for each axis.
            let (extent, stride) = unsafe {
                let stride = if tensor.strides.is_null() { len } else { *tensor.strides.add(axis) };
                (*tensor.shape.add(axis), stride)
            };
            dense &= extent == 1 || stride == len;
            repeats |= extent > 1 && stride == 0;
            len *= extent;
            // CuPy has divided negative strides as unsigned numbers. Wrapping restores their sign.
            let bytes = stride.wrapping_mul(size as i64);
            *(if bytes < 0 { &mut first } else { &mut last }) += bytes * (extent - 1);
        }
        let at = |offset: i64| address.wrapping_add_signed(offset);
        let span = if len == 0 { (0, 0) } else { (at(first), at(last + size as i64)) };
        let (dense, len) = (dense || len == 0, len as usize);
        let writable = len == 0 || !(repeats || flags & (READ_ONLY | IS_COPIED) != 0);
        Ok(Self { _capsule: capsule, ordinal, address, len, size, dense, writable, span })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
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
        assert!(self.dense, "the array is strided or unaligned");
        assert!((start + count) * size <= self.len * self.size, "the array is too short");
        // SAFETY: The capsule keeps these bytes alive, and the rest is passed on to the caller.
        Ok(unsafe { device.borrow_cuda(self.address + (start * size) as u64, count) }?)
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
