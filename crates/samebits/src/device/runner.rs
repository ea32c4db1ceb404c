//! Runs any range of a launch's elements on the calling thread, whatever the kernel's form.
//!
//! Kernels take only records that lie one after another, in whole vectors. Others go through copies
//! that stay in the cache: a short run of a strided array, and the last, partial vector of each run.

use super::interrupt::Interrupt;
use super::layout::{Ends, Layout};
use super::slot::{Access, Shape, Slot};
use super::vectors::pad;
use crate::compiled::{CpuBinding, Span, Vectorized};
use crate::cpu::{LiveLanes, with_standard_floats};
use crate::routine::Routine;
use crate::signature::Binding;
use samebits_ir::Part;
use std::ops::Range;
use std::sync::Arc;

/// The most elements of a strided array that are copied at once.
const COPIED: usize = 1 << 10;
/// A run ends with a strided array's row if that is this long, and can then often be read in place.
const LONG_ROW: usize = 256;
/// The elements between two polls of the interrupt.
const POLLED: usize = 1 << 15;

/// A kernel as a CPU runs it.
pub(super) enum Engine {
    Vectorized(Vectorized),
    Routine(Arc<Routine>),
}

/// A slot with a record for each element.
struct Stream<'a> {
    slot: usize,
    size: usize,
    access: Access,
    source: Source<'a>,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Dense,
    Strided(&'a Layout),
    /// The result of this number, whose place is given with each range.
    Captured(usize),
}

/// A kernel with its arguments. Any number of threads may run it at once.
pub(crate) struct Runner<'a> {
    engine: Engine,
    columns: usize,
    bindings: Vec<CpuBinding>,
    /// The bits of a routine's parameters.
    arguments: Vec<u64>,
    streams: Vec<Stream<'a>>,
    interrupt: Option<&'a Interrupt>,
}

// SAFETY: the bindings point at plain data, and each element is written by one thread alone.
unsafe impl Sync for Runner<'_> {}

/// What changes from run to run.
struct Cursor {
    /// A stream's address is that of the run's first element.
    bindings: Vec<CpuBinding>,
    arguments: Vec<u64>,
}

impl<'a> Runner<'a> {
    /// `results` has the bytes in a record of each output that has no slot.
    ///
    /// # Safety
    /// `slots` and then `results` must suit `engine`. The slots must be in host memory and fit `shape`.
    pub(super) unsafe fn new(
        engine: Engine,
        shape: Shape,
        slots: &'a mut [Slot<'_>],
        results: &[usize],
        interrupt: Option<&'a Interrupt>,
    ) -> Self {
        let unbound = Binding { address: std::ptr::null_mut(), count: 0, shared: false };
        let bind = |slot: &mut Slot<'_>| Binding {
            address: slot.host_address(),
            count: slot.count(),
            shared: matches!(slot, Slot::Shared(_)),
        };
        let bindings: Vec<_> =
            slots.iter_mut().map(bind).chain(results.iter().map(|_| unbound)).collect();
        let slots = &*slots;
        let given = slots.iter().enumerate().filter_map(|(slot, given)| match *given {
            Slot::Each { size, access, .. } => {
                Some(Stream { slot, size, access, source: Source::Dense })
            }
            Slot::Strided { size, access, ref layout, .. } => {
                Some(Stream { slot, size, access, source: Source::Strided(layout) })
            }
            _ => None,
        });
        let captured = results.iter().enumerate().map(|(number, &size)| {
            let (slot, source) = (slots.len() + number, Source::Captured(number));
            Stream { slot, size, access: Access::Write, source }
        });
        let parameters = match &engine {
            Engine::Vectorized(_) => &[][..],
            Engine::Routine(routine) => &routine.parameters,
        };
        let arguments = parameters.iter().map(|parameter| {
            let value = slots.get(parameter.slot).and_then(|slot| slot.value(parameter));
            value.unwrap_or_else(|| bindings[parameter.slot].address.expose_provenance() as u64)
        });
        let (arguments, streams) = (arguments.collect(), given.chain(captured).collect());
        Self { engine, columns: shape.columns, bindings, arguments, streams, interrupt }
    }

    /// Computes these elements, and writes the results that have no slot from each of `results` on.
    /// After an interrupt some are left unwritten.
    ///
    /// # Safety
    /// The elements must lie in the shape, and no other thread may run them meanwhile if the kernel
    /// writes a slot. Each of `results` must have room for their records.
    pub(crate) unsafe fn run(&self, elements: Range<usize>, results: &[*mut u8]) {
        let mut cursor =
            Cursor { bindings: self.bindings.clone(), arguments: self.arguments.clone() };
        let strided = || {
            self.streams.iter().filter_map(|stream| match stream.source {
                Source::Strided(layout) => Some((stream, layout)),
                _ => None,
            })
        };
        let most = elements.len().min(if strided().next().is_some() { COPIED } else { POLLED });
        let lines = |stream: &Stream<'_>| (most * stream.size).div_ceil(size_of::<Line>());
        let mut copies = Vec::<Line>::with_capacity(strided().map(|(s, _)| lines(s)).sum());
        let mut written = Vec::new();
        let mut first = elements.start;
        with_standard_floats(|| {
            while first < elements.end && !self.is_stopped() {
                let rows = strided().map(|(_, layout)| layout.row().0).filter(|&n| n >= LONG_ROW);
                let len = (rows.chain([self.columns]).map(|extent| extent - first % extent))
                    .fold(most.min(elements.end - first), usize::min);
                let mut copy = copies.as_mut_ptr();
                for stream @ &Stream { slot, size, access, source } in &self.streams {
                    let array = self.bindings[slot].address;
                    cursor.bindings[slot].address = match source {
                        Source::Dense => array.wrapping_add(first * size),
                        Source::Captured(number) => {
                            results[number].wrapping_add((first - elements.start) * size)
                        }
                        Source::Strided(layout)
                            if layout.row().1 == size as isize && layout.row().0 >= LONG_ROW =>
                        {
                            array.wrapping_add(layout.place(first))
                        }
                        Source::Strided(layout) => {
                            let ends = Ends { array, dense: copy.cast(), back: false };
                            copy = copy.wrapping_add(lines(stream));
                            if access != Access::Write {
                                // SAFETY: the slot has these elements, and the copy has room for them.
                                unsafe { layout.copy(ends, size, first, len) };
                            }
                            if access != Access::Read {
                                written.push((layout, Ends { back: true, ..ends }, size));
                            }
                            ends.dense
                        }
                    };
                }
                // SAFETY: each stream's address now starts `len` records, which lie in one row. The
                // copies hold those of their slots.
                unsafe {
                    self.run_dense(&mut cursor, first, len);
                    for (layout, ends, size) in written.drain(..).filter(|_| !self.is_stopped()) {
                        layout.copy(ends, size, first, len);
                    }
                }
                if first / POLLED != (first + len) / POLLED {
                    self.poll();
                }
                first += len;
            }
        });
    }

    fn is_stopped(&self) -> bool {
        self.interrupt.is_some_and(Interrupt::is_stopped)
    }

    fn poll(&self) -> bool {
        self.interrupt.is_some_and(Interrupt::poll)
    }

    /// # Safety
    /// Each stream's address must start `len` records, and the elements must lie in one row.
    unsafe fn run_dense(&self, cursor: &mut Cursor, first: usize, len: usize) {
        let lanes = match &self.engine {
            Engine::Vectorized(kernel) => kernel.lanes,
            Engine::Routine(routine) => routine.lanes(),
        };
        let (whole, rest) = (len - len % lanes, len % lanes);
        if whole > 0 {
            // SAFETY: passed on to the caller.
            unsafe { self.run_vectors(cursor, first, whole) };
        }
        if rest == 0 {
            return;
        }
        let mut copies = vec![0u8; self.streams.iter().map(|stream| stream.size * lanes).sum()];
        let (mut copy, mut written) = (copies.as_mut_ptr(), Vec::new());
        // SAFETY: `rest` records follow each original, and each copy has room for a whole vector.
        unsafe {
            for &Stream { slot, size, access, .. } in &self.streams {
                let address = &mut cursor.bindings[slot].address;
                let original = std::mem::replace(address, copy).add(whole * size);
                if access != Access::Write {
                    pad(original, copy, size, [rest, lanes]);
                }
                if access != Access::Read {
                    written.push((copy, original, rest * size));
                }
                copy = copy.add(lanes * size);
            }
            self.run_vectors(cursor, first + whole, rest);
            for (copy, original, bytes) in written.into_iter().filter(|_| !self.is_stopped()) {
                original.copy_from_nonoverlapping(copy, bytes);
            }
        }
    }

    /// # Safety
    /// As for [`run_dense`](Self::run_dense), but up to the end of the last vector.
    unsafe fn run_vectors(&self, cursor: &mut Cursor, first: usize, len: usize) {
        let place = [first / self.columns, first % self.columns, self.columns, len];
        let place @ [row, first_column, columns, _] = place.map(|number| number as u32);
        match &self.engine {
            Engine::Vectorized(kernel) => {
                let vectors = len.div_ceil(kernel.lanes) as u32;
                let _live = LiveLanes::first(len.min(kernel.lanes));
                let span = Span { row, first_column, columns, first_record: 0, vectors };
                // SAFETY: passed on to the caller.
                unsafe { (kernel.run)(&cursor.bindings, span) };
            }
            Engine::Routine(routine) => {
                // A program counts records from the launch's first element.
                for (argument, parameter) in cursor.arguments.iter_mut().zip(&routine.parameters) {
                    let is_its = |stream: &&Stream<'_>| stream.slot == parameter.slot;
                    if let (Part::Address, Some(stream)) =
                        (parameter.part, self.streams.iter().find(is_its))
                    {
                        let address = cursor.bindings[stream.slot].address.expose_provenance();
                        *argument = address.wrapping_sub(first * stream.size) as u64;
                    }
                }
                // SAFETY: passed on to the caller.
                unsafe { routine.run(&cursor.arguments, place, &|| self.poll()) };
            }
        }
    }
}

#[repr(C, align(64))]
struct Line([u8; 64]);
