//! Cuts a batch of products into pieces for a CPU's threads, and adds up their sections.

use super::method::Method;
use super::piece::{Piece, add_run, broadcast};
use super::tiles::STRIP;
use crate::cpu::{Host, with_standard_floats};
use crate::matmul::order::SECTION;
use crate::matmul::product::{Product, Strides};
use crate::{Device, Float};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// The cycles that repay another thread, and that pass between looks for an interrupt.
const GRAIN: usize = 1 << 16;
const POLLED: usize = 1 << 22;
/// With fewer units of work for each thread, the threads also divide the terms.
const UNITS_PER_THREAD: usize = 4;

/// A batch as units of work: for each matrix and each band of its columns, a strip of its rows.
struct Work<'a, T> {
    device: &'a Device,
    product: &'a Product,
    operands: [&'a [T]; 2],
    method: Method<T>,
    /// In a piece.
    most_strips: usize,
    /// The columns in a band.
    band: usize,
    bands: usize,
    strips: usize,
}

/// The start of a result, of which each thread writes its own units.
struct Results<T>(*mut T);

// SAFETY: no two threads are given the same unit.
unsafe impl<T> Sync for Results<T> {}

/// One thread's work since it last looked for an interrupt.
struct Progress<'a> {
    device: &'a Device,
    cost: usize,
    is_stopped: bool,
}

impl Progress<'_> {
    /// Whether to go on with work of this cost.
    fn allows(&mut self, cost: usize) -> bool {
        self.cost += cost;
        if self.cost > POLLED {
            (self.cost, self.is_stopped) = (0, self.device.is_interrupted());
        }
        !self.is_stopped
    }
}

/// The arrays have the lengths that `product` needs, in reals.
pub fn multiply<T: Float>(device: &Device, product: &Product, [a, b]: [&[T]; 2], out: &mut [T]) {
    assert_eq!(out.len(), product.len() * product.width);
    if product.k == 0 {
        return out.fill(T::zeroed());
    }
    let method = Method::choose(device.level().expect("this is a CPU"), product);
    let (most_strips, band) = method.largest_piece(product.width);
    let (bands, strips) = (product.n.div_ceil(band), product.m.div_ceil(STRIP));
    let work = Work { device, product, operands: [a, b], method, most_strips, band, bands, strips };
    let (units, sections) =
        (product.matrices() * bands * strips, product.terms().div_ceil(SECTION));
    let parts = if device.threads() == 1 { 1 } else { UNITS_PER_THREAD * device.threads() / units };
    let span = sections.div_ceil(parts.max(1)).next_power_of_two();
    let cost =
        method.cycles(product.m.min(STRIP), product.n.min(band) * product.width, product.terms());
    if span < sections && cost.saturating_mul(units) > GRAIN {
        return work.run_in_parts(units, [sections, span], out);
    }
    let results = &Results(out.as_mut_ptr());
    // SAFETY: the result's length was checked, and each unit is run once.
    device.share_by(units, GRAIN.div_ceil(cost), &|units| unsafe {
        work.run(units, 0..sections, results)
    });
}

impl<T: Float> Work<'_, T> {
    /// Gives each thread all of a small result, for `span` sections. A power of two is a whole subtree.
    fn run_in_parts(&self, units: usize, [sections, span]: [usize; 2], out: &mut [T]) {
        let (parts, len) = (sections.div_ceil(span), out.len());
        let sums = Mutex::new(vec![Vec::new(); parts]);
        self.device.share_by(parts, 1, &|parts| {
            for part in parts {
                let mut own = vec![T::zeroed(); len];
                let sections = part * span..sections.min((part + 1) * span);
                // SAFETY: this thread has a whole result of its own.
                unsafe { self.run(0..units, sections, &Results(own.as_mut_ptr())) };
                sums.lock().unwrap_or_else(PoisonError::into_inner)[part] = own;
            }
        });
        let mut sums = sums.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut leaf = |part: usize| std::mem::take(&mut sums[part]);
        out.copy_from_slice(&with_standard_floats(|| add_in_pairs(0..parts, &mut leaf)));
    }

    /// Writes the sums of these sections for these units.
    ///
    /// # Safety
    /// The units' elements of `results` must be writable.
    unsafe fn run(&self, mut units: Range<usize>, sections: Range<usize>, results: &Results<T>) {
        let &Product { m, n, k, width, a, b, .. } = self.product;
        let [a_strides, b_strides] = [a, b]
            .map(|Strides { outer, inner }| Strides { outer: outer * width, inner: inner * width });
        let (mut strip, bands_before) = (units.start % self.strips, units.start / self.strips);
        let (mut band, mut matrix) = (bands_before % self.bands, bands_before / self.bands);
        let mut progress = Progress { device: self.device, cost: 0, is_stopped: false };
        with_standard_floats(|| {
            while !units.is_empty() && !progress.is_stopped {
                let strips = (self.strips - strip).min(units.len()).min(self.most_strips);
                let (row, column) = (strip * STRIP, band * self.band);
                let [a_start, b_start] = self.product.starts(matrix);
                let piece = Piece {
                    a: self.operands[0].as_ptr().wrapping_add((a_start + row * a.outer) * width),
                    a_strides,
                    b: self.operands[1].as_ptr().wrapping_add((b_start + column * b.outer) * width),
                    b_strides,
                    sums: results.0.wrapping_add(((matrix * m + row) * n + column) * width),
                    stride: n * width,
                    rows: (strips * STRIP).min(m - row),
                    columns: self.band.min(n - column),
                    k,
                    width,
                };
                // SAFETY: the piece lies within the operands, and is these units of the results.
                unsafe { self.add_sections(&piece, sections.clone(), &mut progress) };
                (units.start, strip) = (units.start + strips, strip + strips);
                if strip == self.strips {
                    (strip, band) = (0, band + 1);
                }
                if band == self.bands {
                    (band, matrix) = (0, matrix + 1);
                }
            }
        });
    }

    /// # Safety
    /// The terms of `whole`, which has all sections, must be readable, and its sums writable.
    unsafe fn add_sections(
        &self,
        whole: &Piece<T>,
        sections: Range<usize>,
        progress: &mut Progress<'_>,
    ) {
        let mut add = |section: usize, sums, stride| {
            let span = SECTION >> (whole.width - 1);
            let piece = Piece { sums, stride, ..whole.terms(section * span, span) };
            let Piece { rows, columns, k, width, .. } = piece;
            if progress.allows(self.method.cycles(rows, columns * width, k * width)) {
                // SAFETY: passed on to the caller, or else `sums` is a new array of the piece's size.
                unsafe { self.method.run(&piece) };
            }
        };
        if sections.len() == 1 {
            return add(sections.start, whole.sums, whole.stride);
        }
        let stride = whole.columns * whole.width;
        let sums = add_in_pairs(sections, &mut |section| {
            let mut sums = vec![T::zeroed(); whole.rows * stride];
            add(section, sums.as_mut_ptr(), stride);
            sums
        });
        for (i, row) in sums.chunks(stride).enumerate() {
            // SAFETY: passed on to the caller.
            unsafe {
                whole.sums.add(i * whole.stride).copy_from_nonoverlapping(row.as_ptr(), stride)
            };
        }
    }
}

/// The sum of arrays of one length, over the tree of neighbouring pairs.
fn add_in_pairs<T: Float>(leaves: Range<usize>, leaf: &mut dyn FnMut(usize) -> Vec<T>) -> Vec<T> {
    if leaves.len() == 1 {
        return leaf(leaves.start);
    }
    let middle = leaves.start + leaves.len().next_power_of_two() / 2;
    let mut sums = add_in_pairs(leaves.start..middle, leaf);
    for (sum, other) in sums.iter_mut().zip(&add_in_pairs(middle..leaves.end, leaf)) {
        // SAFETY: both are references, and the host has one lane.
        unsafe { add_run::<T, Host, 1>(sum, broadcast(other), false) };
    }
    sums
}
