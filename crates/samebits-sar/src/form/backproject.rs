//! The kernels that add pulses to pixels.
//!
//! A launch has a row for each tile and a column for each of its strips. Each pixel adds its pulses
//! one by one to what it already holds, so cutting the pulses into batches changes nothing.

use super::anchors::Series;
use super::profiles::{Geometry, Piece, evaluate, window};
use super::strip::{Extras, add_pulse};
use super::tiles::{Layout, STRIP, Strip, middle};
use crate::model::turns::part_turn;
use crate::model::vector::lane_distance;
use samebits::prelude::*;

/// Finds each pixel's bin and phase from its tile's series, taken to `ORDER` along the strip.
#[kernel]
#[expect(clippy::too_many_arguments)]
pub fn by_series<
    const TERMS: usize,
    const MONOMIALS: usize,
    const ORDER: u8,
    Q: Tier,
    B: Backend,
>(
    at: Index<B>,
    sums: &mut Strip<B>,
    layout: Layout<B>,
    pulses: Uniform<B>,
    pieces: Table<Piece<TERMS, B>>,
    row_len: Uniform<B>,
    window_len: Uniform<B>,
    series: Table<Series<MONOMIALS, B>>,
    origins: Table<U32<B>>,
) {
    let middle = middle(at.column(), layout);
    let first_anchor = at.row() * pulses;
    let windows = |pulse| {
        let origin = origins.uniform_at(first_anchor + pulse);
        let window = window(pieces, [row_len, window_len], pulse, origin);
        (window, series.slice(first_anchor + pulse, 1.into()))
    };
    pulses.repeat_staged::<4, _, _>(sums, windows, |sums, _, (window, series)| {
        let (series, none) = (series.at(0.into()), Extras::NONE);
        add_pulse::<TERMS, MONOMIALS, ORDER, Q, B>(sums, window, series, middle, none);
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
    let [i, j] = middle(at.column(), layout);
    let first_j = j.to_f64() - 0.5 * (STRIP - 1) as f64;
    let first_pixel = advance(advance(centres.at(at.row()), u, i.to_f64()), v, first_j);
    pulses.repeat::<1, _>(sums, |sums, pulse| {
        let [tx, rx, [reference, bins_per_metre, turns_per_metre], [_, _, first]] =
            geometry.at(first_pulse + pulse);
        let bistatic = tx[0].ne(rx[0]) | tx[1].ne(rx[1]) | tx[2].ne(rx[2]);
        let row = pieces.slice(pulse * row_len, row_len);
        for k in 0..STRIP {
            let pixel = advance(first_pixel, v, F64::from(k as f64));
            let out = lane_distance(tx, pixel);
            let path = out + bistatic.rare(out, || lane_distance(rx, pixel)) - reference;

            let ((piece, offset), turns) =
                (piece_at(row, path * bins_per_metre, first), path * turns_per_metre);
            let value = evaluate(piece, offset);
            let phasor = Q::phasor(part_turn(turns));
            sums[k] = value.mul_add(phasor, sums[k]);
        }
    });
}

/// The piece that holds `bin` in a row that starts at `first`, and the offset from its middle.
#[kernel(inline)]
pub fn piece_at<const TERMS: usize, B: Backend>(
    row: Table<Piece<TERMS, B>>,
    bin: F64<B>,
    first: F64<B>,
) -> (Piece<TERMS, B>, F32<B>) {
    let below = bin.floor();
    (row.nearest((below - first).to_f32()).0, (bin - below).to_f32() - 0.5)
}

#[kernel(helper)]
pub fn advance<B: Backend>(from: [F64<B>; 3], step: [F64<B>; 3], steps: F64<B>) -> [F64<B>; 3] {
    let along = |axis: usize| step[axis].mul_add(steps, from[axis]);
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

/// The finished strips, with a gain for each of their two parts. Both sums are left at zero.
#[kernel]
pub fn finish<B: Backend>(
    sums: &mut Strip<B>,
    totals: &mut Strip<B>,
    gains: [F32<B>; 2],
) -> Strip<B> {
    let zero = [C32::new(0.0, 0.0); STRIP];
    let mut pixels = zero;
    for k in 0..STRIP {
        let pixel = totals[k] + sums[k];
        pixels[k] = C32::new(pixel.re * gains[0], pixel.im * gains[1]);
    }
    (*sums, *totals) = (zero, zero);
    pixels
}
