//! Range profiles as piecewise polynomials, so that one record serves a pixel.
//!
//! The pieces are a linear spline, or Blu, Thévenaz and Unser's cubic O-MOMS. Dividing the spectrum
//! by the spline's own response beforehand brings either close to the best fit of its degree: the
//! linear one is 8 dB better than plain interpolation, at no cost.

use super::fft::Fft;
use super::plan::Plan;
use crate::model::patch::Patch;
use crate::model::phasor;
use crate::{Collection, Pulse, SPEED_OF_LIGHT, Window};
use num_complex::Complex32;
use samebits::prelude::*;
use std::f64::consts::{PI, TAU};

/// The share of the cubic B-spline's second derivative that makes it O-MOMS.
const O_MOMS: f64 = 1.0 / 42.0;

/// A profile between bins `n` and `n + 1`, as a polynomial in the distance from their middle.
pub type Piece<const TERMS: usize, B> = [C32<B>; TERMS];

/// The weight of each frequency sample: the window, over the response of a spline of `terms` terms.
pub fn weights(window: Window, samples: usize, bins: usize, terms: usize) -> Vec<f64> {
    let response = |k: usize| {
        let frequency = (k as f64 - (samples / 2) as f64) / bins as f64;
        let sinc =
            if frequency == 0.0 { 1.0 } else { phasor(0.5 * frequency).im / (PI * frequency) };
        let (linear, radians) = (sinc * sinc, TAU * frequency);
        if terms == 2 { linear } else { linear * linear * (1.0 - O_MOMS * radians * radians) }
    };
    window.weights(samples).iter().enumerate().map(|(k, weight)| weight / response(k)).collect()
}

/// A pulse as the kernels see it: `tx`, `rx`, the scales and the gate.
///
/// - The scales are the two-way reference path, and the bins and the turns in a metre of path.
/// - The gate is the swath's first bin, the bin past its last, and the first bin that has a piece.
pub type Geometry<B> = [[F64<B>; 3]; 4];

/// The bins of each pulse that some tiles can reach.
pub struct Gates {
    pub geometry: Buffer<[[f64; 3]; 4]>,
    /// For each pulse, the first bin and the number of bins.
    spans: Buffer<[u32; 2]>,
    /// The pieces in each pulse's row. The last is zero, and serves every pixel outside the swath.
    pub row_len: usize,
}

impl Gates {
    /// Gates for the tiles whose centres lie in `centres`.
    pub fn new(
        device: &Device,
        collection: &Collection,
        plan: &Plan,
        centres: Patch,
    ) -> samebits::Result<Self> {
        let bins = plan.bins as f64;
        let gate = |pulse: &Pulse| {
            let carrier = pulse.f0 + (collection.samples() / 2) as f64 * pulse.df;
            let scales =
                [2.0 * pulse.r0, pulse.df * bins / SPEED_OF_LIGHT, carrier / SPEED_OF_LIGHT];
            let (start, end) = (pulse.swath_start() * bins, (pulse.swath_start() + 1.0) * bins);
            let bin = |range: f64, margin: f64| {
                ((2.0 * range - scales[0]) * scales[1] + margin).floor().clamp(start, end)
            };
            let [nearest, farthest] = pulse.range_bounds(centres);
            let radius = plan.tiling.radius();
            let (first, last) = (bin(nearest - radius, -3.0), bin(farthest + radius, 3.0));
            let span = [(first as i32).cast_unsigned(), (last - first) as u32];
            ([pulse.tx, pulse.rx, scales, [start, end, first]], span)
        };
        let (geometry, spans): (Vec<_>, Vec<_>) = collection.pulses().iter().map(gate).unzip();
        let widest = spans.iter().map(|&[_, len]| len as usize).max().unwrap_or(0);
        // An odd number of whole vectors keeps the rows from meeting in the same cache sets.
        let row_len = ((widest + 1).div_ceil(16) | 1) * 16;
        Ok(Self { geometry: device.upload(&geometry)?, spans: device.upload(&spans)?, row_len })
    }

    /// Cuts the profiles in `fft`, which are those of `pulses`, into one row of pieces each.
    pub fn cut<const TERMS: usize>(
        &self,
        device: &Device,
        fft: &Fft,
        pulses: &std::ops::Range<usize>,
        pieces: &mut Buffer<[Complex32; TERMS]>,
    ) -> samebits::Result<()> {
        let (size, first) = ([pulses.len(), self.row_len], pulses.start as u32);
        cut::<TERMS>::launch(device, size, &fft.profiles, &fft.order, &self.spans, first)
            .write(pieces)
    }
}

#[kernel]
fn cut<const TERMS: usize, B: Backend>(
    at: Index<B>,
    profiles: Table<C32<B>>,
    order: Table<U32<B>>,
    spans: Table<[U32<B>; 2]>,
    first_pulse: Uniform<B>,
) -> Piece<TERMS, B> {
    let profile = profiles.slice(at.row() * order.len(), order.len());
    let [first, len] = spans.at(first_pulse + at.row());
    let sample = |step: i32| {
        let bin = first + at.column() + step.cast_unsigned();
        profile.get(order.get(bin & (order.len() - 1)))
    };
    let (left, right) = (sample(0), sample(1));
    let (inner_sum, inner_step) = (right + left, right - left);
    let zero = [C32::new(0.0, 0.0); TERMS];
    let mut piece = zero;
    if TERMS == 2 {
        piece.copy_from_slice(&[inner_sum * 0.5, inner_step]);
    } else {
        let (before, after) = (sample(-1), sample(2));
        let (outer_sum, outer_step) = (after + before, after - before);
        let square = (outer_sum - inner_sum) * 0.25;
        let cube = inner_step.scale_add(-3.0, outer_step) * (1.0 / 6.0);
        let value = inner_sum.scale_add(23.0, outer_sum) * (1.0 / 48.0);
        let slope = inner_step.scale_add(5.0, outer_step) * 0.125;
        let (value, slope) =
            (square.scale_add(2.0 * O_MOMS, value), cube.scale_add(6.0 * O_MOMS, slope));
        piece.copy_from_slice(&[value, slope, square, cube]);
    }
    at.column().lt(len).select(piece, zero)
}

/// The profile at `offset` bins from the middle of a piece.
#[kernel(helper)]
pub fn evaluate<const TERMS: usize, B: Backend>(piece: Piece<TERMS, B>, offset: F32<B>) -> C32<B> {
    let mut value = piece[TERMS - 1];
    for k in 1..TERMS {
        value = value.scale_add(offset, piece[TERMS - 1 - k]);
    }
    value
}
