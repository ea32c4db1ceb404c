//! Range profiles that the caller made. They only need a linear spline through their bins.

use crate::choice::choice;
use crate::geometry::phase::phasor;
use crate::plan::memory::{Bytes, COMPLEX, Footprint};
use crate::plan::planner::Plan;
use crate::plan::profile_model::PlainPathScale;
use crate::plan::range_extent::TileRangeExtent;
use crate::profiles::batch::{HardEnds, ProfileBatch, RangeCompression};
use crate::profiles::gate::PlainRangeGate;
use crate::profiles::samples::{SampleBatch, Samples};
use crate::profiles::spline::{self, Piece, SplineCoefficients};
use crate::radar::pulse::Pulse;
use num_complex::Complex32;
use samebits::Result;
use samebits::prelude::*;
use std::ops::Range;
use std::sync::Arc;

choice! {
    /// The range at which a profile's carrier has zero phase.
    #[non_exhaustive]
    pub enum PhaseReference {
        /// Zero: the phase is `4 pi f0 R / c`.
        #[default]
        Absolute,
        /// The pulse's `r0`: the phase is `4 pi f0 (R - r0) / c`.
        R0,
    }
}

/// What is given for each pulse. Its `f0` is the profile's carrier, and its `df` the bins in a second.
#[derive(Clone, Copy, Debug)]
pub struct GivenProfiles {
    pub bins: usize,
    /// The first of them, counted from the bin at `r0`.
    pub first_bin: f64,
    pub phase_reference: PhaseReference,
}

pub struct GivenCompression {
    device: Device,
    plan: Arc<Plan>,
    given: GivenProfiles,
    /// The carrier's phasor at each pulse's `r0`.
    rotations: Buffer<Complex32>,

    /// Each runs from the first given bin to the last.
    gates: Buffer<PlainRangeGate>,
    rows: Buffer<PlainKeptBins>,
    /// Whether some tile can reach either end of each pulse's gate.
    reaches_end: Vec<bool>,
    row_len: usize,
    pieces: SplineCoefficients<2>,
}

/// Which of the given bins a pulse's row of pieces starts at, and its number of pieces.
#[derive(Clone, Copy, Record)]
struct KeptBins<B: Backend> {
    first: U32<B>,
    len: U32<B>,
}

impl GivenCompression {
    pub fn new(device: &Device, plan: &Arc<Plan>, given: GivenProfiles) -> Result<Self> {
        let rotation = |pulse: &Pulse| {
            let rotation = match given.phase_reference {
                PhaseReference::Absolute => phasor(2.0 * pulse.r0 * (pulse.f0 / pulse.wave_speed)),
                PhaseReference::R0 => 1.0.into(),
            };
            Complex32::new(rotation.re as f32, rotation.im as f32)
        };
        let rotations: Vec<_> = plan.collection.pulses().iter().map(rotation).collect();
        Ok(Self {
            device: device.clone(),
            plan: plan.clone(),
            given,
            rotations: device.upload(&rotations)?,
            gates: device.buffer(),
            rows: device.buffer(),
            reaches_end: Vec::new(),
            row_len: 0,
            pieces: device.buffer(),
        })
    }
}

impl RangeCompression<2> for GivenCompression {
    fn row_bytes(&self) -> usize {
        2 * COMPLEX * (self.given.bins + 32)
    }

    fn footprint(&self) -> Footprint {
        Footprint::on_device(Bytes { pulse: self.row_bytes(), ..Bytes::default() })
    }

    fn gate(&mut self, tile_rows: Range<usize>) -> Result<()> {
        let (plan, GivenProfiles { bins, first_bin: start, .. }) = (&self.plan, self.given);
        let (centres, end) = (plan.tiling.box_of_centres(tile_rows), start + (bins - 1) as f64);
        // Without anchors, a pixel right on the last bin reads a piece that starts there.
        let on_end = u32::from(!plan.has_anchors());
        let each = plan.collection.pulses().iter().map(|pulse| {
            let [bins, turns] = [pulse.df, pulse.f0].map(|hertz| hertz / pulse.wave_speed);
            let gate = PlainRangeGate::of(pulse, PlainPathScale { bins, turns });
            let ([nearest, farthest], depth) =
                (pulse.range_bounds(centres), plan.extent.half_depth);
            let reached =
                [gate.bin(nearest - depth).floor() - 3.0, gate.bin(farthest + depth).floor() + 3.0];
            let [first_bin, last_bin] = reached.map(|bin| bin.clamp(start, end));
            (
                PlainRangeGate { start, end, first_bin, ..gate },
                PlainKeptBins {
                    first: (first_bin - start) as u32,
                    len: (last_bin - first_bin) as u32 + on_end,
                },
                [start, end].iter().any(|edge| (reached[0]..=reached[1]).contains(edge)),
            )
        });
        let (gates, rows): (Vec<_>, Vec<_>);
        (gates, rows, self.reaches_end) = each.collect();
        self.row_len = spline::row_len(rows.iter().map(|row| row.len));
        self.gates.write(&gates)?;
        self.rows.write(&rows)
    }

    fn compress<'a>(&'a mut self, bins: SampleBatch<'a>) -> Result<ProfileBatch<'a, 2>> {
        let (pulses, row_len, rotations) = (bins.pulses.clone(), self.row_len, &self.rotations);
        linear_pieces::launch(
            &self.device,
            [pulses.len(), row_len],
            bins.argument(),
            &self.rows,
            rotations,
        )
        .write(&mut self.pieces)?;
        let hard_ends = self.reaches_end[pulses.clone()]
            .contains(&true)
            .then_some(HardEnds { bins, rotations });
        // Pixels before the gate read their window's last piece, which must then be the row's zero.
        let window = self.plan.extent.window.filter(|_| hard_ends.is_none());
        let extent = TileRangeExtent { window, ..self.plan.extent };
        Ok(ProfileBatch {
            pulses,
            pieces: &self.pieces,
            row_len,
            gates: &self.gates,
            extent,
            hard_ends,
        })
    }
}

/// A launch has a row for each pulse.
#[kernel]
fn linear_pieces<B: Backend>(
    at: Index<B>,
    bins: Samples<B>,
    rows: Table<KeptBins<B>>,
    rotations: Table<C32<B>>,
) -> Piece<2, B> {
    let (profile, pulse) = (bins.of(at.row()), bins.first_pulse + at.row());
    let (KeptBins { first, len }, rotation) = (rows.at(pulse), rotations.at(pulse));
    let ends = [profile.get(first + at.column()), profile.get(first + at.column() + 1)];
    let [value, slope] = spline::piece::<2, B>(&ends);
    at.column().lt(len).select([value * rotation, slope * rotation], [C32::new(0.0, 0.0); 2])
}
