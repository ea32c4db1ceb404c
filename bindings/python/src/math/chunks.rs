//! Arrays of any layout and type as contiguous slices, of which no `&mut` overlaps another.

use super::Few;
use super::iterator::{Cursor, NdIter};
use super::ndarray::{Array, Descr, address, as_array, empty_like};
use crate::call;
use crate::error::Result;
use numpy::prelude::*;
use pyo3::prelude::*;
use std::ops::Range;

/// The elements that are copied at once: enough for several threads, and few enough for a cache.
pub const COPIED: usize = 1 << 17;
/// The most elements in any chunk, so that a launch takes it and Ctrl-C does not wait long.
pub const IN_PLACE: usize = 1 << 25;
/// For fewer elements, taking the GIL back or waking a thread could cost far more than the work.
pub const TINY: usize = 256;

/// An input, and the numeric type of its chunks.
pub type Source<'py> = (Array<'py>, Descr<'py>);
/// The same for an output, which is allocated if it is missing.
pub type Target<'py> = (Option<Array<'py>>, Descr<'py>);
type Body<'a> = dyn FnMut(&[&[u8]], &mut [&mut [u8]]) -> Result<()> + Send + 'a;

pub enum Order {
    /// Whichever follows the memory.
    Any,
    RowMajor,
}

/// Broadcasts the arrays, gives `body` their chunks, and returns the outputs. These may overlap
/// inputs in any way, but not each other. The GIL is kept only for tiny arrays, if `body` is `quick`.
/// A chunk has at most `longest` elements.
pub fn for_each<'py>(
    inputs: &[Source<'py>],
    outputs: &[Target<'py>],
    order: Order,
    quick: bool,
    longest: usize,
    body: &mut Body<'_>,
) -> Result<Few<Bound<'py, PyAny>>> {
    let first = &inputs[0].0;
    let descrs =
        inputs.iter().map(|(_, descr)| descr).chain(outputs.iter().map(|(_, descr)| descr));
    let sizes: Few<_> = descrs.map(|descr| descr.itemsize()).collect();
    let is_ready = |array: &Array<'_>, descr: &Descr<'_>| {
        let fits = array.dtype().is(descr) && array.shape() == first.shape();
        fits && array.is_c_contiguous() && array.is_aligned()
    };
    // Making an iterator would be a third of such a call's time.
    if quick
        && (1..TINY).contains(&first.len())
        && inputs.iter().all(|(array, descr)| is_ready(array, descr))
        && outputs.iter().all(|(array, descr)| array.as_ref().is_none_or(|a| is_ready(a, descr)))
    {
        let mut results = Few::new();
        for (array, descr) in outputs {
            results.push(array.clone().map_or_else(|| empty_like(first, descr), Ok)?);
        }
        let addresses: Few<_> =
            inputs.iter().map(|(array, _)| array).chain(&results).map(address).collect();
        let chunk = Chunk { addresses: &addresses, sizes: &sizes, inputs: inputs.len() };
        // SAFETY: Each array has that many elements of its size, one after another.
        unsafe { chunk.visit(0..first.len(), &mut Default::default(), body) }?;
        return Ok(results.into_iter().map(Bound::into_any).collect());
    }

    // In older NumPy, such as 2.0, the iterator gives a null address for a lone scalar that it casts.
    if let ([(scalar, descr)], []) = (inputs, outputs)
        && scalar.ndim() == 0
    {
        let row = as_array(&scalar.call_method1("reshape", (1,))?)?;
        return for_each(&[(row, descr.clone())], outputs, order, quick, longest, body);
    }

    let mut iterator = NdIter::new(first.py(), inputs, outputs, order)?;
    // The iterator may hold a copy in place of an output that was given.
    let result =
        |((given, _), held): (&Target<'py>, _)| given.clone().map_or(held, Bound::into_any);
    let results = outputs.iter().zip(iterator.operands().skip(inputs.len())).map(result).collect();
    let (len, inputs) = (iterator.len(), inputs.len());
    if len > 0 {
        let cursor = iterator.cursor()?;
        let walked = match quick && len < TINY {
            true => walk(cursor, &sizes, inputs, longest, body),
            false => call::detached(first.py(), || {
                let mut check = call::signal_checks();
                walk(cursor, &sizes, inputs, longest, &mut |inputs, outputs| {
                    check()?;
                    body(inputs, outputs)
                })
            }),
        };
        walked.map_err(|error| iterator.abandon(error))?;
    }
    Ok(results)
}

fn walk(
    mut cursor: Cursor<'_>,
    sizes: &[usize],
    inputs: usize,
    longest: usize,
    body: &mut Body<'_>,
) -> Result<()> {
    let mut copies = Default::default();
    loop {
        let (count, addresses, strides) = cursor.chunk();
        let dense = strides.iter().zip(sizes).all(|(&stride, &size)| stride == size as isize);
        assert!(dense || count == 1, "NumPy's iterator gave a strided chunk");
        assert!(!addresses.iter().any(|at| at.is_null()), "NumPy's iterator gave no chunk");
        let chunk = Chunk { addresses, sizes, inputs };
        let aliased = (0..inputs).any(|input| chunk.is_written(input, 0..count));
        // The iterator has left no overlap but that of an element with its own result.
        let step = if aliased { COPIED.min(longest) } else { longest };
        for start in (0..count).step_by(step) {
            // SAFETY: The chunk is dense, and lies in arrays or buffers that the iterator holds.
            unsafe { chunk.visit(start..count.min(start + step), &mut copies, body) }?;
        }
        if !cursor.advance() {
            return Ok(());
        }
    }
}

/// The address and element size of each input, and then of each output.
struct Chunk<'a> {
    addresses: &'a [*mut u8],
    sizes: &'a [usize],
    inputs: usize,
}

impl Chunk<'_> {
    fn bytes(&self, operand: usize, elements: Range<usize>) -> Range<*mut u8> {
        let (first, size) = (self.addresses[operand], self.sizes[operand]);
        first.wrapping_add(elements.start * size)..first.wrapping_add(elements.end * size)
    }

    /// Whether an output other than this operand shares any of its bytes.
    fn is_written(&self, operand: usize, elements: Range<usize>) -> bool {
        let own = self.bytes(operand, elements.clone());
        let others = (self.inputs..self.sizes.len()).filter(|&output| output != operand);
        let mut written = others.map(|output| self.bytes(output, elements.clone()));
        written.any(|other| own.start < other.end && other.start < own.end)
    }

    /// An input that is also an output goes by way of `copies`.
    ///
    /// # Safety
    /// These elements of each operand must be in live memory, which is writable for an output.
    unsafe fn visit(
        &self,
        elements: Range<usize>,
        copies: &mut Vec<Vec<u64>>,
        body: &mut Body<'_>,
    ) -> Result<()> {
        let raw = |operand| {
            let first = self.bytes(operand, elements.clone()).start;
            std::ptr::slice_from_raw_parts_mut(first, elements.len() * self.sizes[operand])
        };
        if (0..self.inputs).any(|input| self.is_written(input, elements.clone())) {
            copies.resize(self.inputs, Vec::new());
        }
        let mut copies = copies.iter_mut();
        let input = |input| {
            // SAFETY: If an output shares these bytes, this slice is gone before that one is made.
            let bytes = unsafe { &*raw(input) };
            if !self.is_written(input, elements.clone()) {
                return bytes;
            }
            let copy = copies.next().expect("there is one for each input");
            copy.resize(bytes.len().div_ceil(8), 0);
            let copy = &mut bytemuck::cast_slice_mut(copy)[..bytes.len()];
            copy.copy_from_slice(bytes);
            copy
        };
        let output = |output| {
            assert!(!self.is_written(output, elements.clone()), "the outputs overlap");
            // SAFETY: No other slice covers these bytes.
            unsafe { &mut *raw(output) }
        };
        let inputs: Few<_> = (0..self.inputs).map(input).collect();
        let mut outputs: Few<_> = (self.inputs..self.sizes.len()).map(output).collect();
        body(&inputs, &mut outputs)
    }
}
