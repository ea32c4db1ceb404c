//! Walks through the inputs of a one-argument `f32` function: all 2^32, or an even share of them.

mod hash;
mod screen;

use crate::reference::Reference;
use crate::sample::{Finding, difference};
use crate::{Judge, Subject, Worst, envelope};
use anyhow::{Result, ensure};
use rayon::prelude::*;
use samebits::Device;
use samebits_catalog::{Array, Precision, Tier};
use screen::{CHUNK, Screen};

/// The number of pieces that threads share.
const PIECES: u32 = 512;
const SIGN: u32 = 1 << 31;

/// One of every `2^skipped` magnitudes, with both signs.
#[derive(Clone, Copy, Debug)]
pub struct Stride {
    skipped: u32,
}

impl Stride {
    /// Every `f32`.
    pub const ALL: Self = Self { skipped: 0 };

    /// One of every `2^skipped`, and at least 2^16 in all.
    pub fn thinned(skipped: u32) -> Self {
        Self { skipped: skipped.min(16) }
    }

    /// The number of inputs.
    pub fn inputs(self) -> u64 {
        2 * u64::from(self.magnitudes())
    }

    /// The inputs.
    pub fn values(self) -> impl Iterator<Item = f32> {
        let bits = (0..self.magnitudes()).map(move |index| self.bits(index));
        bits.flat_map(|bits| [bits, bits | SIGN]).map(f32::from_bits)
    }

    fn magnitudes(self) -> u32 {
        SIGN >> self.skipped
    }

    /// The low bits vary too, or every product would be exact.
    #[inline(always)]
    fn bits(self, index: u32) -> u32 {
        index << self.skipped | index.wrapping_mul(hash::SCATTER) & self.mask()
    }

    #[inline(always)]
    fn mask(self) -> u32 {
        (1 << self.skipped) - 1
    }
}

/// Whether [`sweep`] can take this function.
pub fn applies(subject: Subject) -> bool {
    subject.is_unary() && subject.precision == Precision::Single
}

/// Judges the first device, which is a CPU, and requires the same hash of all results of the others.
pub fn sweep(judge: &Judge, devices: &[Device], stride: Stride) -> Result<Vec<Finding>> {
    let subject = judge.subject;
    ensure!(applies(subject), "{subject} is not an f32 function of one argument");
    ensure!(devices[0].is_cpu(), "the first device must be a CPU, not {}", devices[0].name());
    let tiers = &judge.tiers;
    let hash_others = || -> Result<Vec<Vec<u64>>> {
        let of_tier = |&tier| devices[1..].iter().map(move |d| hash::on(d, subject, tier, stride));
        tiers.iter().map(|tier| of_tier(tier).collect()).collect()
    };
    let (ours, theirs) = std::thread::scope(|scope| {
        let theirs = scope.spawn(hash_others);
        (judge_all(judge, &devices[0], stride), theirs.join().expect("hashing does not panic"))
    });
    let mut findings = Vec::new();
    for ((&tier, (worst, ours)), theirs) in tiers.iter().zip(ours?).zip(theirs?) {
        let differs = theirs.iter().any(|&theirs| theirs != ours);
        let difference = differs.then(|| find_difference(subject, tier, devices, stride));
        findings.push(Finding { tier, worst, difference: difference.transpose()? });
    }
    Ok(findings)
}

/// The largest error and the hash of each tier.
fn judge_all(judge: &Judge, device: &Device, stride: Stride) -> Result<Vec<(Worst, u64)>> {
    let (reference, envelope) =
        (Reference::new(judge.subject)?, envelope::of(judge.subject.function)?);
    // One thread takes a chunk from input to verdict, so that it never leaves the cache.
    let device = Device::request().name(device.name()).threads(1).open()?;
    let length = (stride.magnitudes() / PIECES).max(8 * CHUNK as u32);
    let pieces = (0..stride.magnitudes() / length).into_par_iter().with_max_len(1).map(|piece| {
        let mut screen = Screen::new(judge, &reference, envelope, &device);
        for start in (piece * length..(piece + 1) * length).step_by(CHUNK) {
            screen.chunk(stride, start)?;
        }
        Ok(screen.finish())
    });
    let add = |a: Vec<(Worst, u64)>, b: Vec<(Worst, u64)>| {
        Ok(a.iter().zip(b).map(|(a, b)| (a.0.or(b.0), a.1.wrapping_add(b.1))).collect())
    };
    pieces.try_reduce_with(add).expect("there is a piece")
}

/// Goes through the inputs again, this time fetching the results.
fn find_difference(
    subject: Subject,
    tier: Tier,
    devices: &[Device],
    stride: Stride,
) -> Result<String> {
    let length = stride.magnitudes().min(1 << 22);
    for sign in [0, SIGN] {
        for start in (0..stride.magnitudes()).step_by(length as usize) {
            let input = |index| f32::from_bits(sign | stride.bits(start + index));
            let arguments = [Array::F32((0..length).map(input).collect())];
            let ours = subject.run(&devices[0], tier, &arguments)?;
            let case = |index| subject.case(&[input(index as u32).into()]);
            if let Some(found) = difference(subject, tier, devices, &arguments, &ours, case)? {
                return Ok(found);
            }
        }
    }
    Ok(format!("{tier} {subject}: the devices' hashes differ, but a second run's results do not"))
}
