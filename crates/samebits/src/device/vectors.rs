//! Runs a compiled kernel over vectors, and finishes each row's last, partial one.

use super::slot::{Access, Shape, Slot};
use crate::compiled::{CpuBinding, Span, Vectorized};
use crate::cpu::{LiveLanes, with_standard_floats};
use crate::signature::Binding;
use std::ops::Range;

/// A slot that holds one record for each element.
struct Stream {
    slot: usize,
    size: usize,
    written: bool,
}

/// A launch as vectors, numbered through all rows.
pub struct Vectors {
    kernel: Vectorized,
    shape: Shape,
    bindings: Vec<CpuBinding>,
    streams: Vec<Stream>,
}

// SAFETY: the bindings point at plain data, and each element is written by one thread alone.
unsafe impl Sync for Vectors {}

impl Vectors {
    /// # Safety
    /// `slots` must suit `kernel`, fit `shape` and outlive this. Only the shape's vectors may be
    /// run, and none by two threads.
    pub unsafe fn new(kernel: Vectorized, shape: Shape, slots: &mut [Slot<'_>]) -> Self {
        let mut streams = Vec::new();
        let bindings = (slots.iter_mut().enumerate())
            .map(|(number, slot)| {
                if let Slot::Each { size, access, .. } = *slot {
                    let written = access != Access::Read;
                    streams.push(Stream { slot: number, size, written });
                }
                Binding {
                    address: slot.host_address(),
                    count: slot.count(),
                    shared: matches!(slot, Slot::Shared(_)),
                }
            })
            .collect();
        Self { kernel, shape, bindings, streams }
    }

    pub fn count(&self) -> usize {
        self.shape.rows * self.vectors_per_row()
    }

    fn vectors_per_row(&self) -> usize {
        self.shape.columns.div_ceil(self.kernel.lanes)
    }

    pub fn run(&self, mut vectors: Range<usize>) {
        let (lanes, columns) = (self.kernel.lanes, self.shape.columns);
        let per_row = self.vectors_per_row();
        with_standard_floats(|| {
            while !vectors.is_empty() {
                let (row, first) = (vectors.start / per_row, vectors.start % per_row);
                let whole = (columns / lanes - first).min(vectors.len());
                let span = Span {
                    row: row as u32,
                    first_column: (first * lanes) as u32,
                    columns: columns as u32,
                    first_record: (row * columns + first * lanes) as u32,
                    vectors: whole.max(1) as u32,
                };
                let _live = LiveLanes::first(if whole == 0 { columns % lanes } else { lanes });
                match whole {
                    0 if !self.streams.is_empty() => self.run_partial(span, columns % lanes),
                    // SAFETY: the span lies within the shape, which the slots fit. Or else the kernel
                    // has no streams, and its spare lanes write nothing.
                    _ => unsafe { (self.kernel.run)(&self.bindings, span) },
                }
                vectors.start += span.vectors as usize;
            }
        });
    }

    /// Runs one vector on copies of its `count` elements.
    fn run_partial(&self, span: Span, count: usize) {
        let lanes = self.kernel.lanes;
        let mut copies = vec![0u8; self.streams.iter().map(|s| s.size * lanes).sum()];
        let mut bindings = self.bindings.clone();
        let original = |stream: &Stream| {
            let address = self.bindings[stream.slot].address;
            address.wrapping_add(span.first_record as usize * stream.size)
        };
        // SAFETY: `count` records follow each original, and each copy has room for a whole vector.
        unsafe {
            let mut copy = copies.as_mut_ptr();
            for stream in &self.streams {
                pad(original(stream), copy, stream.size, [count, lanes]);
                bindings[stream.slot].address = copy;
                copy = copy.add(lanes * stream.size);
            }
            (self.kernel.run)(&bindings, Span { first_record: 0, ..span });
            for stream in self.streams.iter().filter(|stream| stream.written) {
                let copy = bindings[stream.slot].address;
                copy.copy_to_nonoverlapping(original(stream), count * stream.size);
            }
        }
    }
}

/// Copies `count` records of `size` bytes, and repeats them up to `lanes`. Zeros in the spare lanes could
/// take a rare branch that no element needs.
///
/// # Safety
/// `from` must have `count` records, which is from 1 to `lanes`, and `to` room for `lanes`.
pub(super) unsafe fn pad(
    from: *const u8,
    to: *mut u8,
    size: usize,
    [mut count, lanes]: [usize; 2],
) {
    // SAFETY: passed on to the caller.
    unsafe {
        to.copy_from_nonoverlapping(from, count * size);
        while count < lanes {
            let more = count.min(lanes - count);
            to.add(count * size).copy_from_nonoverlapping(to, more * size);
            count += more;
        }
    }
}
