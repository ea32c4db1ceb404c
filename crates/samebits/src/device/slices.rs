//! Parts of buffers.
//!
//! On a CPU a part is a plain slice, and under CUDA an address. OpenCL can name only parts that start at
//! coarse boundaries, so there a part that does not start the buffer is a copy.

use super::buffer::Buffer;
use super::storage::Bytes;
use crate::{Element, Error, Result};
use std::ops::{Bound, Range, RangeBounds};

/// A part of a [`Buffer`]. A reference to it is an argument wherever one to a buffer is.
pub struct BufferSlice<'a, E: Element>(pub(crate) Part<&'a [E], E>);

/// A part of a [`Buffer`] that a launch may write. A `&mut` to it is an argument or a target wherever
/// one to a buffer is, but it keeps its length.
pub struct BufferSliceMut<'a, E: Element> {
    pub(crate) part: Part<&'a mut [E], E>,
    /// If the part is a copy: the buffer to copy it back to, and the byte at which it starts there.
    original: Option<(&'a mut Buffer<E>, usize)>,
    bytes: usize,
}

pub(crate) enum Part<S, E: Element> {
    Host(S),
    Gpu(Buffer<E>),
}

impl<E: Element> Buffer<E> {
    /// The elements in `range`, which must lie within the buffer.
    ///
    /// On an OpenCL device, a slice that does not start at 0 is a copy within the device.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<BufferSlice<'_, E>> {
        let range = self.within(range)?;
        Ok(BufferSlice(match self.on_gpu(range.clone())? {
            Some((part, _)) => Part::Gpu(part),
            None => Part::Host(self.on_host().map_or(&[], |all| &all[range])),
        }))
    }

    /// The same, for writing. OpenCL's copy is written back when the slice is dropped.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<BufferSliceMut<'_, E>> {
        let range = self.within(range)?;
        let [start, bytes] = [range.start, range.len()].map(|len| len * size_of::<E>());
        let (part, original) = match self.on_gpu(range.clone())? {
            Some((part, is_copy)) => (Part::Gpu(part), is_copy.then_some((self, start))),
            None => {
                (Part::Host(self.on_host_mut().map_or(&mut [][..], |all| &mut all[range])), None)
            }
        };
        Ok(BufferSliceMut { part, original, bytes })
    }

    fn within(&self, range: impl RangeBounds<usize>) -> Result<Range<usize>> {
        let start = match range.start_bound() {
            Bound::Included(&start) => start,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.len(),
        };
        match start <= end && end <= self.len() {
            true => Ok(start..end),
            false => Err(Error::SliceRange { start, end, len: self.len() }),
        }
    }

    /// A buffer of these elements, and whether they were copied. `None` on a CPU, or if there are none.
    fn on_gpu(&self, range: Range<usize>) -> Result<Option<(Self, bool)>> {
        let [start, bytes] = [range.start, range.len()].map(|len| len * size_of::<E>());
        let Some(memory) = self.storage.gpu_memory().filter(|_| bytes > 0) else { return Ok(None) };
        let (memory, is_copy) = match memory.part(start, bytes) {
            Some(part) => (part, false),
            None => (memory.copy(start, bytes)?, true),
        };
        let mut part = self.with_memory(memory, range.len());
        part.is_part = true;
        Ok(Some((part, is_copy)))
    }
}

impl<E: Element> BufferSlice<'_, E> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        match &self.0 {
            Part::Host(slice) => slice.len(),
            Part::Gpu(buffer) => buffer.len(),
        }
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A copy of the elements.
    pub fn to_vec(&self) -> Result<Vec<E>> {
        match &self.0 {
            Part::Host(slice) => Ok(slice.to_vec()),
            Part::Gpu(buffer) => buffer.to_vec(),
        }
    }
}

impl<E: Element> BufferSliceMut<'_, E> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        match &self.part {
            Part::Host(slice) => slice.len(),
            Part::Gpu(buffer) => buffer.len(),
        }
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Replaces the elements by as many others.
    pub fn write(&mut self, elements: &[E]) -> Result<()> {
        if elements.len() != self.len() {
            return Err(Error::SliceLength { len: self.len(), wanted: elements.len() });
        }
        match &mut self.part {
            Part::Host(slice) => slice.copy_from_slice(elements),
            Part::Gpu(buffer) => buffer.write(elements)?,
        }
        Ok(())
    }
}

impl<E: Element> Drop for BufferSliceMut<'_, E> {
    fn drop(&mut self) {
        if let (Some((original, start)), Part::Gpu(copy)) = (&mut self.original, &self.part)
            && let Bytes::Gpu(to) = &mut original.storage.bytes
            && let Some(from) = copy.storage.gpu_memory()
        {
            // Both memories exist, so this fails only with the device, as later calls then do.
            let _ = to.copy_from(*start, from, 0, self.bytes.min(from.bytes));
        }
    }
}
