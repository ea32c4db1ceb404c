//! A dense array in main memory or on a GPU, lent to the core.

use crate::devices::Choice;
use crate::dlpack::{CudaArray, finish};
use crate::error::{Error, Result};
use crate::math::{TINY, address};
use numpy::PyUntypedArray;
use numpy::prelude::*;
use pyo3::prelude::*;
use samebits::{Buffer, Device, Element, Sink, Source};

/// A call's `device=` and `threads=`.
pub type Options = (Option<String>, Option<i64>);

/// An argument's memory. The caller's frame keeps it alive.
pub enum Dense {
    Host { address: usize, bytes: usize },
    Cuda(Py<CudaArray>),
}

impl FromPyObject<'_, '_> for Dense {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let Ok(array) = object.cast::<PyUntypedArray>() else {
            return Ok(Self::Cuda(object.extract()?));
        };
        if !array.is_c_contiguous() {
            return Err(Error::value("the array is not dense").into());
        }
        let bytes = array.len() * array.dtype().itemsize();
        Ok(Self::Host { address: address(&array).expose_provenance(), bytes })
    }
}

/// The elements of a [`Dense`].
pub enum Lent<E: Element> {
    Host(*mut [E]),
    Cuda(Buffer<E>),
}

impl Dense {
    pub fn bytes(&self) -> usize {
        match self {
            Self::Host { bytes, .. } => *bytes,
            Self::Cuda(array) => array.get().len() * array.get().size,
        }
    }

    /// The device for a call whose largest array this is, and that has so many operations for each
    /// pass over its arrays. Only many more than their elements repay the copies to a GPU.
    pub fn device(&self, py: Python<'_>, options: Options, operations: f64) -> Result<Device> {
        let choice = Choice::new(options.0.as_deref(), options.1)?;
        match self {
            Self::Cuda(array) => array.get().device(py),
            _ if self.bytes().max(operations as usize) < 4 * TINY => {
                choice.serial_by_default().open(py, 0.0)
            }
            _ => choice.open(py, operations),
        }
    }

    /// Runs `work` on that device, without the GIL, and waits for it.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        options: Options,
        work: impl FnOnce(&Device) -> Result<T> + Send,
    ) -> Result<T> {
        let device = self.device(py, options, 0.0)?;
        finish(py, &device, || work(&device))
    }

    /// # Safety
    /// The result must not outlive the call from Python, and `device` must be synchronised before
    /// that returns. An array that is written must be writable, and overlap no other.
    pub unsafe fn lend<E: Element>(&self, device: &Device) -> Result<Lent<E>> {
        let len = self.bytes() / size_of::<E>();
        let first = match self {
            _ if len == 0 => std::ptr::dangling_mut(),
            Self::Host { address, .. } => std::ptr::with_exposed_provenance_mut::<E>(*address),
            Self::Cuda(array) => {
                // SAFETY: passed on to the caller.
                return Ok(Lent::Cuda(unsafe { array.get().borrow(device, 0, len) }?));
            }
        };
        assert!(first.is_aligned());
        Ok(Lent::Host(std::ptr::slice_from_raw_parts_mut(first, len)))
    }
}

impl<E: Element> Lent<E> {
    pub fn source(&self) -> Source<'_, E> {
        match self {
            // SAFETY: see `Dense::lend`.
            Self::Host(elements) => Source::Slice(unsafe { &**elements }),
            Self::Cuda(buffer) => Source::Buffer(buffer),
        }
    }

    pub fn sink(&mut self) -> Sink<'_, E> {
        match self {
            // SAFETY: see `Dense::lend`.
            Self::Host(elements) => Sink::Slice(unsafe { &mut **elements }),
            Self::Cuda(buffer) => Sink::Buffer(buffer),
        }
    }
}

/// Lends `$array` for the rest of the statement, or of the block if it is bound.
macro_rules! lend {
    ($array:expr, $device:expr) => {
        // SAFETY: each caller works inside `finish`, and `Place` has checked what is written.
        unsafe { $array.lend($device) }?
    };
}
pub(super) use lend;
