//! The launches of a product: one for the sums of its parts, and a few more to add those up.

use super::combine::{self, GROUP, Parts};
use super::plan::Plan;
use super::problem::{Form, Launch, VECTOR_BYTES};
use super::{chains, tiles};
use crate::device::{BlockLimits, Blocks, Slot};
use crate::launch::{reads, writes};
use crate::matmul::order::RUN;
use crate::matmul::product::Product;
use crate::trace::Block;
use crate::{Buffer, Device, Element, Float, Result};

/// `T` is the real type of `E`. The buffers are this device's, and the operands have their lengths.
pub fn multiply<E: Element, T: Float>(
    device: &Device,
    product: &Product,
    operands: [&Buffer<E>; 2],
    out: &mut Buffer<E>,
) -> Result<()> {
    multiply_by::<E, T>(
        device,
        product,
        Plan::choose(device, product, size_of::<T>()),
        operands,
        out,
    )
}

pub fn multiply_by<E: Element, T: Float>(
    device: &Device,
    product: &Product,
    plan: Plan,
    [a, b]: [&Buffer<E>; 2],
    out: &mut Buffer<E>,
) -> Result<()> {
    let limits = device.block_limits().expect("this is a GPU");
    let work = Work { device, product, plan, limits };
    let &Product { m, n, width, .. } = product;
    let (rows, parts) =
        (plan.tile.map_or(1, |tile| tile.size[0]), product.terms().div_ceil(plan.span));
    let (per_matrix, span) = (m.div_ceil(rows), plan.span / width);
    let strips = product.matrices() * per_matrix;
    let launch = |strips: std::ops::Range<usize>| {
        let element = |strip: usize| (strip / per_matrix * m + strip % per_matrix * rows) * n;
        Launch {
            elements: element(strips.start)..element(strips.end),
            strips,
            parts: parts.max(1),
            span,
        }
    };
    if parts <= 1 {
        out.set_len(product.len())?;
        // SAFETY: the arrays have the product's lengths.
        return unsafe {
            work.sum_parts::<T>(&launch(0..strips), [reads(a), reads(b), writes(out)])
        };
    }
    let strip_len = rows.min(m) * n;
    let launches = strips.div_ceil((plan.room / (strip_len * parts * size_of::<E>())).max(1));
    let at_once = strips.div_ceil(launches);
    let room = |parts: usize| device.scratch::<E>(at_once * strip_len * parts);
    let (mut sums, mut groups) =
        (room(parts)?, room(if parts > GROUP { parts.div_ceil(GROUP) } else { 0 })?);
    out.set_len(product.len())?;
    for first in (0..strips).step_by(at_once) {
        let launch = launch(first..strips.min(first + at_once));
        let (reals, start) = (launch.elements.len() * width, launch.elements.start * width);
        let (mut from, mut to, mut left) = (&mut *sums, &mut *groups, parts);
        let mut kind = if plan.span == RUN { Parts::Runs } else { Parts::Sections };
        // SAFETY: the arrays have the product's lengths, `sums` holds these strips' parts, and each of
        // the two holds the groups of what the other does.
        unsafe {
            work.sum_parts::<T>(&launch, [reads(a), reads(b), writes(&mut *from)])?;
            while left > GROUP {
                work.combine::<T>(kind, [reads(&*from), writes(&mut *to)], [reals, left, 0])?;
                (from, to, left, kind) = (to, from, left.div_ceil(GROUP), Parts::Sections);
            }
            work.combine::<T>(kind, [reads(&*from), writes(&mut *out)], [reals, left, start])?;
        }
    }
    Ok(())
}

struct Work<'a> {
    device: &'a Device,
    product: &'a Product,
    plan: Plan,
    limits: BlockLimits,
}

impl Work<'_> {
    /// # Safety
    /// The arrays are the operands and the sums, and must hold all that the launch reads and writes.
    unsafe fn sum_parts<T: Float>(&self, launch: &Launch, arrays: [Slot<'_>; 3]) -> Result<()> {
        let (product, [a, b, sums]) = (self.product, arrays.each_ref().map(Slot::alignment));
        let form = Form::new(product, size_of::<T>(), [a, b]);
        let slots = &mut Vec::from_iter(arrays.into_iter().chain(launch.counts(product)));
        let Some(tile) = self.plan.tile else {
            let blocks = self.covering(
                "matmul_chains",
                launch.elements.len() * launch.parts,
                chains::THREADS,
            );
            let program = |block: &Block| chains::program::<T>(block, form);
            // SAFETY: passed on to the caller. Each thread writes only its own sum.
            return unsafe { self.device.run_blocks(blocks, &form, slots, &program) };
        };
        let columns = product.n * product.width;
        let stores_vectors =
            sums == VECTOR_BYTES && (columns * form.size).is_multiple_of(VECTOR_BYTES);
        let options = tiles::Options { stores_vectors, unrolls: self.limits.has_warps };
        let count = launch.strips.len() * launch.parts * columns.div_ceil(tile.size[1]);
        let blocks = Blocks {
            name: "matmul_tiles",
            count,
            threads: tile.threads(),
            resident: tile.resident,
        };
        let program = |block: &Block| tiles::program::<T>(block, form, tile, options);
        // SAFETY: passed on to the caller. Loads are kept within the operands, each thread writes only
        // its own sums, and a barrier parts the stores to a stage's copy from the loads before and after.
        unsafe { self.device.run_blocks(blocks, &(form, tile, options), slots, &program) }
    }

    /// # Safety
    /// The arrays must hold what [`combine::program`] reads and writes with these counts.
    unsafe fn combine<T: Float>(
        &self,
        kind: Parts,
        [from, to]: [Slot<'_>; 2],
        counts: [usize; 3],
    ) -> Result<()> {
        let blocks = self.covering(
            "matmul_combine",
            counts[0] * counts[1].div_ceil(GROUP),
            combine::THREADS,
        );
        let [reals, parts, start] = counts.map(|count| Slot::Count(count as u32));
        let (slots, key) = (&mut [from, to, reals, parts, start], (size_of::<T>(), kind));
        // SAFETY: passed on to the caller. Each thread writes only its own sum.
        unsafe {
            self.device.run_blocks(blocks, &key, slots, &|block| combine::program::<T>(block, kind))
        }
    }

    /// Blocks of up to `threads`, with `total` in all.
    fn covering(&self, name: &'static str, total: usize, threads: usize) -> Blocks {
        let threads = threads.min(self.limits.threads);
        Blocks { name, count: total.div_ceil(threads), threads, resident: 0 }
    }
}
