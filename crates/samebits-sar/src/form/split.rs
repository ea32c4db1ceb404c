//! Cuts the image into bands and the pulses into batches that fit in memory. No bit depends on it.

use super::earth::Ground;
use super::plan::Plan;
use crate::{Collection, Error, Result};
use num_complex::Complex32;
use samebits::Device;

const COMPLEX: usize = size_of::<Complex32>();
/// A pixel has two sums, a place in its strip and in its row, and a copy on the host.
const BYTES_A_PIXEL: usize = 5 * COMPLEX;
/// The series of one tile and pulse, at its longest.
const BYTES_AN_ANCHOR: usize = 21 * COMPLEX;
/// Beyond this, a larger batch is no faster.
const MOST_BATCH_BYTES: usize = 1 << 29;
/// Readers' and writers' small buffers, and what the allocator holds back.
const SUNDRIES: usize = 8 << 20;

/// The memory that forming one image may use.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The most bytes in all, on the host and the device together.
    pub bytes: usize,
    /// How many of them the caller has spent.
    pub spent: usize,
    /// What the device had free before the pipeline took any.
    pub device: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Split {
    /// The rows of pixels in a band: whole tiles.
    pub band_rows: usize,
    /// The pulses in a batch: a power of two that divides the plan's block.
    pub batch_pulses: usize,
}

impl Split {
    /// `piece_bytes` is the most that one pulse's pieces take.
    pub fn new(
        device: &Device,
        collection: &Collection,
        plan: &Plan,
        piece_bytes: usize,
        budget: Budget,
        streams: bool,
    ) -> Result<Self> {
        let (tiling, on_earth) = (&plan.tiling, collection.earth().is_some());
        let dem = tiling.grid.terrain().map_or(0, |terrain| 2 * size_of_val(terrain.dem.heights()));
        let tables = collection.pulses().len() * if on_earth { 1000 } else { 320 };
        let fixed = SUNDRIES + dem + tables + 5 * COMPLEX * plan.bins;
        let pulse = COMPLEX * (3 * collection.samples() + 2 * plan.bins) + piece_bytes;
        let pixel = BYTES_A_PIXEL + if on_earth { Ground::bytes_a_pixel(plan) } else { 0 };
        let tile_row = |pulses: usize| {
            tiling.counts[0] * (tiling.side * tiling.side * pixel + pulses * BYTES_AN_ANCHOR)
        };

        // The teeth of a band's last row of tiles may need one more.
        let extra = tiling.rows_for(&(0..tiling.side)).len().min(tiling.counts[1]) - 1;
        let least = fixed + pulse + (1 + extra) * tile_row(1);
        if budget.bytes < budget.spent + least {
            return Err(Error::Budget { needed: budget.spent + least, budget: budget.bytes });
        }
        // Drivers need some of what is free. If not even the least fits, the device will say so.
        let on_device = budget.device.map_or(usize::MAX, |free| (free / 8 * 7).max(least));
        let spare = (budget.bytes - budget.spent).min(on_device) - least;

        // Each band transforms the pulses anew, and each band of a stream also reads them again.
        let most_pixels = if streams { 1 << 28 } else { 1 << 24 };
        let [width, height] = tiling.grid.size();
        let wanted = (most_pixels / width).min(height).div_ceil(tiling.side).max(1);

        // A CPU wants a tile's share of a batch in its cache, and a GPU wants few launches.
        let likely = (1 + spare / tile_row(1)).min(wanted) + extra;
        let each = pulse + likely * tiling.counts[0] * BYTES_AN_ANCHOR;
        let affordable = 1 + (spare / 4).min(MOST_BATCH_BYTES) / each;
        let most_pulses = if device.is_cpu() { 64 } else { 1024 };
        let batch_pulses = (1 << affordable.ilog2()).min(most_pulses).min(plan.block);

        let left = spare + least - fixed - batch_pulses * pulse;
        let tile_rows = (left / tile_row(batch_pulses) - extra).min(wanted);
        let bands = height.div_ceil(tile_rows * tiling.side);
        Ok(Self { band_rows: height.div_ceil(bands).next_multiple_of(tiling.side), batch_pulses })
    }
}
