//! The pulses that light only part of a largest subimage. Its tiles take those one by one.

use crate::backprojection::accumulator::{Accumulator, Strips};
use crate::backprojection::batch::Batch;
use crate::backprojection::illumination::{Illumination, range_table};
use crate::backprojection::slab::Slab;
use samebits::Result;
use samebits::prelude::*;
use std::ops::Range;

/// Those before each tile's merged pulses, or those after.
pub struct PartialPulses {
    tile_pulses: Buffer<u32>,
    /// Whether any tile takes each pulse.
    taken: Vec<bool>,
}

impl PartialPulses {
    /// Both sides, given the pulses that are merged for each tile of the slab.
    pub fn of_both_sides(slab: &Slab, merged: &[Range<usize>]) -> Result<[Self; 2]> {
        let side = |after: bool| {
            let each =
                slab.lit.iter().zip(merged).map(|(lit, merged)| match (merged.is_empty(), after) {
                    (true, false) => lit.clone(),
                    (true, true) => 0..0,
                    (false, false) => lit.start..merged.start,
                    (false, true) => merged.end..lit.end,
                });
            let mut taken = vec![false; slab.on_device.plan.collection.pulses().len()];
            each.clone().for_each(|own| taken[own].fill(true));
            Ok(Self { tile_pulses: slab.on_device.device.upload(&range_table(each))?, taken })
        };
        Ok([side(false)?, side(true)?])
    }

    pub fn add(
        &self,
        slab: &Slab,
        batch: &Batch<'_, 4>,
        accumulate: &mut Accumulator<4>,
        sums: &mut Strips,
    ) -> Result<()> {
        if !self.taken[batch.profiles.pulses.clone()].contains(&true) {
            return Ok(());
        }
        let illumination = Illumination { tile_pulses: &self.tile_pulses, ..batch.illumination };
        accumulate(
            slab,
            &Batch { profiles: batch.profiles.clone(), illumination, subimages: None },
            sums,
        )
    }
}
