//! NumPy's iterator. It broadcasts, allocates the results, and copies a chunk at a time of whatever
//! is strided, unaligned, byte-swapped or of another type. Anything else is used where it lies.

use super::Few;
use super::chunks::{COPIED, Order, Source, Target};
use crate::error::{Error, Result};
use numpy::npyffi::{NPY_CASTING, NPY_ORDER, NpyIter, PY_ARRAY_API as API, flags::*};
use numpy::prelude::*;
use pyo3::prelude::*;
use std::ptr::null_mut;
use std::slice::from_raw_parts;

/// The outputs are complete once it is dropped.
pub struct NdIter<'py> {
    py: Python<'py>,
    iterator: *mut NpyIter,
    operands: usize,
}

impl<'py> NdIter<'py> {
    pub fn new(
        py: Python<'py>,
        inputs: &[Source<'py>],
        outputs: &[Target<'py>],
        order: Order,
    ) -> Result<Self> {
        let each =
            NPY_ITER_NBO | NPY_ITER_ALIGNED | NPY_ITER_CONTIG | NPY_ITER_OVERLAP_ASSUME_ELEMENTWISE;
        let read = each | NPY_ITER_READONLY;
        let write = each
            | NPY_ITER_WRITEONLY
            | NPY_ITER_ALLOCATE
            | NPY_ITER_NO_SUBTYPE
            | NPY_ITER_NO_BROADCAST;
        let all = NPY_ITER_EXTERNAL_LOOP
            | NPY_ITER_BUFFERED
            | NPY_ITER_GROWINNER
            | NPY_ITER_ZEROSIZE_OK
            | NPY_ITER_COPY_IF_OVERLAP;
        let operands = (inputs.iter().map(|(array, descr)| (Some(array), descr, read)))
            .chain(outputs.iter().map(|(array, descr)| (array.as_ref(), descr, write)));
        let (mut arrays, mut descrs, mut flags): (Few<_>, Few<_>, Few<_>) = operands
            .map(|(array, descr, flags)| {
                let array = array.map_or(null_mut(), |array| array.as_array_ptr());
                (array, descr.as_dtype_ptr(), flags)
            })
            .collect();
        let order = match order {
            Order::Any => NPY_ORDER::NPY_KEEPORDER,
            Order::RowMajor => NPY_ORDER::NPY_CORDER,
        };
        // SAFETY: The lists have one entry for each operand. The iterator takes its own references.
        let iterator = unsafe {
            API.NpyIter_AdvancedNew(
                py,
                arrays.len() as _,
                arrays.as_mut_ptr(),
                all,
                order,
                NPY_CASTING::NPY_UNSAFE_CASTING,
                flags.as_mut_ptr(),
                descrs.as_mut_ptr(),
                -1,
                null_mut(),
                null_mut(),
                COPIED as _,
            )
        };
        if iterator.is_null() {
            return Err(PyErr::fetch(py).into());
        }
        Ok(Self { py, iterator, operands: arrays.len() })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        // SAFETY: The iterator is alive.
        unsafe { API.NpyIter_GetIterSize(self.py, self.iterator) as usize }
    }

    /// The inputs, and then the outputs.
    pub fn operands(&self) -> impl Iterator<Item = Bound<'py, PyAny>> {
        // SAFETY: The iterator holds an array for each operand.
        unsafe {
            let arrays = API.NpyIter_GetOperandArray(self.py, self.iterator);
            let arrays = from_raw_parts(arrays, self.operands).iter();
            arrays.map(|array| Bound::from_borrowed_ptr(self.py, array.cast()))
        }
    }

    /// It must not be empty.
    pub fn cursor(&mut self) -> Result<Cursor<'_>> {
        let (py, iterator) = (self.py, self.iterator);
        // SAFETY: The iterator outlives the cursor, and has an external loop.
        unsafe {
            let advance = API.NpyIter_GetIterNext(py, iterator, null_mut());
            Ok(Cursor {
                iterator,
                advance: advance.ok_or_else(|| PyErr::fetch(py))?,
                addresses: API.NpyIter_GetDataPtrArray(py, iterator).cast(),
                strides: API.NpyIter_GetInnerStrideArray(py, iterator),
                count: API.NpyIter_GetInnerLoopSizePtr(py, iterator),
                operands: &self.operands,
            })
        }
    }

    /// Ends it early. Only while an exception is set does NumPy refrain from copying its buffers,
    /// with elements that were never computed, to the outputs.
    pub fn abandon(self, error: Error) -> Error {
        let py = self.py;
        PyErr::from(error).restore(py);
        drop(self);
        PyErr::fetch(py).into()
    }
}

impl Drop for NdIter<'_> {
    fn drop(&mut self) {
        // SAFETY: Nothing uses it after this. It writes back the copy of an overlapping output, which
        // has the same numeric type, and so cannot fail.
        unsafe { API.NpyIter_Deallocate(self.py, self.iterator) };
    }
}

/// The part of an iterator that works without the GIL, as it does for numeric types.
pub struct Cursor<'a> {
    iterator: *mut NpyIter,
    advance: unsafe extern "C" fn(*mut NpyIter) -> std::ffi::c_int,
    addresses: *const *mut u8,
    strides: *const isize,
    count: *const isize,
    operands: &'a usize,
}

// SAFETY: It never leaves its thread; `detach` asks for this to keep Python's objects out.
unsafe impl Send for Cursor<'_> {}

impl Cursor<'_> {
    /// The elements in the current chunk, and each operand's address and stride.
    pub fn chunk(&self) -> (usize, &[*mut u8], &[isize]) {
        let len = *self.operands;
        // SAFETY: The iterator keeps these up to date, and changes them only in `advance`.
        unsafe {
            (
                *self.count as usize,
                from_raw_parts(self.addresses, len),
                from_raw_parts(self.strides, len),
            )
        }
    }

    /// Whether there is another chunk.
    pub fn advance(&mut self) -> bool {
        // SAFETY: This is the iterator's own function.
        unsafe { (self.advance)(self.iterator) != 0 }
    }
}
