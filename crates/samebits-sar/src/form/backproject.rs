//! The kernels that add pulses to pixels.
//!
//! A launch has a row for each tile and a column for each of its strips. Each pixel adds its pulses
//! one by one to what it already holds, so cutting the pulses into batches changes nothing.

use super::anchors::{Series, at_j, fix_i};
use super::profiles::{Geometry, Piece, evaluate};
use super::tiles::{Layout, STRIP, Strip, offsets};
use crate::model::vector::lane_distance;
use samebits::prelude::*;

/// Finds each pixel's bin and phase from its tile's series.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn by_series<const TERMS: usize, const MONOMIALS: usize, Q: Tier, B: Backend>(
    at: Index<B>,
    sums: &mut Strip<B>,
    layout: Layout<B>,
    pulses: Uniform<B>,
    pieces: Table<Piece<TERMS, B>>,
    row_len: Uniform<B>,
    series: Table<Series<MONOMIALS, B>>,
    origins: Table<U32<B>>,
) {
    let (i, js) = offsets(at.column(), layout);
    let first_anchor = at.row() * pulses;
    *sums = pulses.fold(*sums, |mut sums, pulse| {
        let origin = origins.uniform_at(first_anchor + pulse);
        let window = pieces.slice(pulse * row_len + origin, row_len - origin);
        let along_j = fix_i(series.at(first_anchor + pulse), i);
        for k in 0..STRIP {
            let [bin, turns] = at_j::<MONOMIALS, B>(along_j, js[k]);
            let (piece, offset) = window.nearest(bin);
            sums[k] = evaluate(piece, offset).mul_add(Q::phasor(turns), sums[k]);
        }
        sums
    });
}

/// Finds each pixel's bin and phase from its own distances, in `f64`.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn by_distance<const TERMS: usize, Q: Tier, B: Backend>(
    at: Index<B>,
    sums: &mut Strip<B>,
    layout: Layout<B>,
    pulses: Uniform<B>,
    pieces: Table<Piece<TERMS, B>>,
    row_len: Uniform<B>,
    geometry: Table<Geometry<B>>,
    first_pulse: Uniform<B>,
    centres: Table<[F64<B>; 3]>,
    [u, v]: [[F64<B>; 3]; 2],
) {
    let (i, js) = offsets(at.column(), layout);
    let line = advance(centres.at(at.row()), u, i);
    for k in 0..STRIP {
        let pixel = advance(line, v, js[k]);
        sums[k] = pulses.fold(sums[k], |sum, pulse| {
            let [tx, rx, [reference, bins_per_metre, turns_per_metre], [_, _, first]] =
                geometry.at(first_pulse + pulse);
            let out = lane_distance(tx, pixel);
            let bistatic = tx[0].ne(rx[0]) | tx[1].ne(rx[1]) | tx[2].ne(rx[2]);
            let path = out + bistatic.rare(out, || lane_distance(rx, pixel)) - reference;

            let (bin, turns) = (path * bins_per_metre, path * turns_per_metre);
            let below = bin.floor();
            let row = pieces.slice(pulse * row_len, row_len);
            let (piece, _) = row.nearest((below - first).to_f32());
            let value = evaluate(piece, (bin - below).to_f32() - 0.5);
            value.mul_add(Q::phasor((turns - turns.round_ties_even()).to_f32()), sum)
        });
    }
}

#[kernel(helper)]
fn advance<B: Backend>(from: [F64<B>; 3], step: [F64<B>; 3], steps: F32<B>) -> [F64<B>; 3] {
    let along = |axis: usize| step[axis].mul_add(steps.to_f64(), from[axis]);
    [along(0), along(1), along(2)]
}

/// Moves a block's sums into the total. What the total has no room for stays behind and starts the
/// next block, so the error does not grow with the number of blocks.
#[kernel]
pub fn carry<B: Backend>(sums: &mut Strip<B>, totals: &mut Strip<B>) {
    for k in 0..STRIP {
        let re = Compensated::exact_sum(totals[k].re, sums[k].re);
        let im = Compensated::exact_sum(totals[k].im, sums[k].im);
        (totals[k], sums[k]) = (C32::new(re.sum, im.sum), C32::new(re.error, im.error));
    }
}

/// The finished strips, with `imaginary_gain` applied. Both sums are left at zero.
#[kernel]
pub fn finish<B: Backend>(
    sums: &mut Strip<B>,
    totals: &mut Strip<B>,
    imaginary_gain: F32<B>,
) -> Strip<B> {
    let zero = [C32::new(0.0, 0.0); STRIP];
    let mut pixels = zero;
    for k in 0..STRIP {
        let pixel = totals[k] + sums[k];
        pixels[k] = C32::new(pixel.re, pixel.im * imaginary_gain);
    }
    (*sums, *totals) = (zero, zero);
    pixels
}
