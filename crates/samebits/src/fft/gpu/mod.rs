//! Transforms on a GPU. A block keeps a few columns of a stage in its registers and its shared memory, so
//! a line that fits there is read and written only once. Each launch's program is traced for its lengths.

mod arrays;
mod banks;
mod index;
mod launches;
mod program;

pub use arrays::Arrays;
pub use launches::{Launch, launches};
pub use program::trace;

use super::recipe::Packing;
use super::stages::Job;
use crate::device::{Access, Blocks, Place, Slot, Storage};
use crate::{Device, Result};
use arrays::Variant;

/// A batch is taken in parts, so that each array between launches is small enough for the device to keep.
const SCRATCH_BYTES: usize = 128 << 20;

/// Where the lines are between launches.
#[derive(Clone, Copy, PartialEq)]
enum Home {
    Input,
    Scratch(usize),
    Output,
}

/// # Safety
/// `launches`, `trace` and `tables` must be those of the job. `from` and `to` must be this device's, hold
/// the job's input and output, and be aligned for their elements. A pass has at most 2^31 values.
pub unsafe fn run(
    (device, trace): (&Device, fn(Arrays<'_>)),
    (job, launches): (Job<'_>, &[Launch]),
    tables: &Storage,
    (from, to): (&Storage, &mut Storage),
) -> Result<()> {
    let (recipe, axis, last) = (job.recipe, job.axis, launches.len() - 1);
    // The last stage writes each column where it read it.
    let in_place = last > 0 && recipe.packings[1] == Packing::Complex && recipe.bluestein.is_none();
    let spares = last - usize::from(in_place);
    let home =
        |launch: usize| if launch < spares { Home::Scratch(launch % 2) } else { Home::Output };
    let slab_bytes = recipe.points * axis.inner * 2 * job.word;
    let parts =
        if spares > 0 { axis.outer.div_ceil((SCRATCH_BYTES / slab_bytes).max(1)) } else { 1 };
    let part = axis.outer.div_ceil(parts);
    let scratch = (0..spares.min(2)).map(|_| device.scratch::<u8>(part * slab_bytes));
    let mut scratch = scratch.collect::<Result<Vec<_>>>()?;
    let scale = match job.word {
        4 => (job.scale as f32).to_le_bytes().to_vec(),
        _ => job.scale.to_le_bytes().to_vec(),
    };

    for first in (0..axis.outer).step_by(part) {
        for (number, launch) in launches.iter().enumerate() {
            let homes = [number.checked_sub(1).map_or(Home::Input, home), home(number)];
            let [(from_len, from_first), (to_len, to_first)] = homes.map(|home| match home {
                Home::Scratch(_) => (recipe.points, 0),
                Home::Input => (axis.len, first * axis.len * axis.inner),
                Home::Output => (job.lens()[1], first * job.lens()[1] * axis.inner),
            });
            let (mut source, mut sink) = (from, &mut *to);
            for (k, spare) in scratch.iter_mut().enumerate() {
                match homes.map(|home| home == Home::Scratch(k)) {
                    [true, _] => source = &spare.storage,
                    [_, true] => sink = &mut spare.storage,
                    _ => {}
                }
            }
            let lines = part.min(axis.outer - first) * axis.inner;
            let columns = lines * launch.stage.left * launch.stage.done;
            let read = |storage| Slot::Table { place: Place::Buffer(storage), size: 1, len: 1 };
            let (place, access) = (Place::BufferMut(sink), Access::Update);
            let mut slots = vec![read(source), Slot::Each { place, size: 1, len: 1, access }];
            slots.extend([read(tables), Slot::Shared(scale.clone())]);
            let counts = [columns, axis.inner, from_len, to_len, from_first, to_first];
            slots.extend(counts.map(|count| Slot::Count(count as u32)));

            let pads = number == 0 && job.pads();
            let pairs = |end: launches::End, slot: &Slot<'_>, len: usize| {
                let is_aligned = slot.alignment() >= 2 * job.word && len.is_multiple_of(2);
                end.packing == Packing::Pairs && !launch.strided && is_aligned
            };
            let variant = Variant {
                pads,
                scales: number == last && job.scale != 1.0,
                paired: [
                    !pads && pairs(launch.from, &slots[0], from_len),
                    pairs(launch.to, &slots[1], to_len),
                ],
                in_place: homes[0] == Home::Output,
            };
            let Launch { threads, resident, batch, .. } = *launch;
            let blocks = Blocks { name: "fft", count: columns.div_ceil(batch), threads, resident };
            // SAFETY: the program depends only on the launch and its variant. Its columns are clamped to
            // those that exist, and their elements to their lines. Each has one thread that stores it.
            unsafe {
                device.run_blocks(blocks, &(launch, variant), &mut slots, &|block| {
                    trace(Arrays { block, launch, variant });
                })
            }?;
        }
    }
    Ok(())
}
