//! Transforms on a GPU. A block keeps a few columns of a stage in its registers and its shared memory, so
//! a line that fits there is read and written only once. Each launch's program is traced for its lengths.

mod arrays;
mod banks;
mod index;
mod launches;
mod program;

pub use launches::{Launch, launches};

use super::recipe::Packing;
use super::stages::Job;
use crate::device::{Access, Blocks, Place, Scratch, Slot, Storage};
use crate::{Axis, Device, Result};
use arrays::{Arrays, Variant};
use launches::End;

/// A batch is taken in parts, so that each array between launches is small enough for the device to keep.
const SCRATCH_BYTES: usize = 128 << 20;

/// Where the lines are between launches.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Input,
    Scratch(usize),
    Output,
}

/// A job with all the memory that it needs.
pub struct Schedule<'a> {
    device: &'a Device,
    job: Job<'a>,
    launches: &'a [Launch],
    tables: &'a Storage,
    /// The launches that write to scratch memory.
    spares: usize,
    /// How much of the outer extent is taken at a time.
    part: usize,
    scratch: Vec<Scratch<u8>>,
}

impl<'a> Schedule<'a> {
    pub fn new(
        device: &'a Device,
        job: Job<'a>,
        launches: &'a [Launch],
        tables: &'a Storage,
    ) -> Result<Self> {
        let (recipe, outer) = (job.recipe, job.axis.outer);
        // The last stage writes each column where it read it, so the one before can write to the output.
        let is_plain = recipe.packings[1] == Packing::Complex && recipe.bluestein.is_none();
        let is_free = is_plain && launches.len() > 1 + usize::from(job.in_place);
        let spares = launches.len() - 1 - usize::from(is_free);
        let slab_bytes = recipe.points * job.axis.inner * 2 * job.word;
        let parts =
            if spares > 0 { outer.div_ceil((SCRATCH_BYTES / slab_bytes).max(1)) } else { 1 };
        let part = outer.div_ceil(parts);
        let scratch = (0..spares.min(2)).map(|_| device.scratch(part * slab_bytes));
        let scratch = scratch.collect::<Result<_>>()?;
        Ok(Self { device, job, launches, tables, spares, part, scratch })
    }

    /// # Safety
    /// The launches and the tables must be the job's, and a pass have at most 2^31 values. The arrays must
    /// hold its input, unless it is in place, and its output, and be aligned for their elements.
    pub unsafe fn run(mut self, from: Option<&Storage>, to: &mut Storage) -> Result<()> {
        for first in (0..self.job.axis.outer).step_by(self.part) {
            for number in 0..self.launches.len() {
                // SAFETY: passed on to the caller.
                unsafe { self.launch(number, first, from, to) }?;
            }
        }
        Ok(())
    }

    /// Where launch `number` reads and writes.
    fn homes(&self, number: usize) -> [Home; 2] {
        [number, number + 1].map(|done| match done {
            0 if !self.job.in_place => Home::Input,
            1.. if done <= self.spares => Home::Scratch((done - 1) % 2),
            _ => Home::Output,
        })
    }

    /// Runs one launch on the part that starts at `first`.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    unsafe fn launch(
        &mut self,
        number: usize,
        first: usize,
        from: Option<&Storage>,
        to: &mut Storage,
    ) -> Result<()> {
        let (job, launch, homes) = (self.job, &self.launches[number], self.homes(number));
        let Axis { outer, len, inner } = job.axis;
        let [(from_len, from_first), (to_len, to_first)] = homes.map(|home| match home {
            Home::Scratch(_) => (job.recipe.points, 0),
            Home::Input => (len, first * len * inner),
            Home::Output => (job.lens()[1], first * job.lens()[1] * inner),
        });
        // A launch in place leaves its first slot unused.
        let (mut source, mut sink) = (from.unwrap_or(self.tables), None);
        let spares = self.scratch.iter_mut().enumerate();
        let spares = spares.map(|(k, spare)| (Home::Scratch(k), &mut spare.storage));
        for (home, storage) in spares.chain([(Home::Output, to)]) {
            if home == homes[1] {
                sink = Some(storage);
            } else if home == homes[0] {
                source = storage;
            }
        }
        let columns = self.part.min(outer - first) * inner * launch.stage.left * launch.stage.done;
        let scale = match job.word {
            4 => (job.scale as f32).to_le_bytes().to_vec(),
            _ => job.scale.to_le_bytes().to_vec(),
        };
        let read = |storage| Slot::Table { place: Place::Buffer(storage), size: 1, len: 1 };
        let (place, access) =
            (Place::BufferMut(sink.expect("no launch writes the input")), Access::Update);
        let mut slots = vec![read(source), Slot::Each { place, size: 1, len: 1, access }];
        slots.extend([read(self.tables), Slot::Shared(scale)]);
        let counts = [columns, inner, from_len, to_len, from_first, to_first];
        slots.extend(counts.map(|count| Slot::Count(count as u32)));

        let pads = number == 0 && job.pads();
        let pairs = |end: End, slot: &Slot<'_>, len: usize| {
            let is_aligned = slot.alignment() >= 2 * job.word && len.is_multiple_of(2);
            end.packing == Packing::Pairs && !launch.strided && is_aligned
        };
        let variant = Variant {
            pads,
            scales: number + 1 == self.launches.len() && job.scale != 1.0,
            paired: [
                !pads && pairs(launch.from, &slots[0], from_len),
                pairs(launch.to, &slots[1], to_len),
            ],
            in_place: homes == [Home::Output; 2],
        };
        let Launch { threads, resident, batch, .. } = *launch;
        let blocks = Blocks { name: "fft", count: columns.div_ceil(batch), threads, resident };
        let trace = if job.word == 4 { program::trace::<f32> } else { program::trace::<f64> };
        // SAFETY: the program depends only on the launch and its variant. Its columns are clamped to those
        // that exist, and their elements to their lines. Each element has one thread that stores it.
        unsafe {
            self.device.run_blocks(blocks, &(launch, variant), &mut slots, &|block| {
                trace(Arrays { block, launch, variant });
            })
        }
    }
}
