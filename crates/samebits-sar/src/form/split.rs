//! Cuts the image into bands and the pulses into batches that fit in memory. No bit depends on it.

use super::earth::{Ground, LIFTED};
use super::plan::Plan;
use crate::{Collection, Error, Result};
use num_complex::Complex32;
use samebits::Device;

pub const COMPLEX: usize = size_of::<Complex32>();
/// Readers' and writers' small buffers, and what the allocator holds back.
const SUNDRIES: usize = 8 << 20;

/// The memory that forming one image may use.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// The most bytes of main memory.
    pub bytes: usize,
    /// How many of them the caller has spent.
    pub spent: usize,
    /// What a GPU had free before the pipeline took any.
    pub device: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Split {
    /// The rows of pixels in a band: whole tiles.
    pub band_rows: usize,
    /// The most pulses in a batch: a power of two that divides the plan's block.
    pub batch_pulses: usize,
}

/// Where the pulses come from.
#[derive(Clone, Copy, PartialEq)]
pub enum Supply {
    Device,
    Host,
    Stream,
}

/// The bytes that the work takes in one memory.
#[derive(Clone, Copy, Default)]
pub struct Costs {
    pub fixed: usize,
    /// For each pulse of a batch.
    pub pulse: usize,
    /// For each row of tiles in a band.
    pub row: usize,
    /// For each of those pulses in each of those rows.
    pub anchors: usize,
}

impl Costs {
    /// On the host, and on the device. `piece_bytes` is the most that one pulse's pieces take.
    fn new(collection: &Collection, plan: &Plan, piece_bytes: usize) -> [Self; 2] {
        let (tiling, on_earth) = (&plan.tiling, collection.earth().is_some());
        // Tables are made on the host and copied, so they count on both sides.
        let dem = tiling.grid.terrain().map_or(0, |terrain| size_of_val(terrain.dem.heights()));
        let tables = collection.pulses().len() * if on_earth { 600 } else { 200 };
        let fixed = dem + tables + 3 * COMPLEX * plan.bins;
        let ground = if on_earth { Ground::bytes_a_pixel(plan) } else { [0; 2] };
        let (tiles, samples) = (tiling.counts[0], COMPLEX * collection.samples());
        let pixels = tiles * tiling.side * tiling.side;
        let row = pixels * (COMPLEX + ground[0]);
        let host = Self { fixed: fixed + SUNDRIES, pulse: samples, row, anchors: 0 };
        let device = Self {
            fixed,
            // As uploaded and as tapered, and both sides of the FFT.
            pulse: 2 * samples + 2 * COMPLEX * plan.bins + piece_bytes,
            // Two sums, and the result in its strip and in its row.
            row: pixels * (4 * COMPLEX + ground[1]),
            anchors: tiles * (LIFTED + 1) * COMPLEX,
        };
        [host, device]
    }

    fn plus(self, other: Self) -> Self {
        Self {
            fixed: self.fixed + other.fixed,
            pulse: self.pulse + other.pulse,
            row: self.row + other.row,
            anchors: self.anchors + other.anchors,
        }
    }

    fn of(self, pulses: usize, rows: usize) -> usize {
        self.fixed + pulses * self.pulse + rows * (self.row + pulses * self.anchors)
    }

    /// How many rows of tiles fit in `room` beside a batch.
    fn rows(self, room: usize, pulses: usize) -> usize {
        (room - self.of(pulses, 0)) / (self.row + pulses * self.anchors)
    }
}

impl Split {
    pub fn new(
        device: &Device,
        collection: &Collection,
        plan: &Plan,
        (piece_bytes, more): (usize, [Costs; 2]),
        budget: Budget,
        supply: Supply,
    ) -> Result<Self> {
        let (tiling, [host, gpu]) = (&plan.tiling, Costs::new(collection, plan, piece_bytes));
        let (host, gpu) = (host.plus(more[0]), gpu.plus(more[1]));
        let main = if device.has_own_memory() { host } else { host.plus(gpu) };
        // The teeth of a band's last row of tiles may need one more.
        let fewest = tiling.rows_for(&(0..tiling.side)).len().min(tiling.counts[1]);
        let needed = budget.spent + main.of(1, fewest);
        if budget.bytes < needed {
            return Err(Error::Budget { needed, budget: budget.bytes });
        }
        // Drivers need some of what is free. If not even the least fits, the device will say so.
        let free = budget.device.map_or(usize::MAX, |free| (free / 8 * 7).max(gpu.of(1, fewest)));
        let limits = [(main, budget.bytes - budget.spent), (gpu, free)];

        // Each band transforms the pulses anew, and each band of a stream also reads them again.
        // With few cores that costs little, and a batch on a larger band would keep them long.
        let cores = || std::thread::available_parallelism().map_or(1, usize::from).min(16);
        let most_pixels = match (supply == Supply::Stream, device.is_cpu()) {
            // Beside factorized sums, it costs much.
            _ if plan.guard.is_some() => 1 << 28,
            (false, _) => 1 << 24,
            (true, true) => cores() << 24,
            (true, false) => 1 << 28,
        };
        let [width, height] = tiling.grid.size();
        let wanted = (most_pixels / width).min(height).div_ceil(tiling.side) + fewest - 1;
        let rows = |pulses| {
            limits.iter().fold(wanted, |rows, (costs, room)| rows.min(costs.rows(*room, pulses)))
        };

        // A CPU wants a tile's share of a batch in its cache. A GPU wants few launches, but enough to
        // work on one batch while the next arrives.
        let most_pulses = match supply {
            _ if device.is_cpu() => 64,
            Supply::Device => 4096,
            _ => 1024,
        };
        let most_bytes = if device.has_own_memory() { 1 << 32 } else { 1 << 29 };
        let affordable = limits.iter().fold(most_pulses, |pulses: usize, (costs, room)| {
            let spare = ((room - costs.of(1, fewest)) / 4).min(most_bytes);
            pulses.min(1 + spare / (costs.pulse + rows(1) * costs.anchors))
        });
        let batch_pulses = (1 << affordable.ilog2()).min(plan.block);
        let bands = height.div_ceil((rows(batch_pulses) + 1 - fewest) * tiling.side);
        Ok(Self { band_rows: height.div_ceil(bands).next_multiple_of(tiling.side), batch_pulses })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Grid, Quality, Scenario};

    #[test]
    fn an_image_larger_than_the_free_memory_is_cut_to_fit() -> Result<()> {
        let (device, collection) = (Device::open("cpu")?, Scenario::default().collection()?);
        let grid = Grid::new([0.0, 900.0, 0.0, 900.0], [9000, 9000], 0.0)?;
        let plan = Plan::new(&collection, &grid, Quality::Standard);
        for free in [64 << 20, 1 << 30] {
            let budget = Budget { bytes: usize::MAX, spent: 0, device: Some(free) };
            let bytes = (1 << 15, Default::default());
            let split = Split::new(&device, &collection, &plan, bytes, budget, Supply::Stream)?;
            let sums_and_results = 4 * COMPLEX * 9000 * split.band_rows;
            assert!((free / 4..free).contains(&sums_and_results), "{split:?}");
        }
        Ok(())
    }
}
