//! A batch of range profiles, and the trait of whatever makes one.

use super::gate::{PlainRangeGate, RangeGate};
use super::samples::SampleBatch;
use super::spline::{Piece, SplineCoefficients};
use crate::plan::memory::Footprint;
use crate::plan::range_extent::TileRangeExtent;
use num_complex::Complex32;
use samebits::prelude::*;
use samebits::{Argument, Host, Result};
use std::ops::Range;

/// Turns one kind of samples into range profiles whose pieces have `TERMS` terms.
pub trait RangeCompression<const TERMS: usize>: Send {
    /// The most that one pulse's pieces take.
    fn row_bytes(&self) -> usize;
    /// All that it takes, those pieces included.
    fn footprint(&self) -> Footprint;
    /// Gates the profiles to the ranges that these rows of tiles can reach.
    fn gate(&mut self, tile_rows: Range<usize>) -> Result<()>;
    fn compress<'a>(&'a mut self, samples: SampleBatch<'a>) -> Result<ProfileBatch<'a, TERMS>>;
}

#[derive(Clone)]
pub struct ProfileBatch<'a, const TERMS: usize> {
    pub pulses: Range<usize>,
    /// A row for each of `pulses`. Pieces outside the gate are zero.
    pub pieces: &'a SplineCoefficients<TERMS>,
    pub row_len: usize,
    /// For every pulse, and not only the batch's.
    pub gates: &'a Buffer<PlainRangeGate>,
    pub extent: TileRangeExtent,
    /// It is there if the profiles jump to zero at an end that some tile reaches.
    pub hard_ends: Option<HardEnds<'a>>,
}

/// What it takes to evaluate profiles right at the ends of their gates, where their pieces stop.
#[derive(Clone)]
pub struct HardEnds<'a> {
    /// The profiles' own bins, from each gate's `start` to its `end`.
    pub bins: SampleBatch<'a>,
    /// For every pulse, the phasor that its pieces were multiplied by.
    pub rotations: &'a Buffer<Complex32>,
}

/// A [`ProfileBatch`] inside a kernel. Pulses are counted within the batch.
#[derive(Clone, Copy, Arguments)]
pub struct Profiles<const TERMS: usize, B: Backend> {
    pieces: Table<Piece<TERMS, B>>,
    row_len: Uniform<B>,
    window_len: Uniform<B>,
    gates: Table<RangeGate<B>>,
    pub first_pulse: Uniform<B>,
    pub count: Uniform<B>,
}

impl<'a, const TERMS: usize> ProfileBatch<'a, TERMS> {
    pub fn argument(&self) -> impl Argument<'a, Profiles<TERMS, Host>> + use<'a, TERMS> {
        ProfilesArgs {
            pieces: self.pieces,
            row_len: self.row_len as u32,
            // A long window runs to the end of its row.
            window_len: self.extent.window.unwrap_or(self.row_len as u32),
            gates: self.gates,
            first_pulse: self.pulses.start as u32,
            count: self.pulses.len() as u32,
        }
    }
}

impl<const TERMS: usize, B: Backend> Profiles<TERMS, B> {
    #[kernel(inline)]
    pub fn gate(self, pulse: Uniform<B>) -> RangeGate<B> {
        self.gates.at(self.first_pulse + pulse)
    }

    #[kernel(inline)]
    pub fn row(self, pulse: Uniform<B>) -> Table<Piece<TERMS, B>> {
        self.pieces.slice(pulse * self.row_len, self.row_len)
    }

    /// The few pieces that one tile reads, from `origin` on.
    #[kernel(inline)]
    pub fn window(self, pulse: Uniform<B>, origin: Uniform<B>) -> Table<Piece<TERMS, B>> {
        self.row(pulse).slice(origin, self.window_len)
    }
}
